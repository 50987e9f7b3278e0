use crate::generated::form::{Family, exact};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}string1", "{b}string2", "{b}string3"],
    setup: &["MSET {b}string1 hello {b}string2 10"],
    reader: exact("GET"),
    terms: &[
        ("condition", "NX|XX|IFEQ (<value>|hello)|IFNE (<value>|hello)"),
        ("bounded", "[SATURATE] [<expiry>|PERSIST] [ENX]"),
        ("digest", "(IFDEQ|IFDNE) (9555e8555c62dcfd|9555E8555C62DCFD|0000000000000000)"),
    ],
    forms: &[
        exact("SET <key> <value> [<condition>|<digest>] [<expiry>|KEEPTTL]"),
        // With GET, Redis replies twice to a malformed digest.
        exact("SET <key> <value> <digest> GET").intact(),
        exact("SET <key> <value> (<condition>|GET|<expiry>|KEEPTTL)..."),
        exact("(GET|GETDEL|STRLEN|DIGEST|INCR|DECR) <key>"),
        exact("(SETNX|GETSET|APPEND) <key> <value>"),
        exact("SETEX <key> <seconds> <value>|PSETEX <key> <millis> <value>"),
        exact("GETEX <key> [<expiry>|PERSIST] [PERSIST]"),
        exact("DELEX <key> [<condition>|<digest>]"),
        exact("MGET <key>..."),
        exact("(MSET|MSETNX) (<key> <value>)..."),
        // Given a past time, Redis stores keys that DBSIZE counts until they are looked at.
        exact("MSETEX #(<key> <value>) [NX|XX] [EX <seconds>|PX <millis>|EXAT 4500000001|KEEPTTL]"),
        exact("(INCRBY|DECRBY) <key> <integer>"),
        exact("INCRBYFLOAT <key> <float>"),
        exact("INCREX <key> [BYINT <integer>] [LBOUND <integer>] [UBOUND <integer>] <bounded>"),
        exact("INCREX <key> BYFLOAT <float> [LBOUND <float>] [UBOUND <float>] <bounded>"),
        exact("LCS <key> <key> [LEN] [IDX] [MINMATCHLEN <count>] [WITHMATCHLEN]"),
        exact("(GETRANGE|SUBSTR) <key> <index> <index>"),
        exact("SETRANGE <key> <index> <value>"),
    ],
};
