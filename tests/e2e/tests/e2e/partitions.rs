//! Split brain.

use locksim_e2e::{AWAIT_ELECTION, CLUSTER_DOWN, OK, Rig};

#[test]
fn a_cut_off_master_takes_writes_until_the_node_timeout() {
    let rig = Rig::cluster();
    rig.apply("PARTITION n1; ADVANCE 14999ms");
    assert_eq!(rig.run("n1", "SET b v"), OK);

    rig.apply("ADVANCE 1ms");

    assert_eq!(rig.run("n1", "GET b"), CLUSTER_DOWN);
    assert_eq!(rig.run("n1", "PING"), "+PONG");
    assert_eq!(rig.run("n1", "PUBLISH news hello"), "0");
    rig.apply("ADVANCE 1h");
    assert_eq!(rig.opinion("n1", "n2"), "master,fail? disconnected");
    assert_eq!(rig.opinion("n1", "n4"), "slave,fail? disconnected");
    assert_eq!(rig.opinion("n2", "n1"), "master,fail disconnected");
}

#[test]
fn both_sides_grant_the_same_lock_and_the_minoritys_grant_is_lost() {
    let rig = Rig::cluster();
    rig.apply("PARTITION n1");
    assert_eq!(rig.run("n1", "SET b alice NX EX 60"), OK);
    rig.apply(AWAIT_ELECTION);
    assert_eq!(rig.run("n4", "SET b bob NX EX 60"), OK);
    assert_eq!(rig.masters(), ["n1", "n2", "n3", "n4"]);

    rig.apply("HEAL");

    assert_eq!(rig.masters(), ["n2", "n3", "n4"]);
    assert_eq!(rig.run("n1", "READONLY; GET b"), r#""bob""#);
}

#[test]
fn a_partition_that_heals_in_time_loses_nothing() {
    let rig = Rig::cluster();
    rig.apply("PARTITION n1");
    assert_eq!(rig.run("n1", "SET b v; WAIT 1 10"), "0");

    rig.apply("ADVANCE 14s; HEAL; ADVANCE 1m");

    assert_eq!(rig.masters(), ["n1", "n2", "n3"]);
    assert_eq!(rig.run("n4", "READONLY; GET b"), r#""v""#);
}

#[test]
fn a_shard_that_is_cut_off_whole_replicates_and_is_not_replaced() {
    let rig = Rig::cluster();
    rig.apply("PARTITION n1 n4");
    assert_eq!(rig.run("n1", "SET b v; WAIT 1 0"), "1");

    rig.apply("ADVANCE 1m");
    assert_eq!([rig.run("n1", "GET b"), rig.run("n2", "GET c")], [CLUSTER_DOWN; 2]);

    rig.apply("HEAL");
    assert_eq!(rig.run("n1", "GET b"), r#""v""#);
}

#[test]
fn messages_do_not_cross_a_partition() {
    let rig = Rig::cluster();
    let [mut near, mut far] = ["n4", "n2"].map(|node| rig.client(node));
    [&mut near, &mut far].into_iter().for_each(|client| _ = client.run("SUBSCRIBE news"));

    rig.apply("PARTITION n1 n4");
    rig.run("n1", "PUBLISH news hello");

    assert_eq!(near.read().to_string(), r#"["message", "news", "hello"]"#);
    rig.assert_silent(&mut far);
}

#[test]
fn each_side_keeps_its_own_view_of_the_slots() {
    let rig = Rig::cluster();
    rig.apply("PARTITION n6; FAILOVER n1");
    assert_eq!(rig.run("n2", "GET b"), "-MOVED 3300 n4");
    assert_eq!(rig.run("n6", "GET b"), "-MOVED 3300 n1");

    rig.apply("HEAL");
    assert_eq!(rig.run("n6", "GET b"), "-MOVED 3300 n4");
}

#[test]
fn a_client_that_is_blocked_on_the_minority_side_is_told() {
    let rig = Rig::cluster();
    let mut blocked = rig.client("n1");
    blocked.send_line("BLPOP b 0");
    rig.apply("PARTITION n1; ADVANCE 15s");
    assert_eq!(blocked.read().to_string(), CLUSTER_DOWN);
}
