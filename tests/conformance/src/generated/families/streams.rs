use crate::generated::form::{Family, exact, near};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}stream1", "{b}stream1", "{b}stream2"],
    setup: &[
        "CONFIG SET stream-node-max-entries 2",
        "XADD {b}stream1 1 f 1",
        "XADD {b}stream1 2 f 2",
        "XADD {b}stream1 2-1 g 3",
        "XADD {b}stream1 3 f 4",
        "XADD {b}stream1 4 f 5",
        "XGROUP CREATE {b}stream1 g 0",
        "XREADGROUP GROUP g a COUNT 3 STREAMS {b}stream1 >",
    ],
    reader: exact("XRANGE - +"),
    terms: &[
        ("id", "<0-6>|<1-4>|2-1|3-0"),
        ("bound", "<id>|-|+|'(2'|'(2-1'|'(0'"),
        ("group", "g|g|g|h"),
        ("consumer", "a|b"),
        ("idle", "0|500000"),
        ("policy", "[KEEPREF|DELREF|ACKED]"),
        ("trim", "(MAXLEN [=|~] <0-5>|MINID [=|~] <id>|MAXLEN ~ <0-2> LIMIT <0-9>) <policy>"),
        ("place", "(<id>|$) [ENTRIESREAD <count>]"),
        ("once", "IDMP (p|q) (x|y)|IDMPAUTO (p|q)"),
        ("claim", "[RETRYCOUNT <count>] [FORCE] [JUSTID] [LASTID <id>]"),
        ("reader", "XREADGROUP GROUP <group> <consumer> [COUNT <count>] [NOACK]"),
        // Only whether an entry has been idle for long, which does not depend on a server's speed.
        (
            "pending",
            "EVAL 'local all = redis.call(\"XPENDING\", unpack(ARGV)) \
             for _, row in ipairs(all) do row[3] = math.floor(row[3] / 500000) > 0 end return all' 0",
        ),
    ],
    forms: &[
        exact("XADD <key> [NOMKSTREAM] [<trim>] (<4-9>|4-*|6-*) (<member> <value>)..."),
        exact("XADD {b}stream2 9999999999999-* f v ; XADD {b}stream2 <once> * f (1|2)"),
        exact("XTRIM <key> <trim>|XDEL <key> <id>...|XLEN <key>"),
        exact("XDELEX <key> <policy> IDS #<id>|XACKDEL <key> <group> <policy> IDS #<id>"),
        exact("(XRANGE|XREVRANGE) <key> <bound> <bound> [COUNT <count>]"),
        exact("XREAD [COUNT <count>] STREAMS (<key> (<id>|$|+)|<key> <key> <id> (<id>|+))"),
        exact("XREAD BLOCK 0 STREAMS <key> (<id>|$)|<reader> BLOCK 5 STREAMS <key> >").blocking(),
        exact("XSETID <key> <id> [ENTRIESADDED <0-9>] [MAXDELETEDID <id>]"),
        exact("XCFGSET <key> [IDMP-MAXSIZE <count>] [IDMP-DURATION <seconds>]"),
        exact("XGROUP (CREATE <key> <group> <place> [MKSTREAM]|SETID <key> <group> <place>)"),
        exact(
            "XGROUP (DESTROY <key> <group>|(CREATECONSUMER|DELCONSUMER) <key> <group> <consumer>)",
        ),
        exact("<reader> STREAMS <key> (>|>|<id>)"),
        near(20_000, "<reader> CLAIM 0 STREAMS <key> >").intact(),
        exact("XACK <key> <group> <id>..."),
        exact("XNACK <key> <group> (SILENT|FAIL|FATAL) IDS #<id> [RETRYCOUNT <count>] [FORCE]"),
        exact("XCLAIM <key> <group> <consumer> <idle> <id>... [IDLE 999999|TIME 5] <claim>"),
        exact("XAUTOCLAIM <key> <group> <consumer> <idle> <bound> [COUNT <count>] [JUSTID]"),
        exact("XPENDING <key> <group>|XINFO (STREAM|GROUPS) <key>"),
        exact("XINFO GROUPS {b}stream1 ; <pending> {b}stream1 g - + 99"),
        exact("<pending> <key> <group> [IDLE <idle>] <bound> <bound> <count> [<consumer>]")
            .intact(),
    ],
};
