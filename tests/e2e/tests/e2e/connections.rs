//! `CUT` and `BLACKHOLE`.

use locksim_e2e::{OK, Rig};

#[test]
fn cut_closes_the_selected_connections_on_every_node() {
    let rig = Rig::cluster();
    let mut alices = ["n1", "n5"].map(|node| rig.named_client(node, "alice"));
    let [mut bob, mut carol] = ["bob", "carol"].map(|name| rig.named_client("n1", name));

    rig.apply("CUT name:alice");
    assert!(alices.iter_mut().all(|client| client.is_closed()));

    rig.apply(&format!("CUT id:{}", bob.run("CLIENT ID")));
    assert!(bob.is_closed());
    assert_eq!(carol.run("PING"), "+PONG");

    rig.apply("CUT all");
    assert!(carol.is_closed());
}

#[test]
fn a_black_hole_swallows_requests_and_heal_closes_the_broken_stream() {
    let rig = Rig::cluster();
    let mut alice = rig.named_client("n1", "alice");
    rig.apply("BLACKHOLE name:alice");

    alice.send_line("SET b v");
    rig.assert_silent(&mut alice);
    assert_eq!(rig.named_client("n1", "alice").run("GET b"), "nil");

    rig.apply("HEAL");
    assert!(alice.is_closed());
    assert_eq!(rig.run("n1", "GET b"), "nil");
}

#[test]
fn a_swallowed_subscriber_still_counts_and_hears_nothing() {
    let rig = Rig::cluster();
    let mut alice = rig.named_client("n1", "alice");
    alice.run("SUBSCRIBE news");
    rig.apply("BLACKHOLE name:alice");

    assert_eq!(rig.run("n1", "PUBLISH news hello"), "1");

    rig.assert_silent(&mut alice);
}

#[test]
fn a_connection_that_lost_nothing_survives_its_black_hole() {
    let rig = Rig::cluster();
    let mut alice = rig.named_client("n1", "alice");
    rig.apply("BLACKHOLE name:alice; HEAL");
    assert_eq!(alice.run("PING"), "+PONG");
}

#[test]
fn with_new_it_swallows_later_connections_once_they_give_their_name() {
    let rig = Rig::cluster();
    rig.apply("BLACKHOLE name:alice NEW");
    let mut alice = rig.named_client("n1", "alice");

    alice.send_line("SET b v");
    rig.assert_silent(&mut alice);
    assert_eq!(rig.named_client("n1", "bob").run("GET b"), "nil");

    rig.apply("HEAL");
    assert_eq!(rig.named_client("n1", "alice").run("SET b v"), OK);
}
