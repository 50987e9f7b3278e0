//! Replacing a master on purpose.

use locksim::Sim;
use locksim_e2e::{OK, Rig};

const UNBLOCKED: &str = "-UNBLOCKED force unblock from blocking operation, \
    instance state changed (master -> replica?)";

#[test]
fn a_forced_failover_loses_a_lock_only_if_it_had_not_been_replicated() {
    for (fault, rival) in
        [("UNLINK n4", OK), ("LAG n4 hold", OK), ("LAG n4 1ms", OK), ("HEAL", "nil")]
    {
        let rig = Rig::cluster();
        rig.apply(fault);
        assert_eq!(rig.run("n1", "SET b alice NX PX 30000"), OK);

        rig.apply("FAILOVER master:b FORCE");

        assert_eq!(rig.run("n4", "SET b bob NX PX 30000"), rival, "{fault}");
        assert_eq!(rig.run("n1", "READONLY; GET b"), rig.run("n4", "GET b"), "{fault}");
    }
}

#[test]
fn a_planned_failover_lets_the_replica_catch_up() {
    let rig = Rig::cluster();
    rig.apply("LAG n4 5s");
    assert_eq!(rig.run("n1", "SET b alice PX 30000"), OK);

    rig.apply("FAILOVER n1");

    assert_eq!(rig.run("n4", "PTTL b"), "30000");
    assert_eq!(rig.run("n4", "DEL b; WAIT 1 0"), "1");
    for node in ["n1", "n2", "n6"] {
        assert_eq!(rig.run(node, "GET b"), "-MOVED 3300 n4");
    }
}

#[test]
fn the_old_master_lets_go_of_blocked_clients_and_shard_subscribers() {
    let rig = Rig::cluster();
    let [mut popper, mut waiter, mut sharded, mut plain] = [(); 4].map(|()| rig.client("n1"));
    popper.send_line("BLPOP b 0");
    waiter.send_line("WAIT 2 0");
    sharded.run("SSUBSCRIBE b");
    plain.run("SUBSCRIBE news");

    rig.apply("FAILOVER n1");

    assert_eq!(popper.read().to_string(), UNBLOCKED);
    assert_eq!(waiter.read().to_string(), UNBLOCKED);
    assert_eq!(sharded.read().to_string(), r#"["sunsubscribe", "b", 0]"#);
    rig.run("n4", "PUBLISH news hello");
    assert_eq!(plain.read().to_string(), r#"["message", "news", "hello"]"#);
}

#[test]
fn a_promoted_replica_lacks_its_masters_scripts() {
    let rig = Rig::cluster();
    let sha = rig.client("n1").query("SCRIPT LOAD 'return 1'").text();
    let call = format!("EVALSHA {sha} 1 b");
    assert_eq!(rig.run("n1", &call), "1");

    rig.apply("FAILOVER n1");

    assert_eq!(rig.run("n4", &call), "-NOSCRIPT No matching script. Please use EVAL.");
}

#[test]
fn a_named_replica_is_promoted_and_the_others_follow_it() {
    let rig = Rig::with(Sim::builder().replicas(2));
    rig.apply("FAILOVER n1 TO n7");

    assert_eq!(rig.masters(), ["n2", "n3", "n7"]);
    assert_eq!(rig.run("n7", "SET b v; WAIT 2 0"), "2");
}

#[test]
fn cluster_failover_needs_the_consent_that_its_option_asks_for() {
    for (fault, option, succeeds) in [
        ("HEAL", "", true),
        ("HANG n1", "", false),
        ("HANG n1", "FORCE", true),
        ("PARTITION n4", "FORCE", false),
        ("PARTITION n4", "TAKEOVER", true),
    ] {
        let rig = Rig::cluster();
        rig.apply(fault);
        assert_eq!(rig.run("n4", &format!("CLUSTER FAILOVER {option}")), OK);

        rig.apply("HEAL");

        let expected = if succeeds { ["n2", "n3", "n4"] } else { ["n1", "n2", "n3"] };
        assert_eq!(rig.masters(), expected, "{fault}, {option}");
    }
}
