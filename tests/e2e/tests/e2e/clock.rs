//! Virtual time.

use locksim::{Sim, Topology};
use locksim_e2e::{OK, Rig};
use locksim_test_support::{Client, wait_until};

#[test]
fn a_lease_ends_on_its_millisecond() {
    let rig = Rig::cluster();
    assert_eq!(rig.run("n1", "SET b alice NX PX 30000"), OK);

    rig.apply("ADVANCE 29999ms");
    assert_eq!(rig.run("n1", "PTTL b"), "1");
    assert_eq!(rig.run("n1", "SET b bob NX"), "nil");

    rig.apply("ADVANCE 1ms");
    assert_eq!(rig.run("n4", "DBSIZE"), "0");
    assert_eq!(rig.run("n1", "SET b bob NX"), OK);
}

#[test]
fn by_default_time_passes_by_itself() {
    let sim = Sim::start().unwrap();
    let mut client = Client::connect(sim.addrs()[0]);
    assert_eq!(client.run("SET b alice PX 20"), OK);
    wait_until("the key expires", || client.run("EXISTS b") == "0");
}

#[test]
fn a_manual_clock_stands_still_until_it_is_switched() {
    let rig = Rig::cluster();
    let start = rig.now();
    // The timeout ends in real time, so that a one-threaded test cannot hang.
    assert_eq!(rig.run("n1", "BLPOP b 0.02"), "nil-array");
    assert_eq!(rig.now(), start);

    rig.apply("CLOCK real");
    wait_until("time passes", || rig.now() > start);
}

#[test]
fn an_advance_ends_a_blocked_command_at_its_timeout() {
    let rig = Rig::cluster();
    let mut blocked = rig.client("n1");
    blocked.send_line("BLPOP b 600");

    rig.apply("ADVANCE 599999ms");
    rig.assert_silent(&mut blocked);
    rig.apply("ADVANCE 1ms");
    assert_eq!(blocked.read().to_string(), "nil-array");
}

#[test]
fn an_advance_runs_timers_in_order() {
    let rig = Rig::cluster();
    for (node, key, seconds) in [("n3", "a", 3), ("n1", "b", 1), ("n2", "c", 2)] {
        assert_eq!(rig.run(node, &format!("SET {key} v EX {seconds}")), OK);
    }
    rig.apply("ADVANCE 365d");
    assert_eq!(rig.told("removed"), ["b expired on n1", "c expired on n2", "a expired on n3"]);
}

#[test]
fn skew_moves_one_nodes_wall_clock() {
    let rig = Rig::cluster();
    rig.apply("SKEW n1 +5s; SKEW n2 -1m");
    let offset = |node| {
        let seconds: i64 = rig.client(node).query("TIME").items()[0].text().parse().unwrap();
        seconds - rig.now() / 1000
    };
    assert_eq!(["n1", "n2", "n3"].map(offset), [5, -60, 0]);

    rig.apply("HEAL");
    assert_eq!(["n1", "n2", "n3"].map(offset), [0, 0, 0]);
}

#[test]
fn a_clock_that_jumps_shortens_or_stretches_leases() {
    let rig = Rig::of(Topology::Redlock);
    let holds = || ["n1", "n2", "n3"].map(|node| rig.run(node, "EXISTS b"));
    ["n1", "n2", "n3"].iter().for_each(|node| assert_eq!(rig.run(node, "SET b v EX 30"), OK));

    rig.apply("SKEW n1 +30s; SKEW n2 -10s");
    assert_eq!(holds(), ["0", "1", "1"]);
    rig.apply("ADVANCE 39999ms");
    assert_eq!(holds(), ["0", "1", "0"]);
    rig.apply("ADVANCE 1ms");
    assert_eq!(holds(), ["0", "0", "0"]);
}

#[test]
fn a_promoted_replica_judges_leases_by_its_own_clock() {
    let rig = Rig::cluster();
    rig.apply("SKEW n4 +20s");
    assert_eq!(rig.run("n1", "SET b alice EX 30"), OK);

    rig.apply("FAILOVER n1");

    assert_eq!(rig.run("n4", "TTL b"), "10");
}
