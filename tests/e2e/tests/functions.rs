//! What becomes of libraries and scripts when a node restarts or is copied.

use locksim::{ClockMode, Sim, Topology};
use locksim_test_support::Client;

const LIBRARY: &str = "#!lua name=counter
local calls = 0
local function count() calls = calls + 1 return calls end
redis.register_function{function_name = 'count', callback = count, flags = {'no-writes'}}";
const NOT_FOUND: &str = "-ERR Function not found";

fn start(replicas: usize) -> Sim {
    let builder = Sim::builder().topology(Topology::Standalone).clock(ClockMode::Manual);
    builder.replicas(replicas).start().unwrap()
}

fn run(sim: &Sim, node: usize, command: &str) -> String {
    Client::connect(sim.addrs()[node]).run(command)
}

fn load(sim: &Sim) {
    let reply = Client::connect(sim.addrs()[0]).call(&["FUNCTION", "LOAD", LIBRARY]);
    assert_eq!(reply.to_string(), r#""counter""#);
}

fn act(sim: &Sim, actions: &[&str]) {
    actions.iter().for_each(|action| drop(sim.act(action).unwrap()));
}

#[test]
fn a_restart_keeps_libraries_but_not_their_variables_or_scripts() {
    let sim = start(0);
    load(&sim);
    let sha = run(&sim, 0, "SCRIPT LOAD 'return 1'");
    assert_eq!([(); 2].map(|()| run(&sim, 0, "FCALL count 0")), ["1", "2"]);
    act(&sim, &["KILL n1", "RESTART n1"]);
    assert!(run(&sim, 0, "INFO memory").contains("number_of_functions:1"));
    assert_eq!(run(&sim, 0, "FCALL count 0"), "1");
    assert_eq!(run(&sim, 0, &format!("SCRIPT EXISTS {sha}")), "[0]");
}

#[test]
fn an_empty_restart_and_a_reset_drop_libraries() {
    let sim = start(0);
    for actions in [&["KILL n1", "RESTART n1 EMPTY"][..], &["RESET"]] {
        load(&sim);
        act(&sim, actions);
        assert_eq!(run(&sim, 0, "FCALL count 0"), NOT_FOUND);
    }
}

#[test]
fn a_full_copy_carries_libraries() {
    let sim = start(1);
    load(&sim);
    act(&sim, &["KILL n2", "RESTART n2 EMPTY"]);
    assert_eq!(run(&sim, 1, "FCALL count 0"), "1");
}

#[test]
fn a_library_that_had_not_replicated_is_lost_in_a_failover() {
    let sim = start(1);
    act(&sim, &["UNLINK n2"]);
    load(&sim);
    act(&sim, &["FAILOVER n1 FORCE", "HEAL"]);
    assert_eq!([0, 1].map(|node| run(&sim, node, "FCALL count 0")), [NOT_FOUND; 2]);
}
