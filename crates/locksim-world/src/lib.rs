//! A simulated Redis deployment as one deterministic state machine.
//!
//! Connections, bytes, time and [`Action`]s go into a [`World`]; [`Signal`]s come out. The same
//! seed and inputs give the same outputs on any machine. Sockets are someone else's job.

mod action;
mod answer;
mod awaiting;
mod buffers;
mod client_faults;
mod clock;
mod configure;
mod connection;
mod containment;
mod control;
mod interference;
mod observation;
mod outbound;
mod perform;
mod requests;
mod rules;
mod saving;
mod world;

pub use action::{
    Action, ClientRef, Condition, Effect, LockState, NodeRef, ParseError, Quoted, Rule, Since,
    SlotRef, Timing, Trigger, Words, choose, parse_span,
};
pub use answer::{ActionError, Answer, Entry};
pub use buffers::{Buffered, Growth};
pub use clock::ClockMode;
pub use locksim_cluster::{
    Cluster, Delay, Layout, LayoutError, MAX_NODES, NodeStatus, Process, Role, Setup, Snapshot,
    SnapshotError, Span, Stage, Store, Text, Topology,
};
pub use locksim_locks::{
    Cause, Fact, Finding, FindingKind, Findings, Holder, LockKind, LockStats, LockStatus, Phase,
    Scope, Severity, Step,
};
pub use locksim_node::{Address, ClientId, Millis, NodeId};
pub use locksim_report::Timeline;
pub use outbound::Signal;
pub use world::World;

/// What a thread that runs a world needs. Lua's deepest C recursion and the deepest reply fit with
/// room to spare, in a debug build too.
pub const STACK_BYTES: usize = 16 * 1024 * 1024;
