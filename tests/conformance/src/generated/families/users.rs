use crate::generated::form::{Family, exact};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}string1", "{b}list1"],
    setup: &[],
    reader: exact("TYPE"),
    terms: &[
        ("state", "on|off|nopass|resetpass|>a|>b|<a|reset|clearselectors|skip-sanitize-payload"),
        ("keys", "~*|allkeys|resetkeys|~{b}s*|%R~{b}*|%W~{b}l*|%W~{b}*|%WR~{b}list1"),
        ("channels", "&*|resetchannels|&a*|&b"),
        ("commands", "+@all|-@all|+@READ|-@string|+@write|+get|-SET|+client|'-client|id'|'+get|a'"),
        ("rule", "<keys>|<channels>|<commands>|<commands>"),
        (
            "call",
            "GET (<key>|a)|SET <key> v [GET]|LMOVE <key> <key> LEFT LEFT|LLEN <key>|CLIENT ID",
        ),
        ("message", "(PUBLISH <member> m|(SUBSCRIBE|PSUBSCRIBE) (a*|<member>)...)"),
    ],
    forms: &[
        exact("ACL SETUSER u (<state>|<rule>|<rule>)... ; ACL LIST"),
        exact("ACL SETUSER u '(' <rule>... ')' ; ACL GETUSER u"),
        exact("ACL SETUSER u <rule> <rule> <rule> ; ACL DRYRUN u (<call>|<call>|<message>)"),
        exact("ACL DRYRUN u (<call>|<message>)"),
        exact("ACL (USERS|WHOAMI|DELUSER u|GETUSER u)"),
    ],
};
