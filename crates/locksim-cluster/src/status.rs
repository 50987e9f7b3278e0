//! The true state of the nodes, which no single one of them may know.

use locksim_node::{Content, Millis, NodeId, Shard, Slot, SlotMap, key_slot};
use serde::Serialize;

use crate::{Cluster, Process, Refusal, Text, Topology};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Master,
    Replica,
    Sentinel,
}

/// One node, as `NODES` reports it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NodeStatus {
    pub name: String,
    pub addr: String,
    /// What the node takes itself for. A master that was replaced unawares has no slots.
    pub role: Role,
    /// The master that a replica follows.
    pub master: Option<String>,
    /// The first and last slot of each range; empty outside a cluster.
    pub slots: Vec<[Slot; 2]>,
    pub state: Process,
    /// Whether a replica's link is up.
    pub linked: Option<bool>,
    pub offset: u64,
    pub keys: usize,
    /// The id in `CLUSTER NODES`.
    pub id: String,
}

impl Cluster {
    pub fn status(&self) -> Vec<NodeStatus> {
        let (layout, slots) = (self.layout(), self.slots());
        let status = |node: NodeId| {
            let (host, identity) = (&self.hosts[node], &self.identities[node.0]);
            let ranges = slots.ranges_of(node).filter(|_| layout.topology == Topology::Cluster);
            NodeStatus {
                name: identity.name.clone(),
                addr: identity.address.to_string(),
                role: match host.link {
                    _ if !layout.holds_data(node) => Role::Sentinel,
                    Some(_) => Role::Replica,
                    None => Role::Master,
                },
                master: host.master().map(|master| self.name(master)),
                slots: ranges.map(|range| [*range.start(), *range.end()]).collect(),
                state: host.process,
                linked: host.link.as_ref().map(|link| link.connected),
                offset: host.position.offset,
                keys: host.node().keyspace().key_count(),
                id: identity.run_id.clone(),
            }
        };
        layout.nodes().map(status).collect()
    }

    /// The best claim that any node knows for each slot, which all will agree on once healed.
    pub fn slots(&self) -> SlotMap {
        let mut best = self.hosts[NodeId(0)].view.slots.clone();
        self.layout().nodes().for_each(|node| best.absorb(&self.hosts[node].view.slots));
        best
    }

    pub fn content(&self, node: NodeId, shard: Shard, key: &[u8]) -> Option<Content<'_>> {
        self.node(node).content(shard, key, self.now + self.hosts[node].faults.skew)
    }

    /// When a key expires, by the true clock.
    pub fn deadline(&self, node: NodeId, shard: Shard, key: &[u8]) -> Option<Millis> {
        Some(self.node(node).deadline(shard, key)?.saturating_sub(self.hosts[node].faults.skew))
    }

    pub(crate) fn masters(&self) -> impl Iterator<Item = NodeId> {
        let layout = self.layout();
        layout.nodes().filter(move |&n| layout.holds_data(n) && self.hosts[n].link.is_none())
    }

    /// The replicas of a master, connected or not.
    pub(crate) fn followers(&self, master: NodeId) -> impl Iterator<Item = NodeId> {
        self.layout().nodes().filter(move |&node| self.hosts[node].master() == Some(master))
    }

    pub fn node_named(&self, name: &str) -> Result<NodeId, Refusal> {
        let mut nodes = self.layout().nodes();
        nodes.find(|node| self.identities[node.0].name.eq_ignore_ascii_case(name)).ok_or_else(
            || {
                let name = Text(name.as_bytes()).to_string();
                Refusal::UnknownNode { name, valid: self.names(self.layout().nodes()) }
            },
        )
    }

    pub fn master_of_key(&self, key: &[u8]) -> Result<NodeId, Refusal> {
        if self.layout().topology == Topology::Redlock && self.layout().masters() > 1 {
            return Err(Refusal::NoOwner { valid: self.names(self.layout().nodes()) });
        }
        Ok(self.slots().owner(key_slot(key)))
    }

    /// The first replica of the key's master.
    pub fn replica_of_key(&self, key: &[u8]) -> Result<NodeId, Refusal> {
        Ok(self.require_followers(self.master_of_key(key)?)?[0])
    }
}
