use std::collections::BTreeMap;

use crate::{NodeId, Slot, SlotMap};

/// What one node believes about its cluster. Views differ while nodes cannot hear each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClusterView {
    pub current_epoch: u64,
    /// Indexed by [`NodeId`].
    pub members: Vec<Member>,
    pub slots: SlotMap,
    /// Slots on their way out, with their targets.
    pub migrating: BTreeMap<Slot, NodeId>,
    /// Slots on their way in, with their sources.
    pub importing: BTreeMap<Slot, NodeId>,
    /// Whether this node serves keys: `cluster_state:ok`.
    pub serving: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// `None` for a master.
    pub master: Option<NodeId>,
    pub config_epoch: u64,
    /// The first master of its shard.
    pub founder: NodeId,
    pub health: Health,
    /// Whether the bus connection to it is open.
    pub connected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    Ok,
    /// `fail?`: silent for the node timeout.
    Suspected,
    /// `fail`: suspected by a majority of masters.
    Failed,
}

impl ClusterView {
    pub fn member(&self, node: NodeId) -> &Member {
        &self.members[node.0]
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.members.len()).map(NodeId)
    }

    pub fn replicas_of(&self, master: NodeId) -> impl Iterator<Item = NodeId> {
        self.nodes().filter(move |&node| self.member(node).master == Some(master))
    }

    /// The master that `node` follows, or `node` itself.
    pub fn leader_of(&self, node: NodeId) -> NodeId {
        self.member(node).master.unwrap_or(node)
    }

    /// The masters that serve slots, which are the ones that vote.
    pub fn voters(&self) -> impl Iterator<Item = NodeId> {
        self.nodes().filter(|&node| self.slots.serves_any(node))
    }
}
