//! `locksim serve`.

use std::net::{Ipv4Addr, TcpListener};

use locksim_test_support::{Client, wait_until};

use crate::process::{Server, assert_refused, locksim, output_of};

#[test]
fn the_json_line_comes_once_every_port_accepts() {
    for (topology, roles) in [
        ("cluster", "master master master replica replica replica"),
        ("standalone", "master"),
        ("sentinel", "master replica replica sentinel sentinel sentinel"),
        ("redlock", "master master master master master"),
    ] {
        let server = Server::start(&format!("--topology {topology} --seed 7"));

        for addr in server.addrs().into_iter().chain([server.control()]) {
            assert_eq!(Client::connect(addr).run("PING"), "+PONG");
        }
        let (ready, nodes) = (&server.ready, server.ready["nodes"].as_array().unwrap());
        assert_eq!((&ready["topology"], &ready["seed"]), (&topology.into(), &7.into()));
        assert_eq!(nodes[0]["name"], "n1");
        assert!(nodes.iter().map(|node| &node["role"]).eq(roles.split(' ')), "{ready}");
    }
}

#[test]
fn the_log_tells_a_failover_in_virtual_time() {
    let mut server = Server::start("--clock manual --node-timeout 2s");
    for action in ["kill n1", "advance 1m", "restart n1"] {
        output_of(&mut server.ctl(action));
    }

    let expected = [
        "0s action KILL n1",
        "0s process n1 died",
        "2s health n1 timed out (fail?) for n2, n3, n4, n5, n6",
        "2.5s health n1 is declared failed by n2, n3, n4, n5, n6",
        "2.5s serving the cluster is down (CLUSTERDOWN) on n2, n3, n4, n5, n6",
        "2.5s stands n4 will ask for votes to replace n1",
        "promoted n4 replaced n1 as master (elected, epoch 4)",
        "serving the cluster is up again on n2, n3, n4, n5, n6",
        "1m process n1 restarted",
        "1m follows n1 stepped down and follows n4",
    ];
    let mut lines = server.log();
    for text in expected {
        assert!(lines.any(|line| line.contains(text)), "no '{text}' in its place");
    }
}

#[test]
fn a_users_text_cannot_forge_a_log_line() {
    let mut server = Server::start("--clock manual");
    let reply = Client::connect(server.control()).run(r#"SIM KILL "master:{b}\n\x1b[2J""#);

    assert_eq!(reply, "+OK");
    let lines: Vec<String> = server.log().take(2).collect();
    assert_eq!(lines, [r#"0s action KILL "master:{b}\n\x1b[2J""#, "0s process n1 died"]);
}

#[test]
fn a_log_that_nobody_reads_does_not_stop_the_server() {
    let server = Server::start("--clock manual");
    let mut control = Client::connect(server.control());
    for _ in 0..100 {
        control.send_raw(&b"SIM ADVANCE 1ms\r\n".repeat(100));
        (0..100).for_each(|_| assert_eq!(control.read().to_string(), "+OK"));
    }
}

#[test]
fn it_can_end_with_its_parent() {
    let mut server = Server::start("--exit-with-stdin");
    drop(server.process.stdin.take());
    wait_until("it ends well", || server.process.try_wait().unwrap().is_some_and(|s| s.success()));
}

#[test]
fn a_busy_port_is_named() {
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let busy = taken.local_addr().unwrap();
    for (flags, name) in [("--control-port 0 --port", "n1"), ("--port 0 --control-port", "control")]
    {
        let mut command = locksim(&format!("serve {flags} {}", busy.port()));
        assert_refused(&mut command, &format!("cannot listen on {busy} for {name}"));
    }
}

#[test]
fn a_bad_flag_is_named() {
    for (flags, cause) in [
        ("--topolgy cluster", "a similar argument exists: '--topology'"),
        ("--topology ring", "cluster, standalone, sentinel, redlock"),
        ("--clock frozen", "invalid value 'frozen' for '--clock"),
        ("--control-port 70000", "invalid value '70000' for '--control-port"),
        ("--node-timeout 15", "the duration '15' has no unit"),
        ("--node-timeout 0s", "the node timeout must be at least 1ms"),
        ("--masters 0", "masters must be at least 1"),
        ("--masters 40 --replicas 2", "make 120 nodes; the limit is 100"),
        ("--topology standalone --masters 2", "the standalone topology has one master"),
        ("--announce a,b", "neither a host name nor an IP address"),
        ("--bind nowhere", "invalid value 'nowhere' for '--bind"),
    ] {
        assert_refused(&mut locksim(&format!("serve --port 0 {flags}")), cause);
    }
}
