use crate::rig::Rig;

fn cross(rig: &mut Rig) {
    rig.lock("a:1", "x");
    rig.lock("b:1", "y");
    rig.wait_for("a:1", "y");
    rig.wait_for("b:1", "x");
}

fn nest(rig: &mut Rig, owner: &str, keys: &[&str]) {
    keys.iter().for_each(|key| _ = rig.lock(owner, key));
    keys.iter().rev().for_each(|key| _ = rig.unlock(owner, key));
}

#[test]
fn a_cycle_is_a_deadlock_only_when_nothing_will_end_it() {
    let mut rig = Rig::cluster();
    cross(&mut rig);
    for hint in ["a:1 waits y forever", "b:1 waits x 5s", "a:1 renews x", "b:1 renews y"] {
        rig.act(&format!("tell {hint}"));
        assert_eq!(rig.verdict()[0], "suspected-deadlock");
    }
    rig.act("tell b:1 waits x forever");
    assert_eq!(rig.verdict(), ["deadlock", "leaked-lock", "leaked-lock"]);
}

#[test]
fn crossed_tries_that_do_not_wait_are_no_cycle() {
    let mut rig = Rig::cluster();
    rig.lock("a:1", "x");
    rig.lock("b:1", "y");
    rig.lock("a:1", "y");
    rig.wait_for("b:1", "x");
    rig.assert_silent();
}

#[test]
fn a_waiter_that_unsubscribed_has_given_up() {
    let mut rig = Rig::cluster();
    rig.lock("a:1", "x");
    rig.lock("b:1", "y");
    rig.wait_for("a:1", "y");
    rig.run("a:1 listener", "sunsubscribe redisson_lock__channel:{y}");
    rig.wait_for("b:1", "x");
    rig.assert_silent();
}

#[test]
fn finds_a_cycle_of_fifty_across_three_masters_in_order() {
    let mut rig = Rig::cluster();
    let (owner, key) = (|n: usize| format!("c{n}:1"), |n: usize| format!("k{}", n % 50));
    (0..50).for_each(|n| _ = rig.lock(&owner(n), &key(n)));
    let nodes: std::collections::BTreeSet<_> =
        rig.locks().into_iter().map(|lock| lock.node).collect();
    assert_eq!(nodes.len(), 3);
    (0..50).for_each(|n| rig.wait_for(&owner(n * 7 % 50), &key(n * 7 % 50 + 1)));
    let [cycle] = &rig.world.findings()[..] else { panic!("{:?}", rig.verdict()) };
    assert_eq!(cycle.owners, (0..50).map(owner).collect::<Vec<_>>());
    assert_eq!(cycle.locks, (1..=50).map(key).collect::<Vec<_>>());
}

#[test]
fn opposite_orders_are_warned_of_unless_one_outer_lock_guards_both() {
    let mut rig = Rig::cluster();
    nest(&mut rig, "a:1", &["gate", "x", "y"]);
    nest(&mut rig, "b:1", &["gate", "y", "x"]);
    rig.assert_silent();
    nest(&mut rig, "b:1", &["y", "x"]);
    assert_eq!(rig.verdict(), ["lock-order"]);
}

#[test]
fn an_order_can_go_round_three_locks() {
    let mut rig = Rig::cluster();
    nest(&mut rig, "a:1", &["x", "y"]);
    nest(&mut rig, "b:1", &["y", "z"]);
    rig.assert_silent();
    nest(&mut rig, "c:1", &["z", "x"]);
    assert_eq!(rig.world.findings()[0].locks, ["x", "y", "z"]);
}
