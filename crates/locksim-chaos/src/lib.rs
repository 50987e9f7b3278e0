//! The chaos runner: scenario files, simulated lock clients, seed sweeps and shrinking.
//!
//! Actors run inside the deterministic core with no sockets or threads, but as true clients: they
//! send RESP, run Lua, follow redirections, time out and retry.

mod actors;
mod digest;
mod director;
mod judge;
mod nemesis;
mod run;
mod scenario;
mod shrink;
mod stage;
mod sweep;
mod truth;

pub use run::{Run, Sight, run};
pub use scenario::{ClusterSettings, Deed, Fault, Scenario, ScenarioError, Seeds, Step};
pub use shrink::Shrunk;
pub use sweep::{Group, Sweep, sweep};
pub use truth::{Ending, Throw, TrueHold};
