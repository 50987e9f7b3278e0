//! Who replaces a failed master, and when nobody does.

use std::time::Duration;

use locksim::Sim;
use locksim_e2e::{AWAIT_ELECTION, CLUSTER_DOWN, OK, Rig};

#[test]
fn the_replica_with_the_most_data_wins_whatever_the_seed() {
    for (seed, (stalled, winner)) in (0..).zip([("n4", "n7"), ("n7", "n4")].repeat(4)) {
        let rig = Rig::with(Sim::builder().replicas(2).seed(seed));
        rig.apply(&format!("LAG {stalled} hold"));
        assert_eq!(rig.run("n1", "SET b v"), OK);

        rig.apply("KILL n1; ADVANCE 1m");

        assert_eq!(rig.run(winner, "GET b"), r#""v""#);
        assert_eq!(rig.status(stalled).master.as_deref(), Some(winner));
        assert_eq!(rig.told("promoted").len(), 1);
    }
}

#[test]
fn without_a_majority_of_masters_nobody_is_promoted() {
    let rig = Rig::cluster();
    rig.apply("KILL n1; KILL n2; ADVANCE 1m");

    assert_eq!(rig.masters(), ["n1", "n2", "n3"]);
    assert_eq!(rig.opinion("n3", "n1"), "master,fail? disconnected");
    assert_eq!(rig.run("n3", "GET a"), CLUSTER_DOWN);

    rig.apply(&format!("RESTART n2; {AWAIT_ELECTION}"));
    assert_eq!(rig.run("n3", "GET b"), "-MOVED 3300 n4");
}

#[test]
fn without_a_replica_the_cluster_is_down_until_the_master_returns() {
    let rig = Rig::cluster();
    rig.apply("KILL n1; KILL n4; ADVANCE 1h");
    assert_eq!(rig.run("n2", "GET c"), CLUSTER_DOWN);

    rig.apply("RESTART n1");

    assert_eq!(rig.run("n2", "GET b"), "-MOVED 3300 n1");
}

#[test]
fn a_failed_master_that_returns_at_once_is_distrusted_for_two_timeouts() {
    let rig = Rig::with(Sim::builder().replicas(0));
    rig.apply("KILL n1; ADVANCE 15500ms; RESTART n1; ADVANCE 29999ms");
    assert_eq!(rig.opinion("n2", "n1"), "master,fail connected");
    rig.apply("ADVANCE 1ms");
    assert_eq!(rig.opinion("n2", "n1"), "master connected");
}

#[test]
fn without_full_coverage_the_other_slots_are_still_served() {
    let rig = Rig::with(Sim::builder().replicas(0));
    rig.configure("cluster-require-full-coverage no");

    rig.apply("KILL n1; ADVANCE 1m");

    assert_eq!(rig.run("n2", "SET c v"), OK);
    assert_eq!(rig.run("n2", "GET b"), "-MOVED 3300 n1");
    assert_eq!(rig.field("n2", "CLUSTER INFO", "cluster_slots_fail"), "5461");
}

#[test]
fn an_unfit_replica_does_not_stand_and_the_history_says_why() {
    for (setting, fault, cause) in [
        ("cluster-replica-no-failover yes", "HEAL", "cluster-replica-no-failover is set"),
        ("cluster-replica-no-failover no", "UNLINK n4; ADVANCE 3m", "its data is too old"),
        ("cluster-replica-no-failover no", "UNLINK n4; RESTART n4 EMPTY", "it has never had"),
    ] {
        let rig = Rig::cluster();
        rig.configure(setting);

        rig.apply(&format!("{fault}; KILL n1; ADVANCE 1m"));

        assert_eq!(rig.run("n2", "GET c"), CLUSTER_DOWN, "{cause}");
        assert!(rig.told("unelectable")[0].starts_with(&format!("n4 cannot replace n1: {cause}")));
    }
}

#[test]
fn a_validity_factor_of_zero_lets_any_replica_stand() {
    let rig = Rig::cluster();
    rig.configure("cluster-replica-validity-factor 0");
    rig.apply(&format!("UNLINK n4; ADVANCE 1h; KILL n1; {AWAIT_ELECTION}"));
    assert_eq!(rig.run("n4", "SET b v"), OK);
}

#[test]
fn each_promotion_takes_a_higher_epoch_that_every_node_learns() {
    let rig = Rig::cluster();
    rig.apply(&format!("KILL n1; {AWAIT_ELECTION}; RESTART n1; KILL n4; {AWAIT_ELECTION}; HEAL"));

    assert_eq!(rig.masters(), ["n1", "n2", "n3"]);
    assert_eq!(rig.field("n1", "CLUSTER INFO", "cluster_my_epoch"), "5");
    for node in rig.nodes() {
        assert_eq!(rig.field(&node.name, "CLUSTER INFO", "cluster_current_epoch"), "5");
    }
}

#[test]
fn under_the_real_clock_a_failover_needs_no_action() {
    let sim = Sim::builder().node_timeout(Duration::from_millis(50)).start().unwrap();
    let mut client = locksim_test_support::Client::connect(sim.addrs()[3]);
    sim.kill("n1").unwrap();
    locksim_test_support::wait_until("n4 takes writes", || client.run("SET b v") == OK);
}
