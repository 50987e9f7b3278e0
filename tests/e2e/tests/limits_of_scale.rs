//! Thousands of connections and simulations. They count what the process holds, so they have one of
//! their own and take turns.
#![cfg(target_os = "linux")]

use std::fs;
use std::sync::{Mutex, MutexGuard, PoisonError};

use locksim::Sim;
use locksim_e2e::{OK, Rig};
use locksim_test_support::{Client, wait_until};

const DESCRIPTORS_NEEDED: u64 = 10_100;

fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let granted = rlimit::increase_nofile_limit(DESCRIPTORS_NEEDED).unwrap();
    assert!(granted >= DESCRIPTORS_NEEDED, "raise `ulimit -Hn` to {DESCRIPTORS_NEEDED}");
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn descriptors() -> usize {
    fs::read_dir("/proc/self/fd").unwrap().count()
}

/// The test harness starts and ends threads of its own meanwhile.
fn sim_threads() -> usize {
    let name = |task: fs::DirEntry| fs::read_to_string(task.path().join("comm")).ok();
    let names = fs::read_dir("/proc/self/task").unwrap().flatten().filter_map(name);
    names.filter(|name| name.starts_with("locksim")).count()
}

fn resident_kilobytes() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmRSS:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

/// Either count may include a descriptor that another thread has open for a moment.
#[track_caller]
fn assert_all_returned(descriptors_before: usize) {
    wait_until("every descriptor is closed", || descriptors() <= descriptors_before);
    wait_until("every thread has ended", || sim_threads() == 0);
}

fn take_lock(sim: &Sim) -> Client {
    let mut client = Client::connect(sim.addrs()[0]);
    assert_eq!(client.run("SET b owner NX PX 600000"), OK);
    client
}

#[test]
fn a_node_holds_five_thousand_connections() {
    let (_turn, before) = (take_turn(), descriptors());
    let rig = Rig::cluster();
    let (addr, idle) = (rig.addr("n1"), descriptors());
    let join = |_| {
        let mut client = Client::connect(addr);
        client.run("SUBSCRIBE news");
        client
    };
    let mut clients: Vec<Client> = (0..5000).map(join).collect();
    assert_eq!(rig.run("n1", "PUBLISH news hello"), "5000");
    for client in &mut clients {
        assert_eq!(client.read().to_string(), r#"["message", "news", "hello"]"#);
    }
    drop(clients);
    wait_until("the node has closed its ends", || descriptors() <= idle);
    drop(rig);
    assert_all_returned(before);
}

#[test]
fn two_hundred_sims_run_at_once() {
    let (_turn, before) = (take_turn(), descriptors());
    let sims: Vec<Sim> = (0..200).map(|_| Sim::start().unwrap()).collect();
    let clients: Vec<Client> = sims.iter().map(take_lock).collect();
    assert_eq!(sim_threads(), 200);
    assert!(sims.iter().all(|sim| sim.locks().len() == 1));
    drop((sims, clients));
    assert_all_returned(before);
}

#[test]
#[ignore = "slow"]
fn ten_thousand_sims_in_turn_leave_nothing_behind() {
    let (_turn, before) = (take_turn(), descriptors());
    let run = |count: u32| {
        for turn in 0..count {
            let sim = Sim::start().unwrap();
            // Each closed connection keeps a port for a minute, and there are only so many.
            if turn % 10 == 0 {
                assert_eq!(take_lock(&sim).run("EVAL 'return 1' 0"), "1");
            }
        }
        resident_kilobytes()
    };
    let (warm, last) = (run(1000), run(9000));
    assert!(last < warm + 1024, "memory grew from {warm} kB to {last} kB");
    assert_all_returned(before);
}
