use locksim_world::*;

use crate::rig::Rig;

#[test]
fn a_step_stops_where_a_client_is_answered() {
    let mut rig = Rig::cluster();
    let start = rig.world.now();
    rig.run("cache", "set quiet 1 px 100");
    rig.act("lag master:k 250ms");
    rig.run("app", "set k 1");
    assert_eq!(rig.run_on("app", rig.master_of("k"), "wait 1 1000"), "");

    assert_eq!(rig.try_act("step 10s"), Ok(Answer::Time(start + 250)));
    assert_eq!(rig.read("app", rig.master_of("k")), ":1");
    assert_eq!(rig.try_act("step 10s"), Ok(Answer::Time(start + 10_250)));
}

#[test]
fn a_step_stops_for_a_client_whose_earlier_reply_has_not_left() {
    let mut rig = Rig::cluster();
    let (start, master) = (rig.world.now(), rig.master_of("k"));
    let client = rig.world.connect(master, ([127, 0, 0, 1], 1).into()).unwrap();
    rig.world.receive(client, b"PING\nBLPOP k 5\n");

    assert_eq!(rig.try_act("step 30s"), Ok(Answer::Time(start + 5000)));
}

#[test]
fn a_step_wakes_a_sleeping_waiter() {
    let mut rig = Rig::cluster();
    let start = rig.world.now();
    rig.lock("a:1", "k");
    rig.wait_for("b:1", "k");

    assert_eq!(rig.try_act("step 20s"), Ok(Answer::Time(start + 20_000)));
    assert_eq!(rig.try_act("step 20s"), Ok(Answer::Time(start + 30_000)));
    assert!(rig.read("b:1 listener", rig.master_of("k")).contains("smessage"));
}

#[test]
fn a_step_leaves_a_harness_to_wake_its_own_waiters() {
    let mut rig = Rig::cluster();
    let start = rig.world.now();
    rig.lock("a:1", "k");
    rig.act("tell b:1 name worker");
    rig.wait_for("b:1", "k");

    assert_eq!(rig.try_act("step 40s"), Ok(Answer::Time(start + 40_000)));
    assert_eq!(rig.read("b:1 listener", rig.master_of("k")), "");
}

#[test]
fn a_rule_cannot_step() {
    assert!("on set do step 1s".parse::<Action>().is_err());
}
