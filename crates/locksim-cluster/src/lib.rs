//! Simulated Redis servers together: one clock, slots, replication, failure detection and history.
//!
//! A [`Cluster`] is a state machine. Requests, faults and time go in; [`Output`]s and [`Event`]s
//! come out. It knows nothing of locks or sockets.

mod cluster;
mod detection;
mod election;
mod event;
mod expiry;
mod failover;
mod faults;
mod gossip;
mod history;
mod host;
mod layout;
mod migration;
mod narration;
mod refusal;
mod rehearsal;
mod replication;
mod saving;
mod seat;
mod snapshot;
mod status;
mod timers;

pub use cluster::{Cluster, Output, Setup};
pub use election::Bar;
pub use event::{Event, EventKind, Promotion, Succession};
pub use history::History;
pub use host::Process;
pub use layout::{Layout, LayoutError, MAX_NODES, Topology};
pub use migration::Stage;
pub use narration::{Narrator, Span, Text};
pub use refusal::Refusal;
pub use replication::Delay;
pub use saving::Store;
pub use snapshot::{Snapshot, SnapshotError};
pub use status::{NodeStatus, Role};
pub use timers::TimerId;
