//! A node with its circumstances.

use std::ops::{Index, IndexMut};

use locksim_node::{ClusterView, Millis, Node, NodeId};
use serde::Serialize;

use crate::detection::Contact;
use crate::election::Candidacy;
use crate::replication::{Link, Position};
use crate::{Delay, TimerId};

/// The state of a node's process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Process {
    Running,
    /// Stopped: its connections stay open, and it does nothing.
    Hung,
    Dead,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Faults {
    /// Nodes reach each other when they are on the same side.
    pub side: u64,
    pub skew: Millis,
    pub lag: Option<Delay>,
    pub unlinked: bool,
}

pub(crate) struct Host {
    /// Out while the node runs, so that it can be lent the rest of the cluster.
    pub node: Option<Box<Node>>,
    pub process: Process,
    pub faults: Faults,
    /// `None` for a master.
    pub link: Option<Link>,
    /// The replicas that are connected to it.
    pub replicas: Vec<NodeId>,
    pub position: Position,
    pub view: ClusterView,
    /// The view whose consequences the node has drawn.
    pub enacted: ClusterView,
    /// Indexed by peer.
    pub contacts: Vec<Contact>,
    pub candidacy: Candidacy,
    pub expiry: Option<TimerId>,
}

impl Host {
    pub fn new(node: Box<Node>, view: &ClusterView) -> Self {
        Self {
            node: Some(node),
            process: Process::Running,
            faults: Faults::default(),
            link: None,
            replicas: Vec::new(),
            position: Position::default(),
            view: view.clone(),
            enacted: view.clone(),
            contacts: vec![Contact::default(); view.members.len()],
            candidacy: Candidacy::None,
            expiry: None,
        }
    }

    pub fn node(&self) -> &Node {
        self.node.as_ref().expect("no node calls into itself")
    }

    pub fn node_mut(&mut self) -> &mut Node {
        self.node.as_mut().expect("no node calls into itself")
    }

    pub fn is_running(&self) -> bool {
        self.process == Process::Running
    }

    pub fn master(&self) -> Option<NodeId> {
        self.link.as_ref().map(|link| link.master)
    }
}

pub(crate) struct Hosts(pub Vec<Host>);

impl Index<NodeId> for Hosts {
    type Output = Host;

    fn index(&self, node: NodeId) -> &Host {
        &self.0[node.0]
    }
}

impl IndexMut<NodeId> for Hosts {
    fn index_mut(&mut self, node: NodeId) -> &mut Host {
        &mut self.0[node.0]
    }
}
