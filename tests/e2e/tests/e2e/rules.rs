//! `ON`: what sets a rule off, and each effect.

use locksim_e2e::{OK, Rig, refuses};
use locksim_test_support::Client;

/// A cluster with a rule armed, and a connection to `n1` on which `INCR b` has been sent.
fn increment_under(rule: &str) -> (Rig, Client) {
    let rig = Rig::cluster();
    rig.apply(rule);
    let mut client = rig.client("n1");
    client.send_line("INCR b");
    rig.now();
    (rig, client)
}

fn has_run(rig: &Rig) -> bool {
    rig.run("n1", "EXISTS b") == "1"
}

#[test]
fn nth_and_times_choose_the_matches() {
    for (which, replies) in [
        ("", ["-BUSY", "1", "2", "3"]),
        ("NTH 3", ["1", "2", "-BUSY", "3"]),
        ("NTH 2 TIMES 2", ["1", "-BUSY", "-BUSY", "2"]),
        ("NTH 2 TIMES always", ["1", "-BUSY", "-BUSY", "-BUSY"]),
    ] {
        let rig = Rig::cluster();
        rig.apply(&format!("ON INCR {which} DO error BUSY"));
        let mut client = rig.client("n1");
        client.send_raw(&b"INCR b\r\n".repeat(4));
        assert_eq!([(); 4].map(|()| client.read().to_string()), replies, "{which}");
    }
}

#[test]
fn every_filter_must_match() {
    let rig = Rig::cluster();
    rig.apply(
        "ON get KEY {?}lock:* CLIENT name:alice NODE master:b TIMES always DO error BUSY now",
    );
    let get = |node, name, key| rig.named_client(node, name).run(&format!("GET {key}"));

    assert_eq!(get("n1", "alice", "{b}lock:1"), "-BUSY now");
    assert_eq!(get("n1", "alice", "{b}LOCK:1"), "nil");
    assert_eq!(get("n1", "bob", "{b}lock:1"), "nil");
    assert_eq!(get("n2", "alice", "{c}lock:1"), "nil");
    rig.apply("HEAL");
    assert_eq!(get("n1", "alice", "{b}lock:1"), "nil");
}

#[test]
fn an_injected_error_aborts_a_transaction() {
    let rig = Rig::cluster();
    rig.apply("ON incr DO error LOADING wait");
    assert!(rig.run("n1", "MULTI; SET b 1; INCR b; EXEC").starts_with("-EXECABORT"));
    assert!(!has_run(&rig));
}

#[test]
fn a_dropped_request_or_reply_silences_its_connection_until_heal_closes_it() {
    for (effect, runs) in [("drop-request", false), ("drop-reply", true)] {
        let (rig, mut client) = increment_under(&format!("ON incr DO {effect}"));
        client.send_line("PING");

        rig.assert_silent(&mut client);
        assert_eq!(has_run(&rig), runs, "{effect}");
        rig.apply("HEAL");
        assert!(client.is_closed(), "{effect}");
    }
}

#[test]
fn a_delay_keeps_back_later_requests_or_replies_too() {
    for (effect, runs) in [("delay-request", false), ("delay-reply", true)] {
        for (delay, release) in [("5s", "ADVANCE 1ms"), ("hold", "HEAL")] {
            let (rig, mut client) = increment_under(&format!("ON incr DO {effect} {delay}"));
            client.send_line("PING");

            rig.apply("ADVANCE 4999ms");
            rig.assert_silent(&mut client);
            assert_eq!(has_run(&rig), runs, "{effect} {delay}");

            rig.apply(release);
            assert_eq!([(); 2].map(|()| client.read().to_string()), ["1", "+PONG"]);
        }
    }
}

#[test]
fn a_delayed_request_runs_even_if_its_client_has_left() {
    let (rig, client) = increment_under("ON incr DO delay-request 5s");
    drop(client);
    rig.apply("ADVANCE 5s");
    assert!(has_run(&rig));
}

#[test]
fn cut_closes_the_connection_before_or_after_the_command() {
    for (timing, runs) in [("BEFORE", false), ("AFTER", true), ("", true)] {
        let (rig, mut client) = increment_under(&format!("ON {timing} incr DO cut"));
        assert!(client.is_closed(), "{timing}");
        assert_eq!(has_run(&rig), runs, "{timing}");
    }
}

#[test]
fn an_action_after_the_command_follows_its_reply() {
    let (rig, mut client) = increment_under("UNLINK n4; ON incr DO KILL master:b");

    assert_eq!(client.read().integer(), 1);
    assert!(client.is_closed());
    assert!(refuses(rig.addr("n1")));
}

#[test]
fn an_action_before_the_command_changes_its_outcome() {
    let (rig, mut client) = increment_under("ON BEFORE incr DO FAILOVER n1");
    assert_eq!(client.read().to_string(), format!("-MOVED 3300 {}", rig.addr("n4")));

    let (rig, mut client) = increment_under("ON BEFORE incr DO HANG n1");
    rig.assert_silent(&mut client);
    rig.apply("HEAL");
    assert_eq!(client.read().integer(), 1);

    let (rig, mut client) = increment_under("ON BEFORE incr DO RESTART n1");
    assert!(client.is_closed());
    assert!(!has_run(&rig));
}

#[test]
fn a_rule_can_end_a_lease_between_two_pipelined_commands() {
    for rule in ["ON AFTER set DO ADVANCE 30s", "ON BEFORE get DO ADVANCE 30s"] {
        let rig = Rig::cluster();
        rig.apply(rule);
        let mut client = rig.client("n1");
        client.send_raw(b"SET b v EX 30\r\nGET b\r\n");
        assert_eq!([(); 2].map(|()| client.read().to_string()), [OK, "nil"], "{rule}");
    }
}

#[test]
fn an_action_that_is_refused_when_its_rule_fires_is_recorded() {
    let (rig, mut client) = increment_under("ON incr DO FAILOVER n4");
    assert_eq!(client.read().integer(), 1);
    assert!(rig.told("finding")[0].contains("was refused: n4 is not a master"));
}

#[test]
fn a_message_is_dropped_or_delayed_for_one_subscriber() {
    let rig = Rig::cluster();
    let mut subscribers = ["deaf", "slow", "sound"].map(|name| rig.named_client("n2", name));
    subscribers.iter_mut().for_each(|client| _ = client.run("SUBSCRIBE unlock:{b}"));
    let [deaf, slow, sound] = &mut subscribers;
    rig.apply("ON message KEY b CLIENT name:deaf DO drop");
    rig.apply("ON message KEY unlock:* CLIENT name:slow DO delay-reply 1s");
    let next = |client: &mut Client| client.read().items()[2].text();

    rig.run("n1", "PUBLISH unlock:{b} first; PUBLISH unlock:{b} second");

    assert_eq!([next(sound), next(deaf)], ["first", "second"]);
    rig.assert_silent(slow);
    rig.apply("ADVANCE 1s");
    assert_eq!([next(slow), next(slow)], ["first", "second"]);
}
