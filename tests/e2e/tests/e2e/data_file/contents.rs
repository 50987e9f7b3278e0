use locksim::{Sim, Topology};
use locksim_e2e::Rig;
use locksim_test_support::{Client, wait_until};

use super::Place;

const COMMANDS: &str = include_str!("../../../../../fixtures/data/sample.txt");
/// What `serve --topology standalone --clock manual` saved after those commands.
const VERSION_1: &[u8] = include_bytes!("../../../../../fixtures/data/version-1.locksim");
const QUESTIONS: &str = "DBSIZE; GET string; PTTL string; PTTL timed; HGETALL hash; \
    HPTTL hash FIELDS 2 one two; LRANGE list 0 -1; SMEMBERS numbers; SMEMBERS set; \
    ZRANGE zset 0 -1 WITHSCORES; PFCOUNT visitors; XINFO STREAM stream; XRANGE stream - +; \
    XPENDING stream workers - + 9; XINFO GROUPS stream; XINFO CONSUMERS stream workers; \
    FCALL_RO hello 0; SELECT 15; GET elsewhere";

fn fill(rig: &Rig) {
    let mut client = rig.client("n1");
    COMMANDS.lines().for_each(|line| assert!(!client.query(line).is_error(), "{line}"));
}

fn answers(rig: &Rig, node: &str) -> Vec<String> {
    let mut client = rig.client(node);
    let answers: Vec<String> = QUESTIONS.split(';').map(|line| client.run(line)).collect();
    assert!(!answers.iter().any(|answer| answer.starts_with("-ERR")), "{answers:?}");
    answers
}

#[test]
fn every_type_and_time_comes_back_on_master_and_replica_after_an_advance_and_a_skew() {
    let place = Place::new();
    let first = place.start(Topology::Standalone);
    first.apply("ADVANCE 400d; SKEW n1 +1h");
    fill(&first);
    first.apply("ADVANCE 30m");
    let before = answers(&first, "n1");
    drop(first);

    let second = Rig::with(place.builder(Topology::Standalone).replicas(1));
    assert_eq!([answers(&second, "n1"), answers(&second, "n2")], [before.clone(), before]);
    second.apply("ADVANCE 90m");
    assert_eq!(second.run("n2", "EXISTS timed"), "0");
    assert_eq!(second.run("n2", "HLEN hash"), "2");
}

#[test]
fn the_sample_of_version_1_still_loads() {
    let (place, fresh) = (Place::new(), Rig::of(Topology::Standalone));
    std::fs::write(place.file(), VERSION_1).unwrap();
    fill(&fresh);
    assert_eq!(answers(&place.start(Topology::Standalone), "n1"), answers(&fresh, "n1"));
}

#[test]
fn under_a_real_clock_keys_age_between_runs_and_advances_count() {
    let place = Place::new();
    let start = || place.builder(Topology::Standalone).start().unwrap();
    let ask = |sim: &Sim, line: &str| Client::connect(sim.addrs()[0]).query(line);
    let first = start();
    ask(&first, "SET long 1 EX 7200");
    first.act("ADVANCE 1h").unwrap();
    ask(&first, "SET short 1 PX 50");
    let (deadline, watch) = (ask(&first, "PEXPIRETIME long").integer(), Sim::start().unwrap());
    drop(first);
    wait_until("the short key is due", || watch.now() - watch.started_at() > 60);

    let second = start();
    assert_eq!(ask(&second, "PEXPIRETIME long").integer(), deadline - 3_600_000);
    assert_eq!(ask(&second, "DBSIZE").integer(), 1);
}

#[test]
fn what_the_true_masters_hold_is_saved_through_failovers_and_a_migration() {
    let place = Place::new();
    let first = place.start(Topology::Cluster);
    first.run("n2", "SET c moved; SET {c}2 stayed");
    first.apply("MIGRATE 7365 n3 begin");
    let port = first.addr("n3").port();
    assert_eq!(first.run("n2", &format!("MIGRATE 127.0.0.1 {port} c 0 1000")), "+OK");
    first.apply("PARTITION n1");
    first.run("n1", "SET b lost; SET {b}2 lost");
    first.apply("ADVANCE 17s");
    first.run("n4", "SET b kept");
    first.apply("KILL n4");
    drop(first);

    let second = place.start(Topology::Cluster);
    assert_eq!(second.client("n1").query("GET b").text(), "kept");
    assert_eq!(second.nodes().iter().map(|node| node.keys).collect::<Vec<_>>(), [1, 2, 0, 1, 2, 0]);
}

#[test]
fn keys_and_libraries_follow_a_change_of_topology_or_masters() {
    let place = Place::new();
    let first = place.start(Topology::Standalone);
    fill(&first);
    first.run("n1", "SELECT 15; FLUSHDB");
    let before = answers(&first, "n1");
    drop(first);
    for masters in [3, 7, 2] {
        let cluster = Rig::with(place.builder(Topology::Cluster).masters(masters));
        let answering = |line: &str| {
            let is_answered = |node: &&String| !cluster.run(node, line).starts_with('-');
            cluster.masters().iter().filter(is_answered).count()
        };
        assert_eq!([answering("FCALL_RO hello 0"), answering("XINFO STREAM stream")], [masters, 1]);
        cluster.run("n1", "SAVE");
    }
    assert_eq!(answers(&place.start(Topology::Sentinel), "n3"), before);
}

#[test]
fn redlock_masters_keep_their_own_keys() {
    let place = Place::new();
    place.start(Topology::Redlock).run("n4", "SET k v");
    let nodes = place.start(Topology::Redlock).nodes();
    assert_eq!(nodes.iter().map(|node| node.keys).collect::<Vec<_>>(), [0, 0, 0, 1, 0]);
}

#[test]
fn loaded_data_is_copied_to_a_wiped_replica_and_dropped_by_a_reset() {
    let place = Place::new();
    place.start(Topology::Cluster).run("n1", "SET b 1");
    let second = place.start(Topology::Cluster);
    second.apply("RESTART n4 EMPTY");
    assert_eq!(second.status("n4").keys, 1);
    second.apply("RESET");
    drop(second);
    assert_eq!(place.start(Topology::Cluster).status("n1").keys, 0);
}
