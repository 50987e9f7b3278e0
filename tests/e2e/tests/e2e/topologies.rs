//! Standalone, Redlock, and clusters of other sizes.

use locksim::{Sim, Topology};
use locksim_e2e::{AWAIT_ELECTION, OK, Rig};

#[test]
fn standalone_is_one_node_that_takes_every_key() {
    let rig = Rig::of(Topology::Standalone);

    assert_eq!(rig.addrs().len(), 1);
    assert_eq!(rig.run("n1", "SELECT 1; MSET a 1 b 2"), OK);
    assert_eq!(rig.run("n1", "CLUSTER NODES"), "-ERR This instance has cluster support disabled");
}

#[test]
fn only_an_action_replaces_a_standalone_master() {
    let rig = Rig::with(Sim::builder().topology(Topology::Standalone).replicas(2));
    assert_eq!(rig.run("n1", "SELECT 3; SET b v; WAIT 2 0"), "2");

    rig.apply("KILL n1; ADVANCE 1h");
    assert!(rig.run("n2", "SET b w").starts_with("-READONLY"));

    rig.apply("FAILOVER n1 FORCE; RESTART n1");
    assert_eq!(rig.masters(), ["n2"]);
    assert_eq!(rig.run("n2", "SELECT 3; APPEND b w; WAIT 2 0"), "2");
    assert_eq!(rig.run("n1", "SELECT 3; GET b"), r#""vw""#);
}

#[test]
fn redlock_masters_know_nothing_of_each_other() {
    let rig = Rig::of(Topology::Redlock);
    let mut subscriber = rig.client("n2");
    subscriber.run("SUBSCRIBE news");
    assert_eq!(rig.masters().len(), 5);
    for node in rig.masters() {
        assert_eq!(rig.run(&node, "PUBLISH other hello; SET b alice NX"), OK);
    }

    rig.apply("KILL n3; KILL n4; RESTART n5 EMPTY; ADVANCE 1h");

    rig.run("n1", "PUBLISH news hello");
    rig.assert_silent(&mut subscriber);
    assert_eq!(["n1", "n5"].map(|node| rig.run(node, "SET b bob NX")), ["nil", OK]);
}

#[test]
fn a_redlock_master_fails_over_to_its_own_replica() {
    let rig = Rig::with(Sim::builder().topology(Topology::Redlock).masters(3).replicas(1));
    assert_eq!(rig.run("n2", "MSET a 1 b 2 c 3"), OK);

    rig.apply("FAILOVER n2");

    assert_eq!(rig.masters(), ["n1", "n3", "n5"]);
    assert_eq!(rig.run("n5", "DBSIZE"), "3");
}

#[test]
fn a_cluster_of_one_master_has_nobody_to_vote() {
    let rig = Rig::with(Sim::builder().masters(1));
    assert_eq!(rig.status("n1").slots, [[0, 16383]]);
    rig.apply("KILL n1; ADVANCE 1m");
    assert_eq!(rig.masters(), ["n1"]);
}

#[test]
fn a_hundred_nodes_cover_every_slot_and_replace_many_masters_at_once() {
    let rig = Rig::with(Sim::builder().masters(50));
    let ranges: Vec<[u16; 2]> = rig.nodes().into_iter().flat_map(|node| node.slots).collect();
    assert_eq!((ranges.len(), ranges[0][0], ranges[49][1]), (50, 0, 16383));
    assert!(ranges.windows(2).all(|pair| pair[0][1] + 1 == pair[1][0]));
    assert_eq!(rig.run("n11", "SET b v"), OK);

    (1..=24).for_each(|number| rig.apply(&format!("KILL n{number}")));
    rig.apply(AWAIT_ELECTION);

    assert_eq!(rig.told("promoted").len(), 24);
    assert_eq!(rig.run("n100", "GET b"), "-MOVED 3300 n61");
    assert_eq!(rig.run("n61", "GET b"), r#""v""#);
}
