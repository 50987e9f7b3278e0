use crate::generated::form::{Family, exact, near, shaped, unordered};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}key1", "{b}key2", "{b}string1", "{b}list1"],
    setup: &["SET {b}key1 1 PXAT 4500000000000"],
    reader: exact("TYPE"),
    terms: &[("condition", "[NX|XX|GT|LT] [XX|GT|LT]"), ("database", "0|0|1|16")],
    forms: &[
        exact("(DEL|UNLINK|EXISTS|TOUCH) <key>..."),
        exact("(TYPE|PERSIST) <key>"),
        exact("(RENAME|RENAMENX) <key> <key>"),
        exact("COPY <key> <key> [DB <database>] [REPLACE]"),
        exact("MOVE <key> <database>"),
        exact("(EXPIRE <key> <seconds>|PEXPIRE <key> <millis>) <condition>"),
        exact("(EXPIREAT <key> <unix-seconds>|PEXPIREAT <key> <unix-millis>) <condition>"),
        near(20, "(TTL|EXPIRETIME) <key>"),
        near(20_000, "(PTTL|PEXPIRETIME) <key>"),
        exact("DBSIZE|DBSIZE|SELECT <database>|(FLUSHDB|FLUSHALL) [SYNC|ASYNC]"),
        unordered("KEYS <pattern>"),
        unordered("SCAN 0 COUNT 1000 [MATCH <pattern>] [TYPE (string|HASH|zset|none)]").intact(),
        shaped("RANDOMKEY"),
        exact("SWAPDB <database> <database>"),
        exact("OBJECT ENCODING ({b}hash1|{b}set1|{b}zset1|{b}missing)"),
        exact(
            "EVAL 'return redis.call(\"RESTORE\", KEYS[2], ARGV[1], \
             redis.call(\"DUMP\", KEYS[1]) or \"\", unpack(ARGV, 2))' \
             2 <key> <key> (0|-1|<millis>) [REPLACE] [ABSTTL] [IDLETIME <count>] [FREQ <count>]",
        )
        .intact(),
    ],
};
