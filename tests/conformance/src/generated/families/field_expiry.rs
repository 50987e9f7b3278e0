use crate::generated::form::{Family, exact, near};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}fields1", "{b}fields2"],
    setup: &["HSET {b}fields1 a 1 b 2", "HSETEX {b}fields1 PXAT 4500000000000 FIELDS 2 c 3 d 4"],
    reader: exact("HGETALL"),
    terms: &[
        ("fields", "FIELDS #<member>"),
        ("condition", "[NX|XX|GT|LT] <fields>|<fields> (NX|GT) [LT]"),
    ],
    forms: &[
        exact("(HEXPIRE <key> <seconds>|HPEXPIRE <key> <millis>) <condition>"),
        exact("(HEXPIREAT <key> <unix-seconds>|HPEXPIREAT <key> <unix-millis>) <condition>"),
        near(20, "(HTTL|HEXPIRETIME) <key> <fields>"),
        near(20_000, "(HPTTL|HPEXPIRETIME) <key> <fields>"),
        exact("(HPERSIST|HGETDEL) <key> <fields>"),
        exact("HGETEX <key> [<expiry>|PERSIST] <fields>"),
        exact("HSETEX <key> [FNX|FXX] [<expiry>|KEEPTTL] FIELDS #(<member> <value>)"),
        exact("(HSET|HINCRBY) <key> <member> 1"),
    ],
};
