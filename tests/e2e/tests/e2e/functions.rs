//! What becomes of libraries of functions when a node restarts or is copied.

use locksim_e2e::Rig;

const LIBRARY: &str = "#!lua name=counter
local calls = 0
local function count() calls = calls + 1 return calls end
redis.register_function{function_name = 'count', callback = count, flags = {'no-writes'}}";
const COUNT: &str = "FCALL count 0";
const NOT_FOUND: &str = "-ERR Function not found";

fn load(rig: &Rig) {
    let reply = rig.client("n1").call(&["FUNCTION", "LOAD", LIBRARY]);
    assert_eq!(reply.to_string(), r#""counter""#);
}

#[test]
fn a_restart_keeps_libraries_but_not_their_variables() {
    let rig = Rig::cluster();
    load(&rig);
    assert_eq!([COUNT; 2].map(|call| rig.run("n1", call)), ["1", "2"]);
    rig.apply("KILL n1; RESTART n1");
    assert_eq!(rig.field("n1", "INFO memory", "number_of_functions"), "1");
    assert_eq!(rig.run("n1", COUNT), "1");
}

#[test]
fn an_empty_restart_and_a_reset_drop_libraries() {
    let rig = Rig::cluster();
    for actions in ["KILL n1; RESTART n1 EMPTY", "RESET"] {
        load(&rig);
        rig.apply(actions);
        assert_eq!(rig.run("n1", COUNT), NOT_FOUND);
    }
}

#[test]
fn a_full_copy_carries_libraries() {
    let rig = Rig::cluster();
    load(&rig);
    rig.apply("KILL n4; RESTART n4 EMPTY");
    assert_eq!(rig.run("n4", COUNT), "1");
}

#[test]
fn a_library_that_had_not_replicated_is_lost_in_a_failover() {
    let rig = Rig::cluster();
    rig.apply("UNLINK n4");
    load(&rig);
    rig.apply("FAILOVER n1 FORCE; HEAL");
    assert_eq!(["n1", "n4"].map(|node| rig.run(node, COUNT)), [NOT_FOUND; 2]);
}
