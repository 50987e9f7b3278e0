//! Which node of a healthy cluster serves what.

use locksim_e2e::{OK, Rig};

#[test]
fn a_node_redirects_what_it_does_not_serve() {
    let rig = Rig::cluster();
    assert_eq!(rig.run("n1", "SET b v"), OK);

    assert_eq!(rig.run("n2", "GET b"), "-MOVED 3300 n1");
    assert_eq!(rig.run("n4", "GET b"), "-MOVED 3300 n1");
    assert_eq!(rig.run("n4", "READONLY; GET b"), r#""v""#);
    assert_eq!(rig.run("n4", "READONLY; SET b w"), "-MOVED 3300 n1");
    assert_eq!(rig.run("n5", "READONLY; GET b"), "-MOVED 3300 n1");
}

#[test]
fn a_script_cannot_write_on_a_replica() {
    let rig = Rig::cluster();
    let script = r#""return redis.call('set', KEYS[1], 'v')""#;
    let sha = rig.client("n4").query(&format!("SCRIPT LOAD {script}")).text();

    let reply = rig.run("n4", &format!("READONLY; EVAL {script} 1 b"));

    let refusal = "-READONLY You can't write against a read only replica.";
    assert_eq!(reply, format!("{refusal} script: {sha}, on @user_script:1."));
}

#[test]
fn a_script_reaches_undeclared_keys_on_its_own_node_only() {
    let rig = Rig::cluster();
    // The key `f` is in slot 3168, on n1 like `b`.
    let touch = |shebang, key| {
        rig.run("n1", &format!(r#"EVAL "{shebang}return redis.call('incr', '{key}')" 1 b"#))
    };

    assert_eq!(touch("", "f"), "1");
    let refusal = touch(r"#!lua\n", "f");
    assert!(refusal.starts_with("-ERR Script attempted to access keys that do not hash to the"));
    let refusal = touch("", "c");
    assert!(refusal.starts_with("-ERR Script attempted to access a non local key in a cluster"));
}

#[test]
fn a_message_reaches_every_node_and_counts_local_subscribers() {
    let rig = Rig::cluster();
    let mut subscribers = ["n1", "n2", "n6"].map(|node| rig.client(node));
    subscribers.iter_mut().for_each(|client| _ = client.run("SUBSCRIBE news"));

    assert_eq!(rig.run("n1", "PUBLISH news hello"), "1");

    for client in &mut subscribers {
        assert_eq!(client.read().to_string(), r#"["message", "news", "hello"]"#);
    }
}

#[test]
fn client_ids_are_unique_across_nodes() {
    let rig = Rig::cluster();
    assert_ne!(rig.run("n1", "CLIENT ID"), rig.run("n2", "CLIENT ID"));
}
