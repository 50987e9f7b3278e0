use crate::generated::form::{Family, exact};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}count1", "{b}count2"],
    setup: &["PFADD {b}count1 a b 1"],
    reader: exact("GET"),
    terms: &[],
    forms: &[
        exact("PFADD <key> [(<member>|<1-99999>)...]"),
        exact("(PFCOUNT|PFMERGE) <key>..."),
        exact("PFCOUNT <key>"),
    ],
};
