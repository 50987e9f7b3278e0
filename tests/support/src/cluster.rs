//! Six real nodes, laid out like locksim's default cluster.

use std::net::SocketAddr;
use std::time::Duration;

use crate::{Client, RedisServer, wait_until};

const SLOT_RANGES: [(u16, u16); 3] = [(0, 5460), (5461, 10922), (10923, 16383)];
const MASTERS: usize = SLOT_RANGES.len();
const NODES: usize = 2 * MASTERS;

/// Masters `n1` to `n3` and their replicas `n4` to `n6`. Killed on drop.
#[derive(Debug)]
pub struct RedisCluster {
    nodes: Vec<RedisServer>,
}

impl RedisCluster {
    /// Starts with Redis's default node timeout.
    pub fn start() -> Self {
        Self::start_with(Duration::from_secs(15), &[])
    }

    /// Returns once every node serves its slots and lists every replica. Each node gets the
    /// extra `settings`, as in [`RedisServer::start_with`].
    pub fn start_with(node_timeout: Duration, settings: &[(&str, &str)]) -> Self {
        let node_timeout = node_timeout.as_millis().to_string();
        let own = [("cluster-enabled", "yes"), ("cluster-node-timeout", &node_timeout)];
        let settings = [&own, settings].concat();
        let cluster =
            Self { nodes: (0..NODES).map(|_| RedisServer::start_with(&settings)).collect() };
        // Eager gossip forms the cluster sooner; the default is back before anyone measures it.
        cluster.set_ping_interval(50);
        cluster.assign_slots();
        cluster.introduce_nodes();
        cluster.attach_replicas();
        cluster.await_agreement();
        cluster.set_ping_interval(0);
        cluster
    }

    /// `n1` to `n6`, in order.
    pub fn nodes(&self) -> &[RedisServer] {
        &self.nodes
    }

    pub fn nodes_mut(&mut self) -> &mut [RedisServer] {
        &mut self.nodes
    }

    pub fn addrs(&self) -> Vec<SocketAddr> {
        self.nodes.iter().map(RedisServer::addr).collect()
    }

    pub fn pids(&self) -> Vec<u32> {
        self.nodes.iter().map(RedisServer::pid).collect()
    }

    fn set_ping_interval(&self, millis: u32) {
        for node in &self.nodes {
            order(node, &format!("CONFIG SET cluster-ping-interval {millis}"));
        }
    }

    fn assign_slots(&self) {
        for (node, epoch) in self.nodes.iter().zip(1..) {
            order(node, &format!("CLUSTER SET-CONFIG-EPOCH {epoch}"));
        }
        for (master, (first, last)) in self.nodes.iter().zip(SLOT_RANGES) {
            order(master, &format!("CLUSTER ADDSLOTSRANGE {first} {last}"));
        }
    }

    fn introduce_nodes(&self) {
        for (index, node) in self.nodes.iter().enumerate() {
            for other in &self.nodes[..index] {
                let (ip, port) = (other.addr().ip(), other.addr().port());
                order(node, &format!("CLUSTER MEET {ip} {port} {}", other.bus_port));
            }
        }
    }

    fn attach_replicas(&self) {
        let pairs = || self.nodes.iter().zip(&self.nodes[MASTERS..]);
        for (master, replica) in pairs() {
            let id = master.client().query("CLUSTER MYID").text();
            let (mut client, follow) = (replica.client(), format!("CLUSTER REPLICATE {id}"));
            wait_until("the replica knows its master", || client.run(&follow) == "+OK");
        }
        pairs().for_each(|(master, replica)| master.await_replica(replica));
    }

    fn await_agreement(&self) {
        for mut client in self.nodes.iter().map(RedisServer::client) {
            wait_until("every node sees the whole cluster", || sees_whole_cluster(&mut client));
        }
    }
}

fn sees_whole_cluster(client: &mut Client) -> bool {
    let info = client.query("CLUSTER INFO");
    let slots = client.query("CLUSTER SLOTS");
    // A range lists its first slot, its last slot, its master and its replica.
    info.field("cluster_state") == Some("ok")
        && info.field("cluster_known_nodes") == Some(&NODES.to_string())
        && slots.items().iter().all(|range| range.items().len() == 4)
}

#[track_caller]
fn order(node: &RedisServer, command: &str) {
    assert_eq!(node.client().run(command), "+OK", "{command}");
}
