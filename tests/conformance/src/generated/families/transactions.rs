use crate::generated::form::{Family, exact, shaped};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}string2", "{b}list1", "bar", "foo"],
    setup: &[],
    reader: exact("TYPE"),
    terms: &[("script", "'return KEYS'|'return redis.call(\"incr\", KEYS[1])'|'return {1,'")],
    forms: &[
        exact("MULTI"),
        exact("EXEC|EXEC|DISCARD|UNWATCH"),
        exact("WATCH <key>..."),
        exact("WATCH <key> ; (INCR|LPOP|DEL|PERSIST|GET) <key> ; MULTI ; PING ; EXEC"),
        exact("(INCR|LPOP|DEL|GET) <key>|MGET <key>...|NOSUCH <key>"),
        exact("(EVAL|EVAL_RO) <script> #<key> [<value>]"),
        shaped("WAIT 0 (0|1)|WAITAOF (0|1) 0 1").blocking().intact(),
    ],
};
