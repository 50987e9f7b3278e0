use crate::generated::form::{Family, exact};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}string1", "{b}hash1"],
    setup: &[],
    reader: exact("TYPE"),
    terms: &[],
    // Not BCAST, whose messages Redis gathers until the end of the pipeline.
    forms: &[
        exact("CLIENT TRACKING ON [OPTIN|OPTOUT] [NOLOOP]").intact(),
        exact("CLIENT (CACHING (YES|NO)|GETREDIR|TRACKINGINFO)"),
        exact("(GET|HLEN|EXISTS) <key>|MGET <key>..."),
        exact("(DEL|PERSIST) <key>|APPEND <key> <value>|HSET <key> <member> <value>|FLUSHDB"),
    ],
};
