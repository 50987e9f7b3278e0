use crate::generated::form::{Family, exact, shaped, unordered};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}set1", "{b}set2", "{b}set3"],
    setup: &["SADD {b}set1 b a 1", "SADD {b}set2 10 1 2"],
    reader: unordered("SMEMBERS"),
    terms: &[],
    forms: &[
        exact("(SADD|SADD|SREM|SMISMEMBER) <key> <member>..."),
        exact("SCARD <key>|SISMEMBER <key> <member>"),
        exact("SMOVE <key> <key> <member>"),
        exact("(SUNIONSTORE|SINTERSTORE|SDIFFSTORE) <key> <key>..."),
        exact("SINTERCARD #<key> [LIMIT <count>]"),
        unordered("SMEMBERS <key>|(SUNION|SINTER|SDIFF) <key>..."),
        unordered("SSCAN <key> 0 [MATCH <pattern>] [COUNT <count>]"),
        unordered("SPOP <key> (0|100|-1)").intact(),
        shaped("SPOP {b}set1 [<count>] ; DEL {b}set1"),
        shaped("SRANDMEMBER <key> [<count>]"),
    ],
};
