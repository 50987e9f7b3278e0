use crate::generated::form::{Family, exact};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}list1", "{b}list2"],
    setup: &["RPUSH {b}list1 a b c a 1"],
    reader: exact("LRANGE 0 -1"),
    terms: &[("end", "LEFT|RIGHT")],
    forms: &[
        exact("(LPUSH|RPUSH|LPUSHX|RPUSHX) <key> <member>..."),
        exact("(LPOP|RPOP) <key> [<count>]"),
        exact("LLEN <key>|LINDEX <key> <index>"),
        exact("(LRANGE|LTRIM) <key> <index> <index>"),
        exact("LREM <key> <index> <member>"),
        // Redis cuts this index to 32 bits.
        exact("LSET <key> (<index>|junk) <member>").intact(),
        exact("LINSERT <key> (BEFORE|AFTER) <member> <member>"),
        exact("LPOS <key> <member> [RANK <index>] [COUNT <count>] [MAXLEN <count>]"),
        exact("LMOVE <key> <key> <end> <end>|RPOPLPUSH <key> <key>"),
        exact("LMPOP #<key> <end> [COUNT <count>]"),
        exact("(BLPOP|BRPOP) <key>... <timeout>").blocking(),
        exact("(BLMOVE <key> <key> <end> <end>|BRPOPLPUSH <key> <key>) <timeout>").blocking(),
        exact("BLMPOP <timeout> #<key> <end> [COUNT <count>]").blocking(),
    ],
};
