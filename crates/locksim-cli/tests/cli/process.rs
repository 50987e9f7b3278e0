//! Child processes of the binary under test.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc;

use locksim_test_support::PATIENCE;
use serde_json::Value;

/// The binary with these blank-separated arguments, and no settings from the environment.
pub fn locksim(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_locksim"));
    command.env_remove("LOCKSIM_PASSWORD").env_remove("LOCKSIM_CONTROL_PORT");
    command.args(arguments.split_whitespace());
    command
}

/// Standard output of a command that must succeed.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// Checks that a command exits with status 2 and one line, which contains `cause`.
#[track_caller]
pub fn assert_refused(command: &mut Command, cause: &str) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let message = String::from_utf8(stderr).unwrap();
    assert_eq!(
        (status.code(), stdout.len(), message.lines().count()),
        (Some(2), 0, 1),
        "{message}"
    );
    assert!(message.starts_with("locksim: ") && message.contains(cause), "{message}");
}

/// `locksim serve` on free ports. Killed on drop.
pub struct Server {
    pub process: Child,
    /// Its first line.
    pub ready: Value,
}

impl Server {
    pub fn start(flags: &str) -> Self {
        let mut command = locksim(&format!("serve --port 0 --json {flags}"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { process, ready: serde_json::from_str(&line).unwrap() }
    }

    pub fn control(&self) -> SocketAddr {
        self.ready["control"].as_str().unwrap().parse().unwrap()
    }

    pub fn addrs(&self) -> Vec<SocketAddr> {
        let nodes = self.ready["nodes"].as_array().unwrap().iter();
        nodes.map(|node| node["addr"].as_str().unwrap().parse().unwrap()).collect()
    }

    pub fn ctl(&self, arguments: &str) -> Command {
        locksim(&format!("ctl --port {} {arguments}", self.control().port()))
    }

    /// The lines of its log, with single blanks between words.
    pub fn log(&mut self) -> impl Iterator<Item = String> + use<> {
        let (sender, lines) = mpsc::channel();
        let log = BufReader::new(self.process.stderr.take().unwrap());
        std::thread::spawn(move || log.lines().try_for_each(|line| sender.send(line)));
        std::iter::from_fn(move || Some(squeezed(&lines.recv_timeout(PATIENCE).ok()?.unwrap())))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub fn squeezed(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}
