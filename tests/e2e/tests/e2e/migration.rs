//! Moving slot 3300 from `n1` to `n2`.

use std::net::{Ipv4Addr, TcpListener};

use locksim::Sim;
use locksim_e2e::{OK, Rig, TRY_AGAIN};

fn with_keys() -> Rig {
    let rig = Rig::cluster();
    assert_eq!(rig.run("n1", "SET b v EX 30; SET {b}2 w"), OK);
    rig
}

#[test]
fn the_source_serves_the_keys_that_it_still_has() {
    let rig = with_keys();
    rig.apply("MIGRATE key:b n2 begin");

    assert_eq!(rig.run("n1", "MGET b {b}2"), r#"["v", "w"]"#);
    assert_eq!(rig.run("n1", "SET {b}new v"), "-ASK 3300 n2");
    assert_eq!(rig.run("n1", "MGET b {b}new"), TRY_AGAIN);
    assert_eq!(rig.run("n1", "EVAL 'return 1' 2 b {b}new"), TRY_AGAIN);
}

#[test]
fn the_target_serves_one_request_after_asking() {
    let rig = with_keys();
    rig.apply("MIGRATE 3300 n2 keys");

    assert_eq!(rig.run("n1", "GET b"), "-ASK 3300 n2");
    assert_eq!(rig.run("n2", "GET b"), "-MOVED 3300 n1");
    assert_eq!(rig.run("n2", "ASKING; MGET b {b}2"), r#"["v", "w"]"#);
    assert_eq!(rig.run("n2", "ASKING; GET b; GET b"), "-MOVED 3300 n1");
    assert_eq!(rig.run("n2", "ASKING; MGET b {b}new"), TRY_AGAIN);
}

#[test]
fn a_finished_migration_moves_keys_leases_and_subscribers() {
    let rig = with_keys();
    let mut subscriber = rig.client("n1");
    subscriber.run("SSUBSCRIBE {b}channel");

    rig.apply("ADVANCE 10s; MIGRATE 3300 n2");

    assert_eq!(subscriber.read().to_string(), r#"["sunsubscribe", "{b}channel", 0]"#);
    assert_eq!(rig.run("n1", "GET b"), "-MOVED 3300 n2");
    assert_eq!(rig.run("n5", "READONLY; TTL b"), "20");
    assert_eq!(rig.run("n4", "DBSIZE"), "0");
    assert_eq!(rig.status("n1").slots, [[0, 3299], [3301, 5460]]);
    rig.apply("ADVANCE 20s");
    assert_eq!(rig.run("n5", "DBSIZE"), "1");
}

#[test]
fn a_blocked_client_follows_its_slot() {
    let rig = Rig::cluster();
    let mut blocked = rig.client("n1");
    blocked.send_line("BLPOP b 0");
    rig.apply("MIGRATE 3300 n2");
    assert_eq!(blocked.read().to_string(), format!("-MOVED 3300 {}", rig.addr("n2")));
}

#[test]
fn heal_finishes_a_migration_even_if_either_end_was_replaced() {
    let faults = [
        ("HEAL", "n2"),
        ("FAILOVER n1", "n2"),
        ("FAILOVER n2", "n5"),
        ("HANG n2; ADVANCE 17s", "n5"),
    ];
    for stage in ["begin", "keys"] {
        for (failover, owner) in faults {
            let rig = with_keys();
            rig.apply(&format!("MIGRATE 3300 n2 {stage}; {failover}; HEAL"));
            assert_eq!(rig.run(owner, "MGET b {b}2"), r#"["v", "w"]"#, "{stage}, {failover}");
        }
    }
}

#[test]
fn the_migrate_command_reaches_only_nodes_of_the_same_simulation() {
    let rig = with_keys();
    let stranger = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    stranger.set_nonblocking(true).unwrap();
    let port = stranger.local_addr().unwrap().port();

    let reply = rig.run("n1", &format!("MIGRATE 127.0.0.1 {port} b 0 1000"));

    assert_eq!(reply, "-IOERR error or timeout connecting to the client");
    assert_eq!(stranger.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
    assert_eq!(rig.run("n1", "EXISTS b"), "1");
}

fn redis_cli(sim: &Sim, subcommand: &str, flags: &[&str]) -> String {
    let mut command = std::process::Command::new("redis-cli");
    command.args(["--cluster", subcommand, &sim.addrs()[0].to_string()]).args(flags);
    let output = command.output().expect("redis-cli runs");
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{text}");
    text
}

#[test]
#[ignore = "needs redis-cli"]
fn redis_cli_reshards_and_finds_the_cluster_sound() {
    let rig = Rig::cluster();
    // This key is in slot 0.
    assert_eq!(rig.run("n1", "SET 06S v"), OK);
    let (from, to) = (rig.status("n1").id, rig.status("n2").id);

    let flags = ["--cluster-from", &from, "--cluster-to", &to, "--cluster-slots", "20"];
    redis_cli(&rig, "reshard", &[&flags[..], &["--cluster-yes"]].concat());

    assert_eq!(rig.status("n2").slots, [[0, 19], [5461, 10922]]);
    assert_eq!(rig.run("n2", "GET 06S"), r#""v""#);
    assert!(redis_cli(&rig, "check", &[]).contains("[OK] All 16384 slots covered."));
}
