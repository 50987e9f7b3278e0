use crate::generated::form::{Family, exact, shaped};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}string1"],
    setup: &[],
    reader: exact("GET"),
    terms: &[("switch", "ON|OFF")],
    forms: &[
        exact("PING [<value>]|ECHO <value>|SELECT <index>"),
        // Redis leaves out the reply to a wrong password in a pipeline.
        exact("AUTH [default] <value>").intact(),
        exact("CLIENT (SETNAME <value>|GETNAME|SETINFO (LIB-NAME|LIB-VER) <value>)"),
        exact("CLIENT (NO-EVICT|NO-TOUCH) <switch>"),
        exact("CLIENT UNBLOCK 999999 [TIMEOUT|ERROR]"),
        exact("CLIENT KILL (ID 999999|TYPE master|ADDR nowhere) [SKIPME yes]").intact(),
        exact("READONLY|READWRITE|ASKING|CLUSTER KEYSLOT <value>"),
        exact("COMMAND GETKEYS (GET|MSET|LMPOP|EVAL|PING|BLPOP|ZUNIONSTORE) (<key>|<count>)...")
            .intact(),
        shaped("TIME|CLIENT ID"),
    ],
};
