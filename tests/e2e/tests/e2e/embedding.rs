//! `Sim` inside a test's process.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc;
use std::time::Duration;

use locksim::{Role, Sim, Topology};
use locksim_e2e::OK;
use locksim_test_support::Client;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

#[test]
fn one_call_starts_three_masters_and_their_replicas() {
    let sim = Sim::start().unwrap();
    let layout: Vec<_> = sim.nodes().into_iter().map(|n| (n.role, n.master, n.slots)).collect();

    let master = |slots| (Role::Master, None, vec![slots]);
    let replica = |of: &str| (Role::Replica, Some(of.to_owned()), vec![]);
    assert_eq!(layout[..3], [[0, 5460], [5461, 10922], [10923, 16383]].map(master));
    assert_eq!(layout[3..], ["n1", "n2", "n3"].map(replica));
    for addr in sim.addrs() {
        assert!(addr.ip().is_loopback());
        assert_eq!(Client::connect(addr).run("PING"), "+PONG");
    }
}

#[tokio::test]
async fn it_starts_acts_and_ends_inside_a_one_threaded_runtime() {
    let sim = Sim::start().unwrap();
    let mut stream = tokio::net::TcpStream::connect(sim.addrs()[0]).await.unwrap();
    let mut reply = [0; 5];

    stream.write_all(b"SET b mine EX 30\r\n").await.unwrap();
    stream.read_exact(&mut reply).await.unwrap();
    assert_eq!(&reply, b"+OK\r\n");
    sim.advance(Duration::from_secs(30));
    stream.write_all(b"GET b\r\n").await.unwrap();
    stream.read_exact(&mut reply).await.unwrap();
    assert_eq!(&reply, b"$-1\r\n");

    drop(sim);
    assert_eq!(stream.read(&mut reply).await.unwrap(), 0);
}

#[test]
fn many_run_at_once_and_share_nothing() {
    let sims: Vec<Sim> = std::thread::scope(|scope| {
        let starts: Vec<_> = (0..16).map(|_| scope.spawn(|| Sim::start().unwrap())).collect();
        starts.into_iter().map(|start| start.join().unwrap()).collect()
    });

    assert_eq!(sims.iter().flat_map(Sim::addrs).collect::<BTreeSet<_>>().len(), 16 * 6);
    for sim in &sims {
        assert_eq!(Client::connect(sim.addrs()[0]).run("SET b mine NX"), OK);
    }
}

#[test]
fn threads_share_one() {
    let sim = locksim_e2e::Rig::cluster();
    let start = sim.now();
    std::thread::scope(|scope| {
        (0..8).for_each(|_| _ = scope.spawn(|| sim.advance(Duration::from_secs(1))));
    });
    assert_eq!(sim.now() - start, 8000);
}

#[test]
fn dropping_it_ends_connections_ports_and_thread() {
    let (sender, log) = mpsc::channel();
    // No other test uses this address, so none can take over a port that was freed.
    let lonely = if cfg!(target_os = "linux") { [127, 0, 0, 2] } else { [127, 0, 0, 1] };
    let builder = Sim::builder().bind(lonely.into()).log(move |entry| _ = sender.send(entry));
    let sim = builder.start().unwrap();
    let addrs = [sim.addrs(), vec![sim.control_addr()]].concat();
    let mut blocked = Client::connect(addrs[0]);
    blocked.send_line("BLPOP b 0");
    sim.kill("n2").unwrap();

    drop(sim);

    assert!(blocked.is_closed());
    assert_eq!(log.try_iter().filter(|entry| entry.text == "n2 died").count(), 1);
    assert_eq!(log.try_recv(), Err(mpsc::TryRecvError::Disconnected));
    for addr in addrs {
        TcpListener::bind(addr).expect("the port is free again");
    }
}

#[test]
fn a_seed_fixes_the_node_ids() {
    let ids = |seed| -> Vec<String> {
        Sim::builder().seed(seed).start().unwrap().nodes().into_iter().map(|n| n.id).collect()
    };
    assert_eq!(ids(7), ids(7));
    assert_ne!(ids(7), ids(8));
}

#[test]
fn redirections_name_the_announced_host() {
    let sim = Sim::builder().announce("redis.test").start().unwrap();
    let moved = format!("-MOVED 3300 redis.test:{}", sim.addrs()[0].port());
    assert_eq!(Client::connect(sim.addrs()[1]).run("GET b"), moved);
}

#[test]
fn bad_settings_are_refused_with_their_cause() {
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let busy = taken.local_addr().unwrap();
    let new = Sim::builder;
    for (builder, cause) in [
        (new().port(busy.port()), format!("cannot listen on {busy} for n1").as_str()),
        (new().control_port(busy.port()), format!("cannot listen on {busy} for control").as_str()),
        (new().masters(0), "masters must be at least 1"),
        (new().masters(51), "make 102 nodes; the limit is 100"),
        (new().replicas(usize::MAX), "the limit is 100"),
        (new().topology(Topology::Sentinel).masters(2), "the sentinel topology has one master"),
        (new().node_timeout(Duration::ZERO), "the node timeout must be at least 1ms"),
    ] {
        let error = builder.start().err().expect(cause).to_string();
        assert!(error.contains(cause), "{error}");
    }
}
