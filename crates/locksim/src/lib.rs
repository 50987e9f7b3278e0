//! A Redis Cluster test double for distributed locks.
//!
//! [`Sim`] runs six nodes on real ports inside your test's process. Point any Redis client at
//! [`Sim::addrs`], then move the clock, break the cluster and ask what happened.
//!
//! ```
//! use std::time::Duration;
//!
//! use locksim::{ClockMode, Role, Sim};
//!
//! let sim = Sim::builder().clock(ClockMode::Manual).start()?;
//! sim.kill("n1")?;
//! sim.advance(Duration::from_secs(17));
//! assert_eq!(sim.nodes()[3].role, Role::Master);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod actions;
mod builder;
mod data_file;
mod memory;
mod shell;
mod sim;
mod verdict;

pub use builder::{Builder, StartError};
pub use data_file::DataError;
pub use locksim_world::{
    Action, ActionError, Answer, Cause, ClientId, ClientRef, ClockMode, Condition, Delay, Effect,
    Entry, Fact, Finding, FindingKind, Holder, LockKind, LockState, LockStats, LockStatus, NodeRef,
    NodeStatus, ParseError, Phase, Process, Role, Rule, Scope, Severity, Since, SlotRef,
    SnapshotError, Stage, Timeline, Timing, Topology, Trigger,
};
pub use memory::Connection;
pub use sim::Sim;
pub use verdict::Violation;
