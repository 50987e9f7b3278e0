//! Compares locksim with real Redis, by recorded transcripts and by generated command sequences.
//! `docs/conformance.md` describes both.

mod deployment;
pub mod generated;
mod names;
mod reshape;
pub mod transcript;

pub use deployment::{Layout, Protocol, Server};
