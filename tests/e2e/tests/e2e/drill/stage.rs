//! The two clusters that a drill runs on, and what it writes down.

use std::net::SocketAddr;
use std::time::Duration;

use locksim::Sim;
use locksim_e2e::{OK, Rig, listed_node, with_names};
use locksim_test_support::{Client, Frame, RedisCluster, wait_until};

const NODE_TIMEOUT: Duration = Duration::from_secs(2);

/// What only an operator can do. Nodes count from 1.
pub trait Stage {
    fn addrs(&self) -> Vec<SocketAddr>;
    fn kill(&mut self, node: usize);
    fn restart(&mut self, node: usize);
    fn hang(&mut self, node: usize);
    fn resume(&mut self, node: usize);
    /// Makes the others fall silent for this node.
    fn isolate(&mut self, node: usize);
    /// Called between two looks at the cluster.
    fn let_time_pass(&mut self);
}

impl Stage for RedisCluster {
    fn addrs(&self) -> Vec<SocketAddr> {
        self.addrs()
    }

    fn kill(&mut self, node: usize) {
        self.nodes_mut()[node - 1].kill();
    }

    fn restart(&mut self, node: usize) {
        self.nodes_mut()[node - 1].restart();
    }

    fn hang(&mut self, node: usize) {
        self.nodes()[node - 1].signal("STOP");
    }

    fn resume(&mut self, node: usize) {
        self.nodes()[node - 1].signal("CONT");
    }

    fn isolate(&mut self, node: usize) {
        (1..=self.nodes().len()).filter(|&other| other != node).for_each(|other| self.hang(other));
    }

    fn let_time_pass(&mut self) {}
}

impl Stage for Rig {
    fn addrs(&self) -> Vec<SocketAddr> {
        Sim::addrs(self)
    }

    fn kill(&mut self, node: usize) {
        self.apply(&format!("KILL n{node}"));
    }

    fn restart(&mut self, node: usize) {
        self.apply(&format!("RESTART n{node} EMPTY"));
    }

    fn hang(&mut self, node: usize) {
        self.apply(&format!("HANG n{node}"));
    }

    fn resume(&mut self, _: usize) {
        self.apply("HEAL");
    }

    fn isolate(&mut self, node: usize) {
        self.apply(&format!("PARTITION n{node}"));
    }

    fn let_time_pass(&mut self) {
        self.apply("ADVANCE 50ms");
    }
}

pub struct Drill {
    pub stage: Box<dyn Stage>,
    /// Everything that clients saw, with node names for addresses.
    pub seen: Vec<String>,
}

impl Drill {
    pub fn on_redis() -> Self {
        Self { stage: Box::new(RedisCluster::start_with(NODE_TIMEOUT, &[])), seen: Vec::new() }
    }

    pub fn on_locksim() -> Self {
        let rig = Rig::with(Sim::builder().node_timeout(NODE_TIMEOUT));
        Self { stage: Box::new(rig), seen: Vec::new() }
    }

    pub fn addr(&self, node: usize) -> SocketAddr {
        self.stage.addrs()[node - 1]
    }

    pub fn client(&self, node: usize) -> Client {
        Client::connect(self.addr(node))
    }

    /// A command that sets the scene, and so must succeed.
    #[track_caller]
    pub fn order(&self, node: usize, command: &str) {
        assert_eq!(self.client(node).run(command), OK, "{command}");
    }

    pub fn note(&mut self, what: &str, seen: impl ToString) {
        self.seen.push(with_names(&format!("{what}: {}", seen.to_string()), &self.stage.addrs()));
    }

    /// Notes the last reply to commands that are separated by semicolons.
    pub fn ask(&mut self, node: usize, commands: &str) {
        let replies = self.snapshot(node, commands);
        self.note(&format!("n{node} {commands}"), &replies[replies.len() - 1]);
    }

    /// Sent in one write, the commands all meet the same state.
    fn snapshot(&self, node: usize, commands: &str) -> Vec<Frame> {
        let mut client = self.client(node);
        client.send_raw(format!("{}\r\n", commands.replace(';', "\r\n")).as_bytes());
        commands.split(';').map(|_| client.read()).collect()
    }

    /// Waits, without noting what comes before, until the last reply contains `text`.
    #[track_caller]
    pub fn await_reply(&mut self, node: usize, commands: &str, text: &str) {
        wait_until(&format!("n{node} answers {commands} with {text}"), || {
            let reply = self.snapshot(node, commands).pop().expect("there is a command");
            self.stage.let_time_pass();
            with_names(&reply.to_string(), &self.stage.addrs()).contains(text)
        });
    }

    /// Notes each state that `observer` goes through, up to one that contains `last`: its flags
    /// for `subject`, its cluster state, and its replies for a key of `n1` and a key of `n2`.
    #[track_caller]
    pub fn watch(&mut self, observer: usize, subject: usize, last: &str) {
        wait_until(&format!("n{observer} shows {last}"), || {
            let replies = self.snapshot(observer, "CLUSTER NODES;CLUSTER INFO;GET b;GET c");
            let listing = replies[0].text();
            let flags = listed_node(&listing, self.addr(subject))[2];
            let state = replies[1].field("cluster_state").expect("a node has a state");
            let sight = format!("n{subject} {flags} | {state} | {} | {}", replies[2], replies[3]);
            self.note(&format!("n{observer} sees"), sight);
            self.seen.dedup();
            self.stage.let_time_pass();
            self.seen.last().is_some_and(|line| line.contains(last))
        });
    }
}
