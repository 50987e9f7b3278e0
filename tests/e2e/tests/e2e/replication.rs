//! Slow, stalled and broken links, and what `WAIT` says of them.

use locksim::Sim;
use locksim_e2e::{OK, Rig};

const NO_REPLICAS: &str = "-NOREPLICAS Not enough good replicas to write.";

fn on_replica(rig: &Rig) -> String {
    rig.run("n4", "READONLY; GET b")
}

#[test]
fn a_stalled_replica_stays_connected_and_acknowledges_nothing() {
    let rig = Rig::cluster();
    assert_eq!(rig.run("n1", "SET b old; WAIT 1 100"), "1");
    rig.apply("LAG n4 hold");

    assert_eq!(rig.run("n1", "SET b new; WAIT 1 100"), "0");
    assert_eq!(rig.run("n1", "GET b"), r#""new""#);
    assert_eq!(rig.field("n1", "INFO", "connected_slaves"), "1");
    assert_eq!(on_replica(&rig), r#""old""#);

    rig.apply("HEAL");
    assert_eq!(on_replica(&rig), r#""new""#);
}

#[test]
fn a_lagging_replica_gets_each_write_after_the_lag() {
    let rig = Rig::cluster();
    rig.apply("LAG master:b 200ms");
    let mut writer = rig.client("n1");
    assert_eq!(writer.run("SET b v"), OK);
    writer.send_line("WAIT 1 0");

    rig.apply("ADVANCE 199ms");
    assert_eq!(on_replica(&rig), "nil");
    rig.assert_silent(&mut writer);

    rig.apply("ADVANCE 1ms");
    assert_eq!(on_replica(&rig), r#""v""#);
    assert_eq!(writer.read().integer(), 1);
}

#[test]
fn wait_counts_what_would_arrive_in_time_though_the_clock_stands_still() {
    let rig = Rig::cluster();
    rig.apply("LAG n4 20ms");
    assert_eq!(rig.run("n1", "SET b v; WAIT 1 10"), "0");
    assert_eq!(rig.run("n1", "SET b w; WAIT 1 30"), "1");
}

#[test]
fn an_unlinked_replica_is_missed_at_both_ends_and_catches_up_later() {
    let rig = Rig::cluster();
    rig.apply("UNLINK replica:b");

    assert_eq!(rig.run("n1", "SET b v; WAIT 1 10"), "0");
    assert_eq!(rig.field("n1", "INFO", "connected_slaves"), "0");
    assert_eq!(rig.field("n4", "INFO", "master_link_status"), "down");
    assert_eq!(on_replica(&rig), "nil");

    rig.apply("HEAL");
    assert_eq!(rig.field("n1", "INFO", "connected_slaves"), "1");
    assert_eq!(on_replica(&rig), r#""v""#);
}

#[test]
fn a_replica_hides_a_key_whose_expiry_has_not_reached_it() {
    let rig = Rig::cluster();
    assert_eq!(rig.run("n1", "SET b v EX 10"), OK);
    rig.apply("LAG n4 hold; ADVANCE 10s");

    assert_eq!(on_replica(&rig), "nil");
    assert_eq!(rig.run("n4", "DBSIZE"), "1");
}

#[test]
fn min_replicas_to_write_stops_writes_once_a_link_is_down() {
    let rig = Rig::with(Sim::builder().replicas(2));
    rig.configure("min-replicas-to-write 1");
    rig.apply("UNLINK n4");
    assert_eq!(rig.run("n1", "SET b v"), OK);

    rig.apply("UNLINK n7");

    assert_eq!(rig.run("n1", "SET b w"), NO_REPLICAS);
    let scripted = rig.run("n1", r#"EVAL "return redis.call('del', KEYS[1])" 1 b"#);
    assert!(scripted.starts_with(NO_REPLICAS), "{scripted}");
    assert_eq!(rig.run("n1", "GET b"), r#""v""#);
}

#[test]
fn min_replicas_max_lag_stops_writes_once_a_replica_has_been_silent_too_long() {
    for fault in ["LAG n4 hold", "HANG n4", "PARTITION n1"] {
        let rig = Rig::cluster();
        rig.configure("min-replicas-to-write 1 min-replicas-max-lag 2");

        rig.apply(&format!("{fault}; ADVANCE 2999ms"));
        assert_eq!(rig.run("n1", "SET b v"), OK, "{fault}");
        rig.apply("ADVANCE 1ms");
        assert_eq!(rig.run("n1", "SET b w"), NO_REPLICAS, "{fault}");
        rig.apply("HEAL");
        assert_eq!(rig.run("n1", "SET b w"), OK, "{fault}");
    }
}

#[test]
fn a_link_to_a_hung_replica_closes_after_a_minute() {
    let rig = Rig::cluster();
    rig.apply("HANG n4; ADVANCE 59999ms");
    assert_eq!(rig.field("n1", "INFO", "connected_slaves"), "1");
    rig.apply("ADVANCE 1ms");
    assert_eq!(rig.field("n1", "INFO", "connected_slaves"), "0");
}
