use crate::generated::form::{Family, exact};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}sort1", "{b}sort2", "{b}sort3", "{b}sort4"],
    setup: &[
        "RPUSH {b}sort1 10 2 1 -3 2",
        "SADD {b}sort2 c a 1 b",
        "ZADD {b}sort3 1 10 2 1 3 2",
        "MSET {b}w_1 3 {b}w_2 -1.5 {b}w_a 7",
        "HSET {b}h_10 f 4",
    ],
    reader: exact("SORT BY nothing"),
    terms: &[("lookup", "'#'|{b}w_*|{b}h_*->f|{b}h_*->|w_*|nothing")],
    forms: &[
        exact("SORT <key> [LIMIT <count> <count>] [ASC|DESC] [ALPHA] [STORE <key>]"),
        exact("(SORT|SORT_RO) <key> BY <lookup> [LIMIT <count> <count>] [DESC] [STORE <key>]"),
        exact("SORT <key> [BY <lookup>] (GET <lookup>)... [DESC] [ALPHA] [STORE <key>]"),
    ],
};
