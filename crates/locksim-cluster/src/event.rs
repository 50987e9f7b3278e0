//! What the history is made of.

use locksim_node::{Change, ClientId, Health, Millis, NodeId, Slot};

use crate::{Bar, Process};

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// Counts from 1, and orders events that share a time.
    pub seq: u64,
    /// By the true clock, which no skew affects.
    pub at: Millis,
    pub kind: EventKind,
}

#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum EventKind {
    Data {
        node: NodeId,
        change: Change,
    },
    Connected {
        node: NodeId,
        client: ClientId,
    },
    Disconnected {
        node: NodeId,
        client: ClientId,
    },
    /// The client is blocked in `WAIT`.
    AwaitsReplicas {
        node: NodeId,
        client: ClientId,
    },
    /// From now on, what the node sends this client does not reach it.
    Muted {
        node: NodeId,
        client: ClientId,
    },
    /// What was kept back has reached the client after all.
    Unmuted {
        node: NodeId,
        client: ClientId,
    },
    /// An action, as it would be typed.
    Action(String),
    /// A rule fired.
    Rule(String),
    /// Something that no real server would have done.
    Simulated(String),
    /// What the observer concluded.
    Finding(String),
    /// The data file was loaded, or could not be saved.
    Storage(String),
    Process {
        node: NodeId,
        old: Process,
        process: Process,
    },
    /// A node restarted without its data.
    Wiped {
        node: NodeId,
    },
    Link {
        node: NodeId,
        master: NodeId,
        up: bool,
    },
    Health {
        node: NodeId,
        health: Health,
        seen_by: Vec<NodeId>,
    },
    Serving {
        nodes: Vec<NodeId>,
        serving: bool,
    },
    /// A replica will ask for votes after `delay`; `rank` counts the replicas ahead of it.
    Stands {
        node: NodeId,
        master: NodeId,
        rank: usize,
        delay: Millis,
    },
    Unelectable {
        node: NodeId,
        master: NodeId,
        bar: Bar,
    },
    Promoted(Promotion),
    Follows {
        node: NodeId,
        master: NodeId,
        was_master: bool,
    },
    Migration {
        slot: Slot,
        source: NodeId,
        target: NodeId,
        finished: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Promotion {
    pub node: NodeId,
    pub replaced: NodeId,
    pub how: Succession,
    pub epoch: u64,
    /// Whether the old master has writes that never reached it.
    pub is_behind: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Succession {
    Planned,
    Forced,
    Elected,
}

impl EventKind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Data { change: Change::Executed(_), .. } => "command",
            Self::Data { change: Change::Removed { .. }, .. } => "removed",
            Self::Data { change: Change::Arrived { .. }, .. } => "arrived",
            other => other.into(),
        }
    }

    /// The node that it happened on or to.
    pub fn node(&self) -> Option<NodeId> {
        match *self {
            Self::Data { node, .. }
            | Self::Connected { node, .. }
            | Self::Disconnected { node, .. }
            | Self::AwaitsReplicas { node, .. }
            | Self::Muted { node, .. }
            | Self::Unmuted { node, .. }
            | Self::Process { node, .. }
            | Self::Wiped { node, .. }
            | Self::Link { node, .. }
            | Self::Health { node, .. }
            | Self::Stands { node, .. }
            | Self::Unelectable { node, .. }
            | Self::Promoted(Promotion { node, .. })
            | Self::Follows { node, .. }
            | Self::Migration { target: node, .. } => Some(node),
            Self::Action(_)
            | Self::Rule(_)
            | Self::Simulated(_)
            | Self::Finding(_)
            | Self::Storage(_)
            | Self::Serving { .. } => None,
        }
    }

    pub fn client(&self) -> Option<ClientId> {
        match *self {
            Self::Data { change: Change::Executed(ref execution), .. } => Some(execution.client),
            Self::Connected { client, .. }
            | Self::Disconnected { client, .. }
            | Self::AwaitsReplicas { client, .. }
            | Self::Muted { client, .. }
            | Self::Unmuted { client, .. } => Some(client),
            _ => None,
        }
    }

    /// Whether an operator would want it in a log, as opposed to clients' everyday traffic.
    pub fn is_notable(&self) -> bool {
        match self {
            Self::Data { change: Change::Executed(execution), .. } => execution.is_failed_wait(),
            Self::Data { .. }
            | Self::Connected { .. }
            | Self::Disconnected { .. }
            | Self::AwaitsReplicas { .. }
            | Self::Muted { .. }
            | Self::Unmuted { .. } => false,
            _ => true,
        }
    }
}
