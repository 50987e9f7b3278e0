//! Limits that are quick to reach, and extreme arguments.

use locksim::Topology;
use locksim_e2e::{OK, Rig};
use locksim_test_support::wait_until;

const OUT_OF_MEMORY: &str = "-OOM command not allowed when used memory > 'maxmemory'.";

fn used_memory(rig: &Rig, node: &str) -> u64 {
    rig.field(node, "INFO memory", "used_memory").parse().unwrap()
}

#[test]
fn a_client_past_maxclients_is_told_and_closed() {
    let rig = Rig::of(Topology::Standalone);
    let mut first = rig.client("n1");
    assert_eq!(first.run("CONFIG SET maxclients 2"), OK);
    let (mut second, mut third) = (rig.client("n1"), rig.client("n1"));

    assert_eq!(third.read().to_string(), "-ERR max number of clients reached");
    assert!(third.is_closed());
    assert_eq!(first.query("INFO stats").field("rejected_connections"), Some("1"));

    assert_eq!(second.run("QUIT"), OK);
    assert_eq!(rig.run("n1", "PING"), "+PONG");
}

#[test]
fn a_full_master_takes_writes_again_once_keys_expire() {
    let rig = Rig::cluster();
    rig.configure(&format!("maxmemory {}", used_memory(&rig, "n1") + 1000));
    assert_eq!(rig.run("n1", "SETRANGE b 2000 x; PEXPIRE b 100; SET {b}2 v"), OUT_OF_MEMORY);
    assert_eq!(rig.run("n2", "SET c v"), OK);
    rig.apply("ADVANCE 100ms");
    assert_eq!(rig.run("n1", "SET {b}2 v"), OK);
}

#[test]
fn a_full_replica_still_follows_its_master() {
    let rig = Rig::cluster();
    assert_eq!(rig.run("n4", "CONFIG SET maxmemory 1"), OK);
    assert_eq!(rig.run("n1", "SET b v"), OK);
    assert_eq!(rig.run("n4", "READONLY; GET b"), "\"v\"");
}

/// A restored copy is measured afresh, so it shows any drift in the original's running count.
#[test]
fn used_memory_follows_every_kind_of_change() {
    let long = "x".repeat(100);
    let histories = [
        "SET k abc; APPEND k LONG; SETBIT k 4000 1",
        "RPUSH k a bb LONG a c dd; LSET k 1 LONG; LREM k -1 a; LINSERT k AFTER c e; LTRIM k 1 -2; LPOP k",
        "HSET k a 1 b 2 c 3; HSET k d LONG; HSET k a LONG; HDEL k b; HPEXPIRE k 99 FIELDS 1 c",
        "SADD k 1 2 3 LONG four; SADD k 1; SREM k 2 9; SPOP k",
        "ZADD k 1 a 2 bb 3 LONG 4 c; ZADD k 9 bb; ZREM k c; ZPOPMIN k",
        "XADD k 1 f v; XADD k 2 f LONG; XADD k 3 g w; XDEL k 2; XTRIM k MAXLEN 1; XGROUP CREATE k g 0",
    ];
    let rig = Rig::of(Topology::Standalone);
    let empty = used_memory(&rig, "n1");
    for history in histories {
        rig.run("n1", &history.replace("LONG", &long));
        let added = used_memory(&rig, "n1") - empty;
        assert!(added > 100, "{history}");
        let copy = r#"EVAL "return redis.call('restore', 'j', 0, redis.call('dump', 'k'))" 0"#;
        assert_eq!(rig.run("n1", copy), OK);
        assert_eq!(used_memory(&rig, "n1"), empty + 2 * added, "{history}");
        rig.run("n1", "MOVE j 1; SWAPDB 0 1; FLUSHDB; SELECT 1; RENAME k j; DEL j");
        assert_eq!(used_memory(&rig, "n1"), empty, "{history}");
    }
}

#[test]
fn a_subscriber_that_stalls_is_closed_and_one_that_reads_is_not() {
    let rig = Rig::of(Topology::Standalone);
    let [mut stalled, mut reader, mut publisher] = [(); 3].map(|()| rig.client("n1"));
    stalled.run("SUBSCRIBE news");
    reader.run("SUBSCRIBE news");
    let (message, mut megabytes) = ("x".repeat(1 << 20), 0);
    while publisher.call(&["PUBLISH", "news", &message]).to_string() == "2" {
        reader.read();
        megabytes += 1;
        assert!(megabytes < 100);
    }
    assert!(megabytes >= 32);
    assert_eq!(reader.read().items()[2].text(), message);
    wait_until("the stalled subscriber finds the end", || stalled.is_closed());
}

#[test]
fn changes_are_counted_until_a_save() {
    let rig = Rig::cluster();
    let changes = || rig.field("n1", "INFO persistence", "rdb_changes_since_last_save");
    rig.run("n1", "SET b v; GET b; DEL b; DEL b");
    assert_eq!(changes(), "2");
    assert_eq!(rig.run("n2", "SAVE"), OK);
    assert_eq!(changes(), "0");
}

/// In a debug build, any overflow on the way is an `internal-error`.
#[test]
fn extreme_times_overflow_nowhere() {
    let rig = Rig::cluster();
    let max = i64::MAX;
    for skew in ["-999years", "+999years", "+0s"] {
        rig.apply(&format!("SKEW n1 {skew}; LAG n4 999years"));
        for time in [max, max / 1000, max - rig.now(), 1, -max] {
            let commands = "SET b v NX PX T; SET b v PXAT T; PEXPIRE b T; PEXPIREAT b T; TTL b; \
                PTTL b; EXPIRETIME b; OBJECT IDLETIME b; HSETEX {b}h PX T FIELDS 1 f v; \
                HTTL {b}h FIELDS 1 f; XADD {b}x * f v; CLUSTER NODES; TIME; INFO";
            rig.run(
                "n1",
                &commands.replace(" T;", &format!(" {time};")).replace(" T ", &format!(" {time} ")),
            );
            rig.apply("LOCKS; STATS; REPORT; MIGRATE 3300 n2; MIGRATE 3300 n1");
        }
        rig.configure(&format!("cluster-node-timeout {max}"));
        rig.apply("KILL n3; ADVANCE 999years; HEAL; HISTORY");
    }
    let faults =
        rig.verdict().into_iter().filter(|it| it.kind == locksim::FindingKind::InternalError);
    assert_eq!(faults.map(|it| it.message).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn users_are_limited_in_number() {
    let rig = Rig::of(Topology::Standalone);
    let mut client = rig.client("n1");
    (1..10_000).for_each(|n| assert_eq!(client.run(&format!("ACL SETUSER u{n}")), OK));
    assert_eq!(client.run("ACL SETUSER more"), "-ERR locksim keeps at most 10000 users");
    assert_eq!(client.run("ACL SETUSER u1 on"), OK);
}
