use locksim_world::{Holder, LockKind, Severity};

use crate::rig::{NIL, Rig};

const KEY: &str = "order:42";

#[test]
fn shows_holders_waiters_and_time_to_live() {
    let mut rig = Rig::cluster();
    rig.lock("a:1", KEY);
    rig.lock("a:1", KEY);
    rig.lock("c:1", KEY);
    rig.wait_for("b:1", KEY);
    rig.act("advance 4s");
    let [lock] = &rig.locks()[..] else { panic!("{:?}", rig.locks()) };
    assert_eq!((lock.kind, lock.ttl_ms), (LockKind::Plain, Some(26_000)));
    assert_eq!(lock.holders, [Holder { owner: "a:1".into(), count: 2 }]);
    assert_eq!(lock.waiters, ["b:1"]);

    rig.unlock("a:1", KEY);
    rig.unlock("a:1", KEY);
    rig.lock("b:1", KEY);
    let stats = &rig.world.observer().stats(rig.world.cluster())[0];
    assert_eq!((stats.acquisitions, stats.failed_attempts), (2, 3));
    assert_eq!((stats.wait_max_ms, stats.hold_max_ms), (4000, 4000));
    rig.assert_silent();
}

#[test]
fn a_short_lease_is_reported_at_the_late_unlock() {
    let mut rig = Rig::cluster();
    rig.lock("a:1", KEY);
    rig.act("advance 31s");
    assert_eq!(rig.lock("b:1", KEY), NIL);
    rig.assert_silent();
    rig.unlock("a:1", KEY);
    assert_eq!(rig.verdict(), ["two-holders lease-expired", "lost-lock lease-expired"]);
}

#[test]
fn leases_left_to_expire_are_never_reported() {
    let mut rig = Rig::cluster();
    for run in 0..200 {
        assert_eq!(rig.lock(&format!("job:{run}"), KEY), NIL);
        rig.lock("other:1", KEY);
        rig.act("advance 30s");
    }
    rig.assert_silent();
}

#[test]
fn tells_the_story_of_a_lock_lost_with_its_master() {
    let mut rig = Rig::cluster();
    rig.act("unlink master:order:42");
    rig.lock("a:1", KEY);
    rig.act("tell a:1 name A");
    rig.act("advance 5s");
    rig.act("kill master:order:42");
    rig.act("advance 20s");
    assert_eq!(rig.lock("b:1", KEY), NIL);
    let story = &rig.world.findings()[0].message;
    let start =
        "order:42 had two holders from 25s. A acquired it on n2 at 0s; n2 died at 5s before";
    assert!(
        story.starts_with(start) && story.contains("; b:1 acquired it on n5 at 25s."),
        "{story}"
    );
    rig.renew("a:1", KEY);
    assert_eq!(rig.verdict(), ["two-holders failover", "lost-lock failover"]);
}

#[test]
fn a_replicated_lock_survives_failover_and_migration() {
    let mut rig = Rig::cluster();
    rig.lock("a:1", KEY);
    rig.act("failover master:order:42 force");
    rig.act("migrate key:order:42 n1");
    assert_eq!(rig.locks()[0].node.as_deref(), Some("n1"));
    assert_eq!(rig.unlock("a:1", KEY), ":1");
    assert_eq!(rig.locks(), []);
    rig.assert_silent();
}

#[test]
fn a_release_lost_in_a_failover_brings_the_lock_back() {
    let mut rig = Rig::cluster();
    rig.lock("a:1", KEY);
    rig.act("unlink master:order:42");
    rig.unlock("a:1", KEY);
    rig.act("failover master:order:42 force");
    assert_eq!(rig.locks()[0].holders[0].owner, "a:1");
    rig.act("advance 30s");
    assert_eq!(rig.lock("b:1", KEY), NIL);
    rig.assert_silent();
}

#[test]
fn a_lost_renewal_is_blamed_on_the_failover() {
    let mut rig = Rig::cluster();
    rig.lock("a:1", KEY);
    rig.act("unlink master:order:42");
    rig.act("advance 20s");
    rig.renew("a:1", KEY);
    rig.act("failover master:order:42 force");
    rig.act("advance 11s");
    rig.lock("b:1", KEY);
    assert_eq!(rig.verdict(), ["two-holders failover"]);
}

#[test]
fn a_split_brain_gives_two_holders() {
    let mut rig = Rig::cluster();
    let old = rig.master_of(KEY);
    rig.act("partition n2");
    rig.act("failover n2 force");
    rig.lock("b:1", KEY);
    assert_eq!(rig.lock_on("a:1", old, KEY), NIL);
    assert_eq!(rig.verdict(), ["two-holders failover"]);
}

