//! Scripts that have a known layout and their own habits.

use crate::rig::{COMPARE_AND_DELETE, COMPARE_AND_EXTEND, Rig};

const LATE: [&str; 2] = ["two-holders lease-expired", "lost-lock lease-expired"];

fn hash_acquire(is_free: &str, write: &str) -> String {
    format!(
        "if redis.call('{is_free}', KEYS[1]) == 0 or redis.call('hexists', KEYS[1], ARGV[2]) == 1 then
           redis.call('{write}', KEYS[1], ARGV[2], 1) redis.call('pexpire', KEYS[1], ARGV[1]) return true
         end return false"
    )
}

#[test]
fn a_failed_attempt_is_no_release_or_renewal_whatever_it_answers() {
    let reading = "local own = redis.call('get', KEYS[1])
        if own and own ~= ARGV[2] then return 0 end
        redis.call('set', KEYS[1], ARGV[2], 'px', ARGV[1]) return 1";
    for script in [&hash_acquire("exists", "hincrby"), &hash_acquire("hlen", "hmset"), reading] {
        let mut rig = Rig::cluster();
        let attempt = |rig: &mut Rig, owner| rig.eval(owner, script, "k", &["1000", owner]) == ":1";
        assert_eq!([attempt(&mut rig, "a:1"), attempt(&mut rig, "b:1")], [true, false]);
        rig.act("advance 1s");
        assert_eq!([attempt(&mut rig, "b:1"), attempt(&mut rig, "a:1")], [true, false]);
        assert_eq!(rig.locks()[0].holders[0].owner, "b:1");
        rig.assert_silent();
    }
}

#[test]
fn a_late_release_shows_however_it_looks_for_its_owner() {
    for script in [
        "return redis.call('hget', KEYS[1], ARGV[1]) and redis.call('del', KEYS[1])",
        "return redis.call('hexists', KEYS[1], ARGV[1]) == 1 and redis.call('del', KEYS[1]) or 0",
        "return redis.call('hdel', KEYS[1], ARGV[1])",
    ] {
        let mut rig = Rig::cluster();
        rig.lock("a:1", "k");
        rig.eval("a:1", script, "k", &["a:1"]);
        rig.lock("b:1", "k");
        rig.act("advance 30s");
        rig.lock("c:1", "k");
        rig.assert_silent();
        rig.eval("b:1", script, "k", &["b:1"]);
        assert_eq!(rig.verdict(), LATE, "{script}");
    }
}

#[test]
fn a_token_may_be_a_number() {
    let mut rig = Rig::cluster();
    rig.run("a", "set k 12345 nx px 1000");
    rig.act("advance 2s");
    rig.run("b", "set k 67890 nx px 1000");
    rig.eval("a", COMPARE_AND_DELETE, "k", &["12345"]);
    assert_eq!(rig.verdict(), LATE);
}

#[test]
fn an_owner_may_leave_by_shortening_its_lease_or_removing_its_field() {
    let mut rig = Rig::cluster();
    rig.run("a", "set k A nx px 10000");
    rig.eval("a", COMPARE_AND_EXTEND, "k", &["A", "0"]);
    assert_eq!(rig.run("b", "set k B nx px 10000"), "+OK");
    rig.eval("b", COMPARE_AND_EXTEND, "k", &["B", "2000"]);
    rig.lock("c:1", "h");
    rig.run("c:1", "hdel h c:1");
    rig.lock("d:1", "h");
    rig.assert_silent();
}

#[test]
fn a_cache_may_be_refilled_invalidated_and_flushed() {
    let mut rig = Rig::cluster();
    rig.run("a", "set cache:1 v1 nx ex 60");
    rig.act("advance 61s");
    rig.run("b", "set cache:1 v2 nx ex 60");
    rig.run("a", "del cache:1");
    rig.run("a", "set page v1 nx ex 60");
    rig.run_on("a", rig.master_of("page"), "flushall");
    rig.run("b", "set page v2 nx ex 60");
    rig.run("a", "setnx feature:unlocked true");
    rig.assert_silent();
}

#[test]
fn a_bare_expiry_is_a_renewal_to_a_rule_too() {
    let mut rig = Rig::cluster();
    rig.act("on renew do error BUSY");
    rig.run("a", "set lock A nx px 1000");
    assert_eq!(rig.run("a", "pexpire lock 3000"), "-BUSY");
    assert!(
        rig.try_act("on acquire do cut owner:A").unwrap_err().to_string().contains("CLIENT owner:")
    );
}
