//! Handlers, a file per family. Each family lists its rows of the command table.

mod acl;
mod budget;
mod client;
mod cluster;
mod config;
mod connection;
mod data;
mod diagnostics;
mod info;
mod introspection;
mod memory;
mod migrate;
mod pubsub;
mod saving;
mod scripting;
mod sentinel;
mod server;
mod transaction;
mod wait;

pub use config::setting_names;
pub use connection::DATABASES;
pub(crate) use connection::database;
pub(crate) use data::{StreamWait, expire_fields};
pub use sentinel::MASTER_NAME;
pub(crate) use sentinel::announce_changes;

use crate::Command;
use crate::table::Flags;

/// What nearly every family needs.
mod prelude {
    pub(super) use locksim_resp::{Error, Reply};

    pub(super) use crate::Command;
    pub(super) use crate::args::Args;
    pub(super) use crate::context::Context;
    pub(super) use crate::errors::{Result, SYNTAX};
    pub(super) use crate::table::{Flags as F, Keys, command};

    /// The tips of a command that cluster clients send everywhere.
    pub(super) const ON_ALL_NODES: &str = "request_policy:all_nodes response_policy:all_succeeded";
}

pub(crate) fn all() -> Vec<Command> {
    let recorded = Flags::empty();
    let universal = Flags::UNRECORDED | Flags::UNIVERSAL;
    let families = [
        ("connection", universal, connection::commands()),
        ("connection", universal, client::commands()),
        ("connection", universal, introspection::commands()),
        ("connection", Flags::UNRECORDED, cluster::client_mode_commands()),
        ("connection", recorded, wait::commands()),
        ("", Flags::UNRECORDED, cluster::commands()),
        ("", universal, server::commands()),
        ("", Flags::UNRECORDED, config::commands()),
        ("", Flags::UNRECORDED, saving::commands()),
        ("", Flags::UNRECORDED, acl::commands()),
        ("", Flags::UNRECORDED, diagnostics::commands()),
        ("", Flags::UNRECORDED, memory::commands()),
        ("", Flags::UNRECORDED | Flags::SENTINEL, sentinel::commands()),
        ("keyspace", Flags::SECRET, migrate::commands()),
        ("", recorded, pubsub::commands()),
        ("transaction", recorded, transaction::commands()),
        ("scripting", recorded, scripting::commands()),
    ];
    let data = data::families().into_iter().map(|(category, rows)| (category, recorded, rows));
    let mut all = Vec::new();
    for (category, flags, rows) in families.into_iter().chain(data) {
        all.extend(rows.into_iter().map(|row| row.in_family(category, flags)));
    }
    all
}
