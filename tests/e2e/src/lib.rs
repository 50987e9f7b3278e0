//! What the end-to-end tests share: a [`Sim`] on a manual clock, addressed by node names.
//!
//! The tests use the keys `b` (slot 3300, on `n1`), `c` (7365, `n2`) and `a` (15495, `n3`).

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::ops::Deref;
use std::time::Duration;

use locksim::{Builder, ClockMode, NodeStatus, Role, Sim, Since, Topology};
use locksim_test_support::{Client, PATIENCE};

pub const OK: &str = "+OK";
pub const CLUSTER_DOWN: &str = "-CLUSTERDOWN The cluster is down";
pub const TRY_AGAIN: &str = "-TRYAGAIN Multiple keys request during rehashing of slot";
/// Long enough for detection and an election at the default node timeout.
pub const AWAIT_ELECTION: &str = "ADVANCE 17s";

pub struct Rig(Sim);

impl Deref for Rig {
    type Target = Sim;

    fn deref(&self) -> &Sim {
        &self.0
    }
}

impl Rig {
    pub fn cluster() -> Self {
        Self::of(Topology::Cluster)
    }

    pub fn of(topology: Topology) -> Self {
        Self::with(Sim::builder().topology(topology))
    }

    pub fn with(builder: Builder) -> Self {
        Self(builder.clock(ClockMode::Manual).start().expect("the simulation starts"))
    }

    /// Performs actions, separated by semicolons, that must be accepted.
    #[track_caller]
    pub fn apply(&self, actions: &str) {
        for action in actions.split(';') {
            if let Err(error) = self.act(action) {
                panic!("{action} was refused: {error}");
            }
        }
    }

    /// Why an action is refused, having checked that it left no trace.
    #[track_caller]
    pub fn refusal(&self, action: &str) -> String {
        let state = || (self.now(), self.nodes(), self.history(Since::START));
        let before = state();
        let Err(error) = self.act(action) else { panic!("{action} was accepted") };
        assert_eq!(state(), before, "{action} changed something");
        error.to_string()
    }

    #[track_caller]
    pub fn status(&self, node: &str) -> NodeStatus {
        self.nodes().into_iter().find(|status| status.name == node).expect("the node exists")
    }

    #[track_caller]
    pub fn addr(&self, node: &str) -> SocketAddr {
        self.status(node).addr.parse().expect("a node announces its socket address")
    }

    #[track_caller]
    pub fn client(&self, node: &str) -> Client {
        Client::connect(self.addr(node))
    }

    /// A connection that actions can select as `name:<name>`.
    #[track_caller]
    pub fn named_client(&self, node: &str, name: &str) -> Client {
        let mut client = self.client(node);
        assert_eq!(client.run(&format!("CLIENT SETNAME {name}")), OK);
        client
    }

    /// Runs commands, separated by semicolons, on a new connection. Returns the last reply, with
    /// node names for addresses.
    #[track_caller]
    pub fn run(&self, node: &str, commands: &str) -> String {
        let mut client = self.client(node);
        let replies: Vec<String> = commands.split(';').map(|line| client.run(line)).collect();
        with_names(&replies[replies.len() - 1], &self.addrs())
    }

    /// `CONFIG SET` on every node.
    #[track_caller]
    pub fn configure(&self, setting: &str) {
        for node in self.nodes() {
            assert_eq!(self.run(&node.name, &format!("CONFIG SET {setting}")), OK);
        }
    }

    /// One field of a node's reply to `INFO` or `CLUSTER INFO`.
    #[track_caller]
    pub fn field(&self, node: &str, command: &str, name: &str) -> String {
        self.client(node).query(command).field(name).expect("the field is reported").to_owned()
    }

    /// The flags and the link state that `observer` gives `subject` in `CLUSTER NODES`.
    #[track_caller]
    pub fn opinion(&self, observer: &str, subject: &str) -> String {
        let listing = self.client(observer).query("CLUSTER NODES").text();
        let fields = listed_node(&listing, self.addr(subject));
        format!("{} {}", fields[2], fields[7])
    }

    /// The nodes that take themselves for masters, dead ones included.
    pub fn masters(&self) -> Vec<String> {
        let masters = self.nodes().into_iter().filter(|node| node.role == Role::Master);
        masters.map(|node| node.name).collect()
    }

    /// The history's sentences of one kind.
    pub fn told(&self, kind: &str) -> Vec<String> {
        let entries = self.history(Since::START).into_iter();
        entries.filter(|entry| entry.kind == kind).map(|entry| entry.text).collect()
    }

    /// Checks that the connection is open and that nothing has been sent on it.
    #[track_caller]
    pub fn assert_silent(&self, client: &mut Client) {
        // An action returns only after earlier requests have been served.
        self.now();
        client.set_timeout(Duration::from_millis(10));
        assert_eq!(client.try_read().map_err(|error| error.kind()), Err(ErrorKind::TimedOut));
        client.set_timeout(PATIENCE);
    }
}

/// Writes `n1`, `n2`, … for these addresses.
pub fn with_names(text: &str, addrs: &[SocketAddr]) -> String {
    let rename = |text: String, (addr, number): (&SocketAddr, u32)| {
        text.replace(&addr.to_string(), &format!("n{number}"))
    };
    addrs.iter().zip(1..).fold(text.to_owned(), rename)
}

/// The fields of one node's line in `CLUSTER NODES`.
#[track_caller]
pub fn listed_node(listing: &str, addr: SocketAddr) -> Vec<&str> {
    let line = listing.lines().find(|line| line.contains(&format!(" {addr}@")));
    line.expect("the node is listed").split(' ').collect()
}

/// Whether nothing listens at this address.
pub fn refuses(addr: SocketAddr) -> bool {
    Client::try_connect(addr).is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused)
}

/// The manual's Rust examples run as this crate's doctests.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
