use crate::generated::form::{Family, exact, shaped};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}hash1", "{b}hash2"],
    setup: &[
        // A longer value would turn a hash into a table, whose order changes from run to run.
        "CONFIG SET hash-max-listpack-value 65536",
        "HSET {b}hash1 b 1 a text 1 2.5",
    ],
    reader: exact("HGETALL"),
    terms: &[],
    forms: &[
        exact("(HSET|HMSET) <key> (<member> <value>)..."),
        exact("HSETNX <key> <member> <value>"),
        exact("(HGET|HEXISTS|HSTRLEN) <key> <member>"),
        exact("(HDEL|HMGET) <key> <member>..."),
        exact("(HLEN|HKEYS|HVALS|HGETALL) <key>"),
        exact("HINCRBY <key> <member> <integer>"),
        exact("HINCRBYFLOAT <key> <member> <float>"),
        exact("HSCAN <key> 0 [MATCH <pattern>] [COUNT <count>] [NOVALUES]"),
        shaped("HRANDFIELD <key> [<count> [WITHVALUES]]"),
    ],
};
