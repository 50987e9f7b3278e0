//! Data commands on the virtual clock, across failovers, and at their limits.

use locksim::Topology;
use locksim_e2e::{OK, Rig};

#[test]
fn a_field_expires_at_its_deadline_on_a_promoted_replica() {
    let rig = Rig::cluster();
    assert_eq!(rig.run("n1", "HSET b lasting 1; HSETEX b EX 30 FIELDS 1 brief 2"), "1");
    rig.apply("FAILOVER n1; ADVANCE 29999ms");
    assert_eq!(rig.run("n4", "HPTTL b FIELDS 1 brief"), "[1]");

    rig.apply("ADVANCE 1ms");
    assert_eq!(rig.run("n4", "HKEYS b"), r#"["lasting"]"#);
    assert_eq!(rig.run("n1", "READONLY; HKEYS b"), r#"["lasting"]"#);
}

#[test]
fn a_field_keeps_its_deadline_in_another_slot_owner_or_database() {
    let rig = Rig::cluster();
    assert_eq!(rig.run("n1", "HSETEX b EX 30 FIELDS 1 brief 2"), "1");
    rig.apply("MIGRATE 3300 n2; ADVANCE 30s");
    assert_eq!(rig.run("n2", "DBSIZE"), "0");

    let rig = Rig::of(Topology::Standalone);
    assert_eq!(rig.run("n1", "HSETEX b EX 30 FIELDS 1 brief 2; SWAPDB 0 1"), OK);
    rig.apply("ADVANCE 30s");
    assert_eq!(rig.run("n1", "SELECT 1; DBSIZE"), "0");
}

#[test]
fn an_advance_announces_what_it_expires() {
    let rig = Rig::cluster();
    rig.configure("notify-keyspace-events Ex");
    let mut listener = rig.client("n1");
    listener.run("SUBSCRIBE __keyevent@0__:expired");
    assert_eq!(rig.run("n1", "SET b v EX 3600"), OK);

    rig.apply("ADVANCE 1h");
    assert_eq!(listener.read().to_string(), r#"["message", "__keyevent@0__:expired", "b"]"#);
}

#[test]
fn ids_idle_times_and_receipts_follow_the_clock() {
    let rig = Rig::cluster();
    let add = || rig.run("n1", "XADD b IDMP producer message * f v");
    let first = format!("\"{}-0\"", rig.now());
    assert_eq!(add(), first);
    rig.apply("ADVANCE 99s");
    assert_eq!(rig.run("n1", "OBJECT IDLETIME b"), "99");
    assert_eq!(add(), first);

    rig.apply("ADVANCE 2s");
    assert_eq!(add(), format!("\"{}-0\"", rig.now()));
}

#[test]
fn a_blocked_reader_claims_an_entry_when_it_has_been_idle_for_long_enough() {
    let rig = Rig::cluster();
    rig.run("n1", "XADD b 1 f v; XGROUP CREATE b g 0; XREADGROUP GROUP g first STREAMS b >");
    let [mut hasty, mut patient] = ["50000", "0"].map(|timeout| {
        let mut reader = rig.client("n1");
        reader
            .send_line(&format!("XREADGROUP GROUP g next BLOCK {timeout} CLAIM 60000 STREAMS b >"));
        rig.assert_silent(&mut reader);
        reader
    });

    rig.apply("ADVANCE 59999ms");
    assert_eq!(hasty.read().to_string(), "nil-array");
    rig.assert_silent(&mut patient);
    rig.apply("ADVANCE 1ms");
    assert_eq!(patient.read().to_string(), r#"[["b", [["1-0", ["f", "v"], 60000, 1]]]]"#);
}

#[test]
fn a_reader_that_waits_to_claim_times_out_in_real_time() {
    let rig = Rig::cluster();
    rig.run("n1", "XADD b 1 f v; XGROUP CREATE b g 0; XREADGROUP GROUP g first STREAMS b >");
    assert_eq!(rig.run("n1", "XREADGROUP GROUP g next BLOCK 30 CLAIM 10 STREAMS b >"), "nil-array");
}

#[test]
fn a_reply_that_arguments_would_inflate_past_the_limit_is_refused() {
    let rig = Rig::of(Topology::Standalone);
    let mut client = rig.client("n1");
    let large = "x".repeat(1 << 20);
    client.call(&["SET", "text", &large]);
    client.call(&["HSET", "hash", "f", &large]);
    client.run("RPUSH list t");
    client.run("SADD set member");
    for request in [
        format!("MGET{}", " text".repeat(600)),
        format!("HMGET hash{}", " f".repeat(600)),
        format!("HGETDEL hash FIELDS 600{}", " f".repeat(600)),
        format!("SORT list BY nothing{}", " GET *ext".repeat(600)),
        "HRANDFIELD hash -4611686018427387903 WITHVALUES".to_owned(),
        "SRANDMEMBER set -9223372036854775807".to_owned(),
    ] {
        assert_eq!(client.run(&request), "-ERR the reply would exceed 512 MB", "{request}");
    }
    assert_eq!(client.run("HLEN hash"), "1");
}

#[test]
fn a_scan_finds_every_member_that_stays_while_others_come_and_go() {
    let rig = Rig::of(Topology::Standalone);
    let mut client = rig.client("n1");
    for number in 0..300 {
        client.run(&format!("ZADD set {number} stays{number} {number} goes{number}"));
    }
    let (mut cursor, mut seen) = ("0".to_owned(), String::new());
    for round in 0.. {
        let page = client.run(&format!("ZSCAN set {cursor} COUNT 7"));
        cursor = page.split('"').nth(1).expect("a page begins with its cursor").to_owned();
        seen += &page;
        if cursor == "0" {
            break;
        }
        client.run(&format!("ZREM set goes{round} goes{}", 299 - round));
        client.run(&format!("ZADD set -{round} new{round} -1 stays{round}"));
    }
    assert!((0..300).all(|number| seen.contains(&format!("\"stays{number}\""))));
}
