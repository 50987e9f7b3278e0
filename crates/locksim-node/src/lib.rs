//! One simulated Redis server: keyspace, command table, scripts, pub/sub and blocked clients.
//!
//! A [`Node`] is a state machine. It takes requests, and reaches everything beyond itself (time,
//! routing, replication, its clients' sockets) through an [`Environment`].

mod access;
mod acl;
mod admission;
mod args;
mod blocking;
mod brief;
mod capacity;
mod change;
mod client;
mod commands;
mod context;
mod deadlines;
mod dispatch;
mod environment;
mod errors;
mod execution;
mod glob;
mod handover;
mod inspection;
mod journal;
mod key;
mod keyspace;
mod monitor;
mod node;
mod notifications;
mod pause;
mod replica;
mod roster;
mod routing;
mod saved;
mod settings;
mod slots;
mod spare_engine;
mod stats;
mod subscriptions;
mod table;
mod tracking;
mod upkeep;
mod value;
mod view;

pub use brief::Brief;
pub use change::{Change, Parcel, Removal};
pub use client::ClientId;
pub use commands::DATABASES;
pub use commands::{MASTER_NAME, setting_names};
pub use environment::{
    Address, Consent, Environment, Identity, NodeId, Order, ReplicaStatus, Saves, SlotState,
    Upstream,
};
pub use execution::Execution;
pub use glob::glob_matches;
pub use handover::Offer;
pub use inspection::{Content, check_script};
pub use journal::{Call, Calls, Journal, Place};
pub use key::Key;
pub use keyspace::{Keyspace, Shard};
pub use node::{Mode, Node};
pub use saved::{Libraries, SavedKey};
pub use settings::Settings;
pub use slots::{Claim, SLOT_COUNT, Slot, SlotMap, key_slot};
pub use spare_engine::SpareEngine;
pub use subscriptions::{Publication, Scope};
pub use table::{ABSENT_COMMANDS, Command, command_named, command_of};
pub use view::{ClusterView, Health, Member};

/// Unix time in milliseconds, or a span of it.
pub type Millis = i64;

/// Where a number may be a time or something else, one this large is a time.
pub const SMALLEST_TIMESTAMP: Millis = 1_000_000_000_000;

/// The version of Redis that a node answers like.
pub const REDIS_VERSION: &str = "8.8.0";

/// A hash map that iterates in an order which depends only on the operations made on it.
pub type StableMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
type StableSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