#[test]
fn each_way_of_losing_a_lock_has_its_cause() {
    type Fault = fn(&mut Rig);
    let faults: [(Fault, &str); 5] = [
        (|rig| rig.act("restart n2 empty"), "lost-lock restart"),
        (|rig| _ = rig.run("x", "del order:42"), "lost-lock deleted"),
        (|rig| _ = rig.run_on("x", rig.master_of(KEY), "flushall"), "lost-lock deleted"),
        (
            |rig| _ = rig.eval("x", "return redis.call('del', KEYS[1])", KEY, &[]),
            "lost-lock forced",
        ),
        (|rig| rig.act("skew n2 +31s"), "lost-lock lease-expired"),
    ];
    for (fault, expected) in faults {
        let mut rig = Rig::cluster();
        rig.lock("a:1", KEY);
        fault(&mut rig);
        rig.assert_silent();
        rig.renew("a:1", KEY);
        assert_eq!(rig.verdict(), [expected]);
        assert_eq!(
            rig.world.findings()[0].severity == Severity::Warning,
            expected.ends_with("forced")
        );
    }
}

#[test]
fn a_forced_unlock_ends_the_hold_unless_its_owner_releases() {
    let mut rig = Rig::cluster();
    rig.lock("a:1", KEY);
    rig.eval("x", "return redis.call('del', KEYS[1])", KEY, &[]);
    rig.lock("b:1", KEY);
    rig.renew("a:1", KEY);
    assert_eq!(rig.verdict(), ["lost-lock forced"]);
    rig.unlock("a:1", KEY);
    assert_eq!(rig.verdict(), ["lost-lock forced", "two-holders forced"]);
}

#[test]
fn a_grant_undone_after_wait_gave_zero_is_no_hold() {
    let mut rig = Rig::cluster();
    rig.act("unlink n2");
    rig.lock("a:1", KEY);
    rig.act("failover n2 force");
    rig.act("lag n5 hold");
    let master = rig.master_of(KEY);
    rig.lock("b:1", KEY);
    rig.run_on("b:1", master, "wait 1 1000");
    rig.assert_silent();
    rig.act("advance 1s");
    assert_eq!(rig.read("b:1", master), ":0");
    assert_eq!(rig.verdict(), ["two-holders failover"]);
    rig.unlock("b:1", KEY);
    rig.assert_silent();
}

#[test]
fn only_an_unlock_with_no_excuse_is_warned_of() {
    let mut rig = Rig::cluster();
    rig.lock("a:1", KEY);
    rig.unlock("a:1", KEY);
    rig.unlock("a:1", KEY);
    rig.renew("a:1", KEY);
    rig.lock("b:1", KEY);
    rig.lock("a:1", KEY);
    rig.run_on("a:1", rig.master_of(KEY), "wait 5 1");
    rig.act("unlink n2");
    rig.act("advance 1ms");
    rig.unlock("a:1", KEY);
    rig.assert_silent();
    rig.lock("a:1", KEY);
    rig.unlock("a:1", KEY);
    assert_eq!(rig.verdict(), ["unlock-not-held"]);
}

#[test]
fn a_lock_leaks_while_it_is_renewed_or_has_no_expiry() {
    let mut rig = Rig::cluster();
    rig.lock("a:1", KEY);
    rig.assert_silent();
    rig.act("advance 10s");
    rig.renew("a:1", KEY);
    assert_eq!(rig.verdict(), ["leaked-lock"]);
    rig.act("tell a died");
    rig.assert_silent();
    rig.run("x", "persist order:42");
    assert_eq!(rig.verdict(), ["leaked-lock"]);
}

#[test]
fn a_jump_of_the_clock_wakes_a_waiter_when_its_timer_would() {
    let mut rig = Rig::cluster();
    rig.lock("a:1", KEY);
    rig.wait_for("b:1", KEY);
    rig.act("on message times always do drop");
    rig.act("advance 29999ms");
    assert_eq!(rig.read("b:1 listener", rig.master_of(KEY)), "");
    rig.act("advance 1ms");
    let message = "*3 $8 smessage $33 redisson_lock__channel:{order:42} $1 0";
    assert_eq!(rig.read("b:1 listener", rig.master_of(KEY)), message);
}

#[test]
fn expiry_in_real_time_wakes_nobody() {
    let mut rig = Rig::cluster();
    rig.act("clock real");
    rig.lock("a:1", KEY);
    rig.wait_for("b:1", KEY);
    rig.world.tick(31_000);
    assert_eq!(rig.locks()[0].holders, []);
    assert_eq!(rig.read("b:1 listener", rig.master_of(KEY)), "");
}

#[test]
fn verify_says_when_names_were_forgotten() {
    let mut rig = Rig::cluster();
    let script = "for i = 1, 100000 do redis.call('set', KEYS[1] .. i, 't', 'nx', 'px', 9) end";
    rig.eval("a", script, "{k}", &[]);
    rig.assert_silent();
    rig.lock("a:1", KEY);
    assert_eq!(rig.verdict(), ["observer-limit"]);
}
