//! A refused action names its cause and the valid choices, and changes nothing.

use locksim::{Sim, Topology};
use locksim_e2e::Rig;

#[track_caller]
fn assert_refused(rig: &Rig, cases: &[(&str, &str)]) {
    for (action, cause) in cases {
        let refusal = rig.refusal(action);
        assert!(refusal.contains(cause), "{action}: {refusal}");
    }
}

#[test]
fn an_unknown_node() {
    let rig = Rig::cluster();
    let cause = "there is no node 'n9'; name one of n1, n2, n3, n4, n5, n6";
    let actions = [
        "KILL n9",
        "RESTART n9 EMPTY",
        "HANG n9",
        "PARTITION n1 n9",
        "LAG n9 1s",
        "UNLINK n9",
        "SKEW n9 +1s",
        "FAILOVER n9",
        "FAILOVER n1 TO n9",
        "MIGRATE 1 n9",
        "ON get NODE n9 DO cut",
        "ON get DO KILL n9",
    ];
    assert_refused(&rig, &actions.map(|action| (action, cause)));
    assert_refused(&rig, &[("KILL control", "there is no node 'control'")]);
}

#[test]
fn a_node_in_the_wrong_role() {
    let cases = [
        ("FAILOVER n4", "n4 is not a master; the masters are n1, n2, n3"),
        ("MIGRATE 1 replica:c", "n5 is not a master; the masters are n1, n2, n3"),
        ("FAILOVER n1 TO n5", "n5 is not a replica of n1; its replicas are n4"),
        ("MIGRATE key:b n1", "slot 3300 already belongs to n1; the other masters are n2, n3"),
    ];
    assert_refused(&Rig::cluster(), &cases);
    let lonely = ["FAILOVER n1", "LAG n1 hold", "UNLINK n1", "KILL replica:b"];
    let rig = Rig::with(Sim::builder().replicas(0));
    assert_refused(&rig, &lonely.map(|action| (action, "n1 has no replica")));
}

#[test]
fn a_node_in_the_wrong_state() {
    let rig = Rig::cluster();
    rig.apply("MIGRATE key:b n2 begin; KILL n4; LAG n5 hold; PARTITION n3");
    let cases = [
        ("HANG n4", "n4 is dead; RESTART it or HEAL first"),
        ("FAILOVER n1 FORCE", "n4 is dead"),
        ("FAILOVER n2", "n5 cannot catch up, because its link is held; add FORCE"),
        ("FAILOVER n3", "n6 cannot catch up, because it is cut off from its master"),
        ("MIGRATE key:b n3", "slot 3300 is on its way to n2"),
        ("MIGRATE key:c n3", "n2 does not reach n3"),
    ];
    assert_refused(&rig, &cases);
}

#[test]
fn an_action_that_the_topology_has_no_room_for() {
    let cases = [
        ("MIGRATE 1 n2", "the redlock topology has no slots to migrate"),
        ("KILL master:b", "every master of the redlock topology holds every key; name one of n1"),
    ];
    assert_refused(&Rig::of(Topology::Redlock), &cases);
    let cases = [("FAILOVER s1", "s1 is not a master; the masters are n1")];
    assert_refused(&Rig::of(Topology::Sentinel), &cases);
}

#[test]
fn a_bad_duration() {
    let rig = Rig::cluster();
    let bare = ["ADVANCE 30", "LAG n4 30", "SKEW n1 +30", "ON get DO delay-reply 30"];
    let cause = "the duration '30' has no unit; write it like 250ms, 30s";
    assert_refused(&rig, &bare.map(|action| (action, cause)));
    let cases = [
        ("ADVANCE -1s", "is negative"),
        ("ADVANCE 1us", "is finer than a millisecond"),
        ("ADVANCE 1001y", "is longer than 1000 years"),
        ("ADVANCE soon", "cannot be read"),
    ];
    assert_refused(&rig, &cases);
    (0..7).for_each(|_| rig.apply("ADVANCE 1000y"));
    assert_refused(&rig, &[("ADVANCE 1000y", "the clock cannot pass the year 9999")]);
}

#[test]
fn bad_words() {
    let rig = Rig::cluster();
    let _alice = rig.named_client("n1", "alice");
    let cases = [
        ("KIL n1", "unknown action 'KIL' (did you mean KILL?)"),
        ("KILL", "missing node"),
        ("KILL n1 now", "unexpected 'now'. Usage: KILL NODE"),
        ("MIGRATE 16384 n2", "'16384' is not a slot"),
        ("MIGRATE 1 n2 halfway", "the choices are begin, keys, finish"),
        ("CUT alice", "'alice' is not a client"),
        ("CUT name:bob", "no connection matches name:bob; the clients' names are: alice"),
        ("BLACKHOLE id:999", "no connection matches id:999"),
        ("ON teleport DO cut", "unknown event 'teleport'"),
        ("ON get NTH 0 DO cut", "NTH must be a whole number from 1"),
        ("ON get DO drop", "drop is for messages"),
        ("ON message DO drop-reply", "a message takes drop"),
        ("ON get DO NODES", "a rule has nobody to give an answer to"),
    ];
    assert_refused(&rig, &cases);
}
