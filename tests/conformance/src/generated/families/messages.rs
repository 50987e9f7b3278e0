use crate::generated::form::{Family, exact, unordered};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}string1"],
    setup: &[],
    reader: exact("GET"),
    terms: &[("channel", "{b}1|{b}2|a|foo")],
    forms: &[
        // One name at a time, as each has a reply of its own.
        exact("(SUBSCRIBE|SSUBSCRIBE|UNSUBSCRIBE|SUNSUBSCRIBE) <channel>").intact(),
        exact("(PSUBSCRIBE|PUNSUBSCRIBE) ?b?1").intact(),
        exact("(PUBLISH|SPUBLISH) <channel> <value>"),
        exact("PUBSUB ((NUMSUB|SHARDNUMSUB) [<channel>...]|NUMPAT)"),
        exact("PING [<value>]"),
        unordered("PUBSUB (CHANNELS|SHARDCHANNELS) [<pattern>]"),
    ],
};
