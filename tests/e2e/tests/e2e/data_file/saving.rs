use std::fs;

use locksim::Topology;
use locksim_e2e::{OK, Rig};
use locksim_test_support::wait_until;

use super::Place;

fn saved_keys(place: &Place) -> usize {
    place.copy().start(Topology::Standalone).status("n1").keys
}

#[test]
fn save_on_any_node_has_written_every_master_when_it_answers() {
    let place = Place::new();
    let rig = place.start(Topology::Cluster);
    rig.run("n1", "SET b 1");
    rig.run("n3", "SET a 1");
    assert_eq!(rig.run("n2", "SET c 1; SAVE"), OK);
    assert_eq!(saved_keys(&place), 3);
    rig.run("n1", "DEL b");
    assert_eq!(rig.run("n6", "SAVE"), OK);
    assert_eq!(saved_keys(&place), 2);
}

#[test]
fn the_end_of_a_background_save_shows_in_info_and_lastsave() {
    let place = Place::new();
    let rig = place.start(Topology::Standalone);
    rig.apply("ADVANCE 1h");
    assert_eq!(rig.run("n1", "SET k 1; BGSAVE"), "+Background saving started");
    wait_until("it ends", || rig.field("n1", "INFO persistence", "rdb_bgsave_in_progress") == "0");
    assert_eq!(rig.client("n1").query("LASTSAVE").integer(), rig.now() / 1000);
    assert_eq!(saved_keys(&place), 1);
}

#[test]
fn changes_are_saved_unasked_and_nothing_else_is() {
    let place = Place::new();
    let rig = place.start(Topology::Standalone);
    rig.run("n1", "SAVE; SET k 1");
    wait_until("the key is saved", || saved_keys(&place) == 1);
    rig.save().unwrap();
    fs::remove_file(place.file()).unwrap();
    rig.run("n1", "GET k");
    drop(rig);
    assert!(!place.file().exists());
}

#[test]
fn a_failed_save_is_reported_keeps_the_old_file_and_is_made_good_later() {
    let place = Place::new();
    let rig = place.start(Topology::Standalone);
    rig.run("n1", "SET old 1; SAVE");
    let obstacle = place.file().with_added_extension("tmp");
    fs::create_dir(&obstacle).unwrap();
    assert!(rig.run("n1", "SET new 1; SAVE").starts_with("-ERR cannot save to"));
    assert!(rig.save().is_err());
    assert_eq!(rig.field("n1", "INFO persistence", "rdb_last_bgsave_status"), "err");
    assert_eq!((rig.told("storage").len(), saved_keys(&place)), (1, 1));
    fs::remove_dir(obstacle).unwrap();
    drop(rig);
    assert_eq!(saved_keys(&place), 2);
}

#[test]
fn without_a_file_the_commands_answer_as_on_redis() {
    let rig = Rig::of(Topology::Standalone);
    rig.apply("ADVANCE 1h");
    let last_save = || rig.client("n1").query("LASTSAVE").integer();
    assert_eq!(last_save(), rig.started_at() / 1000);
    assert_eq!((rig.run("n1", "SAVE"), last_save()), (OK.to_owned(), rig.now() / 1000));
    assert_eq!(rig.run("n1", "BGSAVE schedule x"), "-ERR syntax error");
    assert_eq!(rig.run("n1", "MULTI; SAVE"), "-ERR Command not allowed inside a transaction");
}
