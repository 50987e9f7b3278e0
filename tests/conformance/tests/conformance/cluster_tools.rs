//! `redis-cli` takes locksim for a cluster.

use std::process::Command;

use locksim::Sim;
use locksim_test_support::Client;

/// What `redis-cli` prints, once it has succeeded.
fn redis_cli(arguments: &str) -> String {
    let output = Command::new("redis-cli").args(arguments.split(' ')).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "redis-cli {arguments}: {text}");
    text
}

fn assert_healthy(sim: &Sim) {
    let report = redis_cli(&format!("--cluster check {}", sim.addrs()[0]));
    assert!(report.contains("All nodes agree about slots configuration"), "{report}");
    assert!(report.contains("All 16384 slots covered"), "{report}");
}

#[test]
#[ignore = "needs redis-cli 8.8"]
fn redirections_are_followed_from_any_node() {
    let sim = Sim::start().unwrap();
    for (addr, count) in sim.addrs().iter().zip(1..) {
        assert_eq!(redis_cli(&format!("-c -p {} INCR foo", addr.port())), format!("{count}\n"));
    }
}

#[test]
#[ignore = "needs redis-cli 8.8"]
fn the_cluster_checks_out_before_and_after_a_failover() {
    let sim = Sim::start().unwrap();
    assert_healthy(&sim);
    sim.act("FAILOVER n1").unwrap();
    assert_healthy(&sim);
}

#[test]
#[ignore = "needs redis-cli 8.8"]
fn resharding_moves_slots_with_their_keys() {
    let sim = Sim::start().unwrap();
    let [mut source, mut target, mut replica] = [0, 1, 4].map(|n| Client::connect(sim.addrs()[n]));
    // The tag 06S is in slot 0.
    assert_eq!(source.run("HSET {06S}lock owner 1"), "1");
    assert_eq!(source.run("SET {06S}lease v EX 1000"), "+OK");
    let [from, to] = [&mut source, &mut target].map(|node| node.query("CLUSTER MYID").text());
    redis_cli(&format!(
        "--cluster reshard {} --cluster-from {from} --cluster-to {to} --cluster-slots 20 --cluster-yes",
        sim.addrs()[0]
    ));
    assert_healthy(&sim);
    assert_eq!(source.run("EXISTS {06S}lock"), format!("-MOVED 0 {}", sim.addrs()[1]));
    assert_eq!(target.run("HGET {06S}lock owner"), "\"1\"");
    assert!((900..=1000).contains(&target.query("TTL {06S}lease").integer()));
    assert_eq!(replica.run("DBSIZE"), "2");
}
