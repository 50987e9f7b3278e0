//! The renewals of read, write and multi locks, which differ from a plain lock's.

use crate::rig::Rig;

const KEY: &str = "order:42";
const OWNER: &str = "a:1";

const TAKE_IN_MODE: &str = "
    redis.call('hget', KEYS[1], 'mode')
    redis.call('hset', KEYS[1], 'mode', ARGV[3])
    redis.call('hset', KEYS[1], ARGV[2], 1)
    redis.call('pexpire', KEYS[1], ARGV[1])";
/// The reader's own key is extended before the hash, and its count is read twice.
const RENEW_READ: &str = "
    if not redis.call('hget', KEYS[1], ARGV[2]) then return 0 end
    redis.call('pexpire', '{' .. KEYS[1] .. '}:' .. redis.call('hget', KEYS[1], ARGV[2]), ARGV[1])
    return redis.call('pexpire', KEYS[1], ARGV[1])";
const TAKE_MEMBER: &str = "
    if redis.call('exists', KEYS[1]) == 1 then redis.call('hget', KEYS[1], ARGV[4]) end
    local stem = ARGV[4] .. ':' .. ARGV[3]
    redis.call('hset', KEYS[1], ARGV[4], ARGV[3])
    redis.call('hget', KEYS[1], stem .. ':expire_time')
    redis.call('hincrby', KEYS[1], stem .. ':lock_count', 1)
    redis.call('pexpire', KEYS[1], ARGV[1])";
const MEMBER_ARGS: [&str; 4] = ["30000", "1700000000000", OWNER, "member"];

fn assert_renews_then_misses(mut rig: Rig, renew: impl Fn(&mut Rig) -> String) {
    rig.act("advance 10s");
    assert_eq!(renew(&mut rig), ":1");
    assert_eq!(rig.world.observer().stats(rig.world.cluster())[0].renewals, 1);
    assert_eq!(rig.verdict(), ["leaked-lock"]);

    rig.run("b", &format!("del {KEY}"));
    assert_eq!(renew(&mut rig), ":0");
    assert_eq!(rig.verdict(), ["lost-lock deleted"]);
}

#[test]
fn a_reader_renews_its_own_key_and_the_hash() {
    let mut rig = Rig::cluster();
    rig.eval(OWNER, TAKE_IN_MODE, KEY, &["30000", OWNER, "read"]);
    assert_renews_then_misses(rig, |rig| rig.eval(OWNER, RENEW_READ, KEY, &["30000", OWNER]));
}

#[test]
fn a_writer_renews_as_a_plain_holder_does() {
    let mut rig = Rig::cluster();
    rig.eval(OWNER, TAKE_IN_MODE, KEY, &["30000", "a:1:write", "write"]);
    assert_renews_then_misses(rig, |rig| rig.renew("a:1:write", KEY));
}

#[test]
fn a_multi_locks_renewal_stops_at_a_key_that_is_gone() {
    let mut rig = Rig::cluster();
    rig.eval(OWNER, TAKE_MEMBER, KEY, &MEMBER_ARGS);
    rig.run("b", &format!("del {KEY}"));
    rig.eval(OWNER, "return redis.call('exists', KEYS[1])", KEY, &MEMBER_ARGS);
    assert_eq!(rig.verdict(), ["lost-lock deleted"]);
}

#[test]
fn a_multi_lock_clashes_with_a_token_lock() {
    let mut rig = Rig::cluster();
    rig.run("b", &format!("set {KEY} B nx px 1000"));
    rig.eval(OWNER, TAKE_MEMBER, KEY, &MEMBER_ARGS);
    assert_eq!(rig.verdict(), ["type-clash"]);
}
