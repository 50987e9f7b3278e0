//! Which nodes a deployment has, and how they start out.

use locksim_node::{ClusterView, Health, Member, Mode, NodeId, SlotMap};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

pub const MAX_NODES: usize = 100;
const SENTINELS: usize = 3;

/// The kind of deployment to play.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Topology {
    /// Redis Cluster: three masters with a replica each, unless told otherwise.
    #[default]
    Cluster,
    /// One master, which nothing replaces by itself.
    Standalone,
    /// One master with two replicas, watched by three sentinels.
    Sentinel,
    /// Five masters that know nothing of each other.
    Redlock,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LayoutError {
    #[error("masters must be at least 1")]
    NoMasters,
    #[error("the {0} topology has one master; for more masters, use cluster or redlock")]
    OneMasterOnly(Topology),
    #[error("these masters and replicas make {0} nodes; the limit is {MAX_NODES}")]
    TooLarge(usize),
}

/// Masters come first, then a round of replicas at a time, then sentinels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub topology: Topology,
    masters: usize,
    data_nodes: usize,
    nodes: usize,
}

impl Layout {
    /// `replicas` is per master. A count left out takes the topology's default.
    pub fn new(
        topology: Topology,
        masters: Option<usize>,
        replicas: Option<usize>,
    ) -> Result<Self, LayoutError> {
        let (usual_masters, usual_replicas, sentinels) = match topology {
            Topology::Cluster => (3, 1, 0),
            Topology::Standalone => (1, 0, 0),
            Topology::Sentinel => (1, 2, SENTINELS),
            Topology::Redlock => (5, 0, 0),
        };
        let masters = masters.unwrap_or(usual_masters);
        let per_shard = replicas.unwrap_or(usual_replicas).saturating_add(1);
        let data_nodes = masters.saturating_mul(per_shard);
        match data_nodes.saturating_add(sentinels) {
            _ if masters == 0 => Err(LayoutError::NoMasters),
            _ if masters > 1 && usual_masters == 1 => Err(LayoutError::OneMasterOnly(topology)),
            nodes if nodes > MAX_NODES => Err(LayoutError::TooLarge(nodes)),
            nodes => Ok(Self { topology, masters, data_nodes, nodes }),
        }
    }

    pub fn masters(self) -> usize {
        self.masters
    }

    /// How many each master has at first.
    pub fn replicas(self) -> usize {
        self.data_nodes / self.masters - 1
    }

    /// Every node but the control port.
    pub fn nodes(self) -> impl ExactSizeIterator<Item = NodeId> + Clone {
        (0..self.nodes).map(NodeId)
    }

    /// The control port is a node that holds no data and that no fault reaches.
    pub fn control(self) -> NodeId {
        NodeId(self.nodes)
    }

    pub fn name(self, node: NodeId) -> String {
        match self.mode(node) {
            Mode::Control => "control".to_owned(),
            Mode::Sentinel => format!("s{}", node.0 - self.data_nodes + 1),
            Mode::Cluster | Mode::Standalone => format!("n{}", node.0 + 1),
        }
    }

    pub fn mode(self, node: NodeId) -> Mode {
        match self.topology {
            _ if node == self.control() => Mode::Control,
            _ if !self.holds_data(node) => Mode::Sentinel,
            Topology::Cluster => Mode::Cluster,
            _ => Mode::Standalone,
        }
    }

    pub fn holds_data(self, node: NodeId) -> bool {
        node.0 < self.data_nodes
    }

    /// The first master of a node's shard.
    pub fn founder(self, node: NodeId) -> NodeId {
        if self.holds_data(node) { NodeId(node.0 % self.masters) } else { node }
    }

    /// Whether a failed master is replaced with no operator.
    pub(crate) fn detects_failures(self) -> bool {
        matches!(self.topology, Topology::Cluster | Topology::Sentinel)
    }

    /// Every topology tracks who is master as ownership of slots, though only a cluster shows it.
    pub(crate) fn first_view(self) -> ClusterView {
        let slots = SlotMap::even(self.masters);
        let member = |node| {
            let founder = self.founder(node);
            let config_epoch = if self.holds_data(node) { founder.0 as u64 + 1 } else { 0 };
            let master = (founder != node).then_some(founder);
            Member { master, config_epoch, founder, health: Health::Ok, connected: true }
        };
        ClusterView {
            current_epoch: self.masters as u64,
            members: self.nodes().map(member).collect(),
            slots,
            migrating: Default::default(),
            importing: Default::default(),
            serving: true,
        }
    }
}
