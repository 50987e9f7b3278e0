//! Why a fault or a change of roles cannot be made.

use locksim_node::{NodeId, Slot};

use crate::{Cluster, Process, Topology};

/// Each names its cause and, where there are any, the valid choices.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("there is no node '{name}'; name one of {valid}, or master:<key> or replica:<key>")]
    UnknownNode { name: String, valid: String },
    #[error("{node} is not a master; the masters are {valid}")]
    NotAMaster { node: String, valid: String },
    #[error("{node} has no replica; nodes that have one: {valid}")]
    NoReplica { node: String, valid: String },
    #[error("{node} is not a replica of {master}; its replicas are {valid}")]
    NotItsReplica { node: String, master: String, valid: String },
    #[error("{node} is {process}; RESTART it or HEAL first")]
    NotRunning { node: String, process: Process },
    #[error("{node} cannot catch up, because {cause}; add FORCE to promote it as it is")]
    CannotCatchUp { node: String, cause: &'static str },
    #[error("every master of the redlock topology holds every key; name one of {valid}")]
    NoOwner { valid: String },
    #[error("the {0} topology has no slots to migrate; only cluster has")]
    NoSlots(Topology),
    #[error("slot {slot} already belongs to {node}; the other masters are {valid}")]
    AlreadyOwner { slot: Slot, node: String, valid: String },
    #[error("slot {slot} is on its way to {target}; finish that migration first")]
    AlreadyMigrating { slot: Slot, target: String },
    #[error("{from} does not reach {to}; HEAL first")]
    Unreachable { from: String, to: String },
}

impl Cluster {
    pub(crate) fn name(&self, node: NodeId) -> String {
        self.layout().name(node)
    }

    pub(crate) fn names(&self, nodes: impl IntoIterator<Item = NodeId>) -> String {
        let names: Vec<String> = nodes.into_iter().map(|node| self.name(node)).collect();
        if names.is_empty() { "none".to_owned() } else { names.join(", ") }
    }

    pub(crate) fn require_master(&self, node: NodeId) -> Result<(), Refusal> {
        if self.masters().any(|master| master == node) {
            return Ok(());
        }
        Err(Refusal::NotAMaster { node: self.name(node), valid: self.names(self.masters()) })
    }

    pub(crate) fn require_running(&self, node: NodeId) -> Result<(), Refusal> {
        match self.process(node) {
            Process::Running => Ok(()),
            process => Err(Refusal::NotRunning { node: self.name(node), process }),
        }
    }

    pub(crate) fn require_followers(&self, master: NodeId) -> Result<Vec<NodeId>, Refusal> {
        let followers: Vec<NodeId> = self.followers(master).collect();
        if followers.is_empty() {
            let valid = self.names(self.masters().filter(|&m| self.followers(m).next().is_some()));
            return Err(Refusal::NoReplica { node: self.name(master), valid });
        }
        Ok(followers)
    }
}
