use crate::generated::form::{Family, exact};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}sort1", "{b}sort2", "{b}sort3"],
    setup: &[
        "RPUSH {b}sort1 10 2 1 -3 2",
        "SADD {b}sort2 c a 1 b",
        "ZADD {b}ranked 1 10 2 1 3 2",
        "MSET {b}w_1 3 {b}w_2 -1.5 {b}w_a 7",
        "HSET {b}h_10 f 4",
    ],
    reader: exact("SORT BY nothing"),
    terms: &[
        // Redis unpacks a sorted set to sort it, after which it scans in no stable order.
        ("source", "{b}sort1|{b}sort1|{b}sort2|{b}sort3|{b}ranked|{b}ranked|{b}hash1"),
        ("lookup", "'#'|{b}w_*|{b}h_*->f|{b}h_*->|w_*|nothing"),
    ],
    forms: &[
        exact("SORT <source> [LIMIT <count> <count>] [ASC|DESC] [ALPHA] [STORE <key>]"),
        exact("(SORT|SORT_RO) <source> BY <lookup> [LIMIT <count> <count>] [DESC] [STORE <key>]"),
        exact("SORT <source> [BY <lookup>|ALPHA] (GET <lookup>)... [DESC] [STORE <key>]"),
        exact("SORT {b}sort1 BY <lookup> ALPHA [DESC]"),
    ],
};
