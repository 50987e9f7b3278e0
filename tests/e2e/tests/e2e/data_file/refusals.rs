use std::fs;

use locksim::{Builder, Sim, Topology};

use super::Place;

#[track_caller]
fn assert_refused(place: &Place, builder: Builder, cause: &str) {
    let before = fs::read(place.file()).ok();
    let message = builder.start().err().expect("it is refused").to_string();
    assert!(
        message.starts_with("cannot use the data file") && message.contains(cause),
        "{message}"
    );
    assert_eq!(fs::read(place.file()).ok(), before);
}

#[test]
fn a_file_that_is_cut_short_or_changed_in_any_byte_is_refused() {
    let place = Place::new();
    place.start(Topology::Cluster).run("n1", "SET b value");
    let whole = fs::read(place.file()).unwrap();
    let refuse = |bytes: &[u8], cause: &str| {
        fs::write(place.file(), bytes).unwrap();
        assert_refused(&place, place.builder(Topology::Cluster), cause);
    };
    for index in 0..whole.len() {
        let mut changed = whole.clone();
        changed[index] ^= 0x10;
        let causes = match index {
            ..8 => ["not a locksim data file"; 2],
            8..10 => ["damaged", "format version"],
            _ => ["damaged"; 2],
        };
        refuse(&whole[..index], causes[0]);
        refuse(&changed, causes[1]);
    }
    refuse(b"LOCKSIM\n\x02\x00", "format version 2, and this locksim reads version 1");
}

#[test]
fn data_that_does_not_fit_the_topology_is_refused() {
    let place = Place::new();
    place.start(Topology::Standalone).run("n1", "SELECT 3; SET k v");
    assert_refused(&place, place.builder(Topology::Cluster), "keys in database 3");
    assert_refused(&place, place.builder(Topology::Redlock), "1 independent master(s), not 5");

    let place = Place::new();
    drop(place.start(Topology::Redlock));
    assert_refused(
        &place,
        place.builder(Topology::Redlock).masters(3),
        "5 independent master(s), not 3",
    );
    assert_refused(&place, place.builder(Topology::Cluster), "5 independent master(s), not 1");
}

#[test]
fn a_path_that_cannot_be_a_file_is_refused_at_the_start() {
    let place = Place::new();
    assert_refused(&place, Sim::builder().data(place.0.path()), "not a regular file");
    assert_refused(&place, Sim::builder().data(place.file().join("below")), "os error");
}

#[cfg(unix)]
#[test]
fn two_servers_cannot_share_a_file_even_through_a_link() {
    let (place, link) = (Place::new(), Place::new());
    std::os::unix::fs::symlink(place.file(), link.file()).unwrap();
    let first = link.start(Topology::Cluster);
    first.run("n1", "SET b 1; SAVE");
    for place in [&place, &link] {
        assert_refused(place, place.builder(Topology::Cluster), "another locksim is using it");
    }
    drop(first);
    assert_eq!(place.start(Topology::Cluster).status("n1").keys, 1);
}
