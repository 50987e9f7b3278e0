//! locksim as its users meet it: over sockets, and through `Sim`.

mod administration;
mod bad_actions;
mod clock;
mod connections;
mod control_port;
mod crashes;
mod data;
mod data_file;
mod drill;
mod elections;
mod embedding;
mod failover;
mod functions;
mod in_memory;
mod limits;
mod limits_of_memory;
mod migration;
mod partitions;
mod redis_rs;
mod replication;
mod routing;
mod rules;
mod sentinel;
mod topologies;
