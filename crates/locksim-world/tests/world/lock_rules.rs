use crate::rig::{NIL, Rig};

#[test]
fn an_acquire_rule_skips_failed_attempts_and_other_operations() {
    let mut rig = Rig::cluster();
    rig.lock("a:1", "k");
    rig.act("on acquire key k do error BUSY now");
    assert_eq!(rig.lock("b:1", "k"), ":30000");
    assert_eq!(rig.renew("a:1", "k"), ":1");
    assert_eq!(rig.unlock("a:1", "k"), ":1");
    assert_eq!(rig.verdict(), ["unfired-rule"]);
    assert_eq!(rig.lock("b:1", "k"), "-BUSY now");
    assert_eq!(rig.run("x", "exists k"), ":0", "the trial run left no trace");
    assert_eq!(rig.lock("b:1", "k"), NIL);
    rig.assert_silent();
}

#[test]
fn an_owner_selects_its_own_requests_or_its_clients() {
    let mut rig = Rig::cluster();
    rig.act("on renew client owner:b times always do error BUSY");
    rig.act("on release client owner:a:1 do error NO");
    for (owner, key) in [("a:1", "x"), ("b:7", "y"), ("bb:7", "z")] {
        rig.lock(owner, key);
    }
    assert_eq!(
        [rig.renew("a:1", "x"), rig.renew("b:7", "y"), rig.renew("bb:7", "z")],
        [":1", "-BUSY", ":1"]
    );
    assert_eq!([rig.unlock("b:7", "y"), rig.unlock("a:1", "x")], [":1", "-NO"]);
}

#[test]
fn a_resend_after_a_lost_reply_is_a_double_acquire() {
    let mut rig = Rig::cluster();
    rig.act("on acquire do cut");
    assert_eq!(rig.lock("a:1", "k"), "");
    assert_eq!(rig.lock("a:1", "k"), NIL);
    assert_eq!(rig.verdict(), ["double-acquire"]);
}

#[test]
fn re_entry_after_a_late_reply_is_not() {
    let mut rig = Rig::cluster();
    rig.act("on acquire do delay-reply 1s");
    assert_eq!(rig.lock("a:1", "k"), "");
    rig.act("advance 1s");
    assert_eq!(rig.read("a:1", rig.master_of("k")), NIL);
    assert_eq!(rig.lock("a:1", "k"), NIL);
    rig.assert_silent();
}

#[test]
fn a_grant_that_never_arrived_is_no_hold() {
    let mut rig = Rig::cluster();
    rig.act("unlink master:k");
    rig.act("on acquire do drop-reply");
    rig.lock("a:1", "k");
    rig.act("failover master:k force");
    assert_eq!(rig.lock("b:1", "k"), NIL);
    rig.assert_silent();
}

#[test]
fn await_answers_when_it_is_so_or_when_real_time_is_up() {
    let mut rig = Rig::cluster();
    let control = rig.world.cluster().layout().control();
    assert_eq!(rig.run_on("test", control, "sim await held k 2"), "");
    rig.lock("a:1", "k");
    assert_eq!(rig.read("test", control), "");
    rig.lock("a:1", "k");
    assert_eq!(rig.read("test", control), "+OK");
    assert_eq!(rig.run_on("test", control, "sim await free k within 1s"), "");
    rig.world.tick(1001);
    assert_eq!(
        rig.read("test", control),
        "-ERR AWAIT free k timed out after 1s; it has 2 holds and 0 waiters"
    );
}

#[test]
fn a_grant_whose_pipelined_wait_never_ran_is_no_hold() {
    let mut rig = Rig::cluster();
    rig.act("unlink master:k");
    rig.act("on acquire do kill master:k");
    let id = rig.world.connect(rig.master_of("k"), ([127, 0, 0, 1], 1).into()).unwrap();
    rig.world.receive(id, b"set k A nx px 60000\r\n*3\r\n$4\r\nWAIT\r\n$1\r\n1\r\n$1\r\n9\r\n");
    rig.act("advance 20s");
    assert_eq!(rig.run("b", "set k B nx px 60000"), "+OK");
    rig.assert_silent();
}

#[test]
fn a_grant_to_a_client_that_has_left_is_no_hold() {
    for fault in ["hang master:k", "on set do delay-request hold"] {
        let mut rig = Rig::cluster();
        rig.act(fault);
        let id = rig.world.connect(rig.master_of("k"), ([127, 0, 0, 1], 1).into()).unwrap();
        rig.world.receive(id, b"set k A nx px 60000\r\n");
        rig.world.disconnect(id);
        rig.act("heal");
        assert_eq!(rig.locks()[0].holders[0].owner, "A");
        rig.act("restart master:k empty");
        assert_eq!(rig.run("b", "set k B nx px 60000"), "+OK");
        rig.assert_silent();
    }
}
