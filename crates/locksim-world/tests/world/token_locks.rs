use locksim_world::{LockKind, NodeId};

use crate::rig::{COMPARE_AND_DELETE, COMPARE_AND_EXTEND, Rig};

#[test]
fn a_late_release_shows_the_overlap() {
    let mut rig = Rig::cluster();
    rig.run("a", "set job A nx px 1000");
    rig.act("advance 1s");
    rig.run("b", "set job B nx px 1000");
    assert_eq!((rig.locks()[0].kind, rig.locks()[0].ttl_ms), (LockKind::Setnx, Some(1000)));
    rig.assert_silent();
    rig.eval("a", COMPARE_AND_DELETE, "job", &["A"]);
    assert_eq!(rig.verdict(), ["two-holders lease-expired", "lost-lock lease-expired"]);
}

#[test]
fn a_bare_del_of_anothers_lock_is_a_foreign_release() {
    let mut rig = Rig::cluster();
    rig.run("a", "set job A nx px 1000");
    rig.act("advance 1s");
    rig.run("b", "set job B nx px 1000");
    rig.run("a", "del job");
    assert_eq!(
        rig.verdict(),
        ["foreign-release", "two-holders lease-expired", "lost-lock lease-expired"]
    );
    assert_eq!(rig.world.findings()[0].owners, ["A", "B"]);
}

#[test]
fn a_release_without_a_token_may_come_on_any_connection() {
    let mut rig = Rig::cluster();
    for (round, release) in
        ["del job-lock", "unlink job-lock", "set job-lock done xx px 5"].iter().enumerate()
    {
        rig.run(&format!("a{round}"), &format!("set job-lock A{round} nx px 60000"));
        rig.run("pooled", release);
        rig.act("advance 5ms");
    }
    assert_eq!(rig.run("b", "set job-lock B nx px 1000"), "+OK");
    rig.assert_silent();
}

#[test]
fn a_failed_attempt_may_be_undone_once() {
    let mut rig = Rig::cluster();
    rig.run("a", "set job A nx px 1000");
    rig.run("b", "set job B nx px 1000");
    rig.eval("b", COMPARE_AND_DELETE, "job", &["B"]);
    rig.assert_silent();
    rig.eval("b", COMPARE_AND_DELETE, "job", &["B"]);
    assert_eq!(rig.verdict(), ["unlock-not-held"]);
}

#[test]
fn setnx_leaks_until_it_gets_its_expiry() {
    let mut rig = Rig::cluster();
    rig.run("a", "setnx jobLock A");
    assert_eq!(rig.verdict(), ["leaked-lock"]);
    rig.run("a", "pexpire jobLock 500");
    assert_eq!(rig.locks()[0].ttl_ms, Some(500));
    rig.assert_silent();
}

#[test]
fn a_cache_entry_is_no_lock_unless_included() {
    let mut rig = Rig::cluster();
    rig.run("a", "set block:7 alice nx");
    rig.run("a", "set page old nx px 10");
    rig.run("b", "get page");
    rig.act("advance 10ms");
    rig.run("b", "set page new nx px 10");
    rig.run("b", "pexpire page 20");
    rig.run("a", "del page");
    rig.run("a", "del page");
    rig.assert_silent();
    rig.act("observe include block:*");
    assert_eq!(rig.verdict(), ["leaked-lock"]);
    rig.run("a", "set my-lock A nx");
    rig.act("observe exclude my-*");
    assert_eq!(rig.locks().len(), 1);
}

#[test]
fn two_implementations_on_one_name_clash() {
    let mut rig = Rig::cluster();
    rig.run("a", "set job A nx px 1000");
    assert!(rig.lock("b:1", "job").starts_with("-WRONGTYPE"));
    assert_eq!(rig.verdict(), ["type-clash"]);
    assert_eq!(rig.world.findings()[0].owners, ["A", "b:1"]);
}

fn take(rig: &mut Rig, token: &str, nodes: impl IntoIterator<Item = usize>) {
    for node in nodes {
        rig.run_on(token, NodeId(node), &format!("set job {token} nx px 10000"));
    }
}

fn on_all(rig: &mut Rig, script: &str, args: &[&str]) {
    (0..5).for_each(|node| _ = rig.eval_on(args[0], NodeId(node), script, "job", args));
}

#[test]
fn a_redlock_minority_is_no_holder() {
    let mut rig = Rig::redlock();
    take(&mut rig, "B", 3..5);
    assert_eq!(rig.locks(), []);
    take(&mut rig, "A", 0..5);
    on_all(&mut rig, COMPARE_AND_DELETE, &["B"]);
    assert_eq!((rig.locks()[0].kind, &*rig.locks()[0].holders[0].owner), (LockKind::Redlock, "A"));
    rig.act("advance 6s");
    on_all(&mut rig, COMPARE_AND_EXTEND, &["A", "10000"]);
    rig.act("advance 6s");
    on_all(&mut rig, COMPARE_AND_DELETE, &["A"]);
    assert_eq!(rig.locks(), []);
    rig.assert_silent();
}

#[test]
fn a_redlock_is_lost_with_its_majority() {
    let mut rig = Rig::redlock();
    take(&mut rig, "A", 0..5);
    rig.act("restart n1 empty");
    rig.act("restart n2 empty");
    take(&mut rig, "B", 0..5);
    rig.assert_silent();
    rig.act("skew n3 +10s");
    take(&mut rig, "B", 2..3);
    assert_eq!(rig.verdict(), ["two-holders lease-expired"]);
    on_all(&mut rig, COMPARE_AND_DELETE, &["A"]);
    assert_eq!(rig.verdict(), ["two-holders lease-expired", "lost-lock lease-expired"]);
}
