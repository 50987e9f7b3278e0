#![cfg(unix)]

use std::process::Command;

use locksim_test_support::{Client, wait_until};
use tempfile::TempDir;

use crate::process::{Server, assert_refused, locksim, output_of};

fn flags(directory: &TempDir) -> String {
    format!("--topology standalone --data {}", directory.path().join("data").display())
}

fn connect(server: &Server) -> Client {
    Client::connect(server.addrs()[0])
}

fn signal(server: &mut Server, name: &str) -> Option<i32> {
    output_of(Command::new("sh").args(["-c", &format!("kill {name} {}", server.process.id())]));
    server.process.wait().unwrap().code()
}

#[test]
fn a_signal_to_end_saves_first() {
    let directory = TempDir::new().unwrap();
    for (name, count) in [("-INT", 1), ("-TERM", 2), ("-INT", 3)] {
        let mut server = Server::start(&format!("--dashboard 0 {}", flags(&directory)));
        assert_eq!(connect(&server).query("INCR runs").integer(), count);
        assert_eq!(signal(&mut server, name), Some(0));
    }
}

#[test]
fn a_last_save_that_fails_shows_in_the_exit_status() {
    let directory = TempDir::new().unwrap();
    std::fs::create_dir(directory.path().join("data.tmp")).unwrap();
    let mut server = Server::start(&flags(&directory));
    assert_eq!(signal(&mut server, "-TERM"), Some(2));
    assert!(server.log().any(|line| line.starts_with("locksim: cannot save to")));
}

#[test]
fn a_second_process_is_refused() {
    let directory = TempDir::new().unwrap();
    let _first = Server::start(&flags(&directory));
    let mut second = locksim(&format!("serve --port 0 {}", flags(&directory)));
    assert_refused(&mut second, "another locksim is using it");
}

#[test]
fn a_kill_during_a_save_loses_nothing_already_saved() {
    let directory = TempDir::new().unwrap();
    let draft = directory.path().join("data.tmp");
    let mut saved = 0;
    // A draft that outlives its writer shows that the kill came in the middle.
    wait_until("a kill interrupts a save", || {
        let server = Server::start(&flags(&directory));
        let mut client = connect(&server);
        client.query("SETRANGE ballast 100000 x");
        saved = client.query("INCR saves").integer();
        assert_eq!(client.run("SAVE"), "+OK");
        client.send_raw(&b"SAVE\r\n".repeat(10_000));
        wait_until("a save begins", || draft.exists());
        drop(server);
        draft.exists()
    });
    let server = Server::start(&flags(&directory));
    assert_eq!(connect(&server).query("INCRBY saves 0").integer(), saved);
    assert_eq!(connect(&server).run("SAVE"), "+OK");
}
