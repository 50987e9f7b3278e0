//! The world driven directly, with no sockets.

mod convergence;
mod deadlocks;
mod grammar;
mod hash_locks;
mod home_made;
mod lock_rules;
mod renewals;
mod rig;
mod snapshots;
mod stepping;
mod timeline;
mod token_locks;
