/// The commands of Redis 8.8 that locksim lacks, separated by blanks, under what they belong to.
/// ACL rules may still name them.
pub const ABSENT_COMMANDS: &[(&str, &str)] = &[
    (
        "Arrays",
        "arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget \
         armset arnext arop arring arscan arseek arset",
    ),
    (
        "Vector sets",
        "vadd vcard vdim vemb vgetattr vinfo vismember vlinks vrandmember vrange vrem vsetattr vsim",
    ),
    ("The append-only file", "bgrewriteaof"),
    ("Setting up replication", "failover psync replconf replicaof slaveof sync"),
    (
        "Changing a cluster's membership",
        "cluster|addslots cluster|addslotsrange cluster|bumpepoch cluster|delslots \
         cluster|delslotsrange cluster|flushslots cluster|forget cluster|meet cluster|replicate \
         cluster|reset cluster|set-config-epoch",
    ),
    ("Atomic slot migration", "cluster|migration cluster|syncslots trimslots"),
    ("Hot keys", "hotkeys hotkeys|get hotkeys|help hotkeys|reset hotkeys|start hotkeys|stop"),
    ("Others", "lolwut pfdebug pfselftest restore-asking shutdown"),
];
