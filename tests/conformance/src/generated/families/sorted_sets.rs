use crate::generated::form::{Family, exact, shaped};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}zset1", "{b}zset2", "{b}set1"],
    setup: &["ZADD {b}zset1 1 a 2.5 b 2.5 c -1 1", "ZADD {b}lexical 0 a 0 b 0 c 0 d"],
    reader: exact("ZRANGE 0 -1 WITHSCORES"),
    terms: &[
        ("score", "<float>|<float>|-inf|2.5"),
        ("scores", "(<score>|'(1'|'(2.5'|-inf) (<score>|'(1'|'(2.5'|+inf)"),
        // Lexical ranges are defined only where all scores are equal.
        ("names", "{b}lexical (-|+|'[a'|'(a'|'[c'|'(') (-|+|+|'[b'|'(d'|'[z'|c)"),
        ("limit", "LIMIT <index> <count>"),
        ("range", "<key> <index> <index>|<key> <scores> BYSCORE|<names> BYLEX"),
        ("blend", "#<key> [WEIGHTS <score>...] [AGGREGATE (SUM|MIN|MAX|COUNT)]"),
    ],
    forms: &[
        exact("ZADD <key> [NX|XX] [GT|LT] [CH] [INCR] (<score> <member>)..."),
        exact("ZADD <key> (<score> <member>)...|ZINCRBY <key> <score> <member>"),
        exact("(ZREM|ZMSCORE) <key> <member>..."),
        exact("ZCARD <key>|ZSCORE <key> <member>|(ZRANK|ZREVRANK) <key> <member> [WITHSCORE]"),
        exact("ZRANGE <range> [REV] [<limit>] [WITHSCORES]"),
        exact("ZRANGESTORE <key> <range> [REV] [<limit>]"),
        exact("ZREVRANGE <key> <index> <index> [WITHSCORES]"),
        exact("(ZRANGEBYSCORE|ZREVRANGEBYSCORE) <key> <scores> [WITHSCORES] [<limit>]"),
        exact("(ZRANGEBYLEX|ZREVRANGEBYLEX) <names> [<limit>]"),
        exact("(ZCOUNT|ZREMRANGEBYSCORE) <key> <scores>|(ZLEXCOUNT|ZREMRANGEBYLEX) <names>"),
        exact("ZREMRANGEBYRANK <key> <index> <index>"),
        exact("(ZPOPMIN|ZPOPMAX) <key> [<count>]|ZMPOP #<key> (MIN|MAX) [COUNT <count>]"),
        exact("(ZUNION|ZINTER) <blend> [WITHSCORES]|(ZUNIONSTORE|ZINTERSTORE) <key> <blend>"),
        exact(
            "ZDIFF #<key> [WITHSCORES]|ZDIFFSTORE <key> #<key>|ZINTERCARD #<key> [LIMIT <count>]",
        ),
        exact("ZSCAN <key> 0 [MATCH <pattern>] [COUNT <count>]"),
        exact("(BZPOPMIN|BZPOPMAX) <key>... <timeout>").blocking(),
        exact("BZMPOP <timeout> #<key> (MIN|MAX) [COUNT <count>]").blocking(),
        shaped("ZRANDMEMBER <key> [<count> [WITHSCORES]]"),
    ],
};
