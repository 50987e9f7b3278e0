//! `KILL`, `RESTART` and `HANG`.

use std::net::TcpListener;

use locksim_e2e::{AWAIT_ELECTION, CLUSTER_DOWN, OK, Rig, refuses};

#[test]
fn a_dead_nodes_port_refuses_and_stays_reserved() {
    let rig = Rig::cluster();
    let mut client = rig.named_client("n1", "alice");

    rig.apply("KILL n1");

    assert!(client.is_closed());
    assert!(refuses(rig.addr("n1")));
    assert!(TcpListener::bind(rig.addr("n1")).is_err());
    rig.apply("RESTART n1");
    assert_eq!(rig.run("n1", "PING"), "+PONG");
}

#[test]
fn the_others_suspect_a_dead_master_then_fail_it_then_replace_it() {
    let rig = Rig::cluster();
    let seen = || (rig.opinion("n2", "n1"), rig.run("n2", "GET b"), rig.run("n2", "GET c"));
    let state =
        |flags: &str, b: &str, c: &str| (format!("{flags} disconnected"), b.into(), c.into());

    rig.apply("KILL n1");
    assert_eq!(seen(), state("master", "-MOVED 3300 n1", "nil"));
    rig.apply("ADVANCE 14999ms");
    assert_eq!(seen(), state("master", "-MOVED 3300 n1", "nil"));
    rig.apply("ADVANCE 1ms");
    assert_eq!(seen(), state("master,fail?", "-MOVED 3300 n1", "nil"));
    rig.apply("ADVANCE 500ms");
    assert_eq!(seen(), state("master,fail", CLUSTER_DOWN, CLUSTER_DOWN));
    rig.apply("ADVANCE 499ms");
    assert_eq!(rig.field("n2", "CLUSTER INFO", "cluster_state"), "fail");
    rig.apply("ADVANCE 500ms");
    assert_eq!(seen(), state("master,fail", "-MOVED 3300 n4", "nil"));
    assert_eq!(rig.field("n4", "CLUSTER INFO", "cluster_my_epoch"), "4");
}

#[test]
fn an_old_master_rejoins_as_a_replica_without_its_unreplicated_writes() {
    let rig = Rig::cluster();
    assert_eq!(rig.run("n1", "SET b replicated"), OK);
    rig.apply("LAG n4 hold");
    assert_eq!(rig.run("n1", "SET b lost"), OK);

    rig.apply(&format!("KILL n1; {AWAIT_ELECTION}; RESTART n1"));

    assert_eq!(rig.opinion("n2", "n1"), "slave connected");
    assert_eq!(rig.status("n1").master.as_deref(), Some("n4"));
    assert_eq!(rig.run("n1", "READONLY; GET b"), r#""replicated""#);
}

#[test]
fn a_quick_restart_keeps_the_role_and_the_data_but_not_the_scripts() {
    let rig = Rig::cluster();
    let sha = rig.client("n1").query("SCRIPT LOAD 'return 1'").text();
    assert_eq!(rig.run("n1", "SET b v EX 30; SET {b}brief v EX 5"), OK);

    rig.apply("KILL n1; ADVANCE 10s; RESTART n1; ADVANCE 10s");

    assert_eq!(rig.masters(), ["n1", "n2", "n3"]);
    assert_eq!(rig.run("n1", "TTL b"), "10");
    assert_eq!(rig.run("n4", "DBSIZE"), "1");
    assert_eq!(rig.run("n1", &format!("SCRIPT EXISTS {sha}")), "[0]");
}

#[test]
fn a_master_that_restarts_empty_empties_its_replica() {
    let rig = Rig::cluster();
    assert_eq!(rig.run("n1", "SET b alice; WAIT 1 0"), "1");

    rig.apply("RESTART n1 EMPTY");

    assert_eq!(rig.run("n4", "DBSIZE"), "0");
    assert_eq!(rig.run("n1", "SET b bob NX"), OK);
}

#[test]
fn a_replica_that_restarts_empty_is_filled_again() {
    let rig = Rig::cluster();
    assert_eq!(rig.run("n1", "SET b v EX 30"), OK);
    rig.apply("RESTART n4 EMPTY");
    assert_eq!(rig.run("n4", "READONLY; TTL b"), "30");
}

#[test]
fn a_dead_replica_is_flagged_and_stops_nothing() {
    let rig = Rig::cluster();
    rig.apply(&format!("KILL n4; {AWAIT_ELECTION}"));

    assert_eq!(rig.opinion("n2", "n4"), "slave,fail disconnected");
    assert_eq!(rig.run("n1", "SET b v"), OK);
    rig.apply("RESTART n4");
    assert_eq!(rig.opinion("n2", "n4"), "slave connected");
}

#[test]
fn a_hung_node_takes_requests_and_answers_when_it_resumes() {
    let rig = Rig::cluster();
    let mut blocked = rig.client("n1");
    blocked.send_line("BLPOP {b}queue 1");
    rig.apply("HANG n1");
    let mut late = rig.client("n1");
    late.send_line("INCR b");

    rig.apply("ADVANCE 5s");
    rig.assert_silent(&mut late);
    rig.assert_silent(&mut blocked);
    assert_eq!(rig.opinion("n2", "n1"), "master connected");

    rig.apply("HEAL");
    assert_eq!(late.read().integer(), 1);
    assert_eq!(blocked.read().to_string(), "nil-array");
}

#[test]
fn a_master_that_hangs_too_long_grants_what_was_waiting_and_then_loses_it() {
    let rig = Rig::cluster();
    let mut client = rig.client("n1");
    rig.apply("HANG n1");
    client.send_line("SET b v");

    rig.apply(&format!("{AWAIT_ELECTION}; HEAL"));

    assert_eq!(client.read().to_string(), OK);
    assert_eq!(rig.run("n1", "GET b"), "-MOVED 3300 n4");
    assert_eq!(rig.run("n1", "READONLY; GET b"), "nil");
}

#[test]
fn killing_a_hung_node_discards_what_it_had_not_read() {
    let rig = Rig::cluster();
    rig.apply("HANG n1");
    let mut client = rig.client("n1");
    client.send_line("SET b v");

    rig.apply("RESTART n1");

    assert!(client.is_closed());
    assert_eq!(rig.run("n1", "GET b"), "nil");
}
