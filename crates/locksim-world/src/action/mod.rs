//! What a test can ask of the world. One type and one grammar serve the control port, the command
//! line, scenario files and the typed interfaces.

mod display;
mod lock_words;
mod parse;
mod rule;
mod selector;
mod words;

pub use lock_words::{Condition, LockState};
use locksim_cluster::{Delay, Stage};
use locksim_locks::{Fact, Scope};
use locksim_node::Millis;
pub use rule::{Effect, Rule, Timing, Trigger};
pub use selector::{ClientRef, NodeRef, Since, SlotRef};
pub use words::{ParseError, Quoted, Words, choose, parse_span};

use crate::ClockMode;

/// It parses from, and prints as, the words that follow `SIM`.
#[derive(Clone, Debug, PartialEq, strum::EnumDiscriminants)]
#[strum_discriminants(name(Verb), vis(pub(crate)), strum(serialize_all = "UPPERCASE"))]
#[strum_discriminants(derive(strum::Display, strum::VariantArray))]
pub enum Action {
    Now,
    Advance(Millis),
    Step(Millis),
    Clock(ClockMode),
    Skew(NodeRef, Millis),
    Failover { master: NodeRef, to: Option<NodeRef>, force: bool },
    Kill(NodeRef),
    Restart { node: NodeRef, empty: bool },
    Hang(NodeRef),
    Partition(Vec<NodeRef>),
    Lag(NodeRef, Delay),
    Unlink(NodeRef),
    Migrate { slot: SlotRef, to: NodeRef, stage: Stage },
    Cut(ClientRef),
    Blackhole { client: ClientRef, new: bool },
    On(Box<Rule>),
    Heal,
    Reset,
    Nodes,
    Locks,
    Findings,
    Verify,
    History(Since),
    Stats,
    Report,
    Await(Condition),
    Tell { owner: Vec<u8>, fact: Fact },
    Observe(Scope),
}

impl Action {
    /// Whether it only asks, and changes nothing.
    pub fn is_query(&self) -> bool {
        use Action::{Await, Findings, History, Locks, Nodes, Now, Report, Stats, Verify};
        matches!(
            self,
            Now | Nodes | Locks | Findings | Verify | History(_) | Stats | Report | Await(_)
        )
    }

    /// Whether it only mends, so that a test loses nothing if it never runs.
    pub fn is_cure(&self) -> bool {
        matches!(self, Self::Heal | Self::Restart { empty: false, .. })
    }

    /// The nodes that it names outright.
    pub fn node_names(&self) -> impl Iterator<Item = &str> {
        let nodes: Vec<&NodeRef> = match self {
            Self::Skew(node, _)
            | Self::Kill(node)
            | Self::Restart { node, .. }
            | Self::Hang(node)
            | Self::Lag(node, _)
            | Self::Unlink(node)
            | Self::Migrate { to: node, .. } => vec![node],
            Self::Failover { master, to, .. } => to.iter().chain([master]).collect(),
            Self::Partition(nodes) => nodes.iter().collect(),
            Self::On(rule) => rule.node.iter().collect(),
            _ => Vec::new(),
        };
        nodes.into_iter().filter_map(|node| match node {
            NodeRef::Named(name) => Some(name.as_str()),
            _ => None,
        })
    }
}
