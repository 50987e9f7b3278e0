//! What can be measured. Each measurement is one file that returns one table.

mod commands;
mod complexity;
mod interfaces;
mod memory;
mod observer;
mod startup;
mod throughput;
mod virtual_time;

use anyhow::Result;
use clap::ValueEnum;

use crate::Options;
use crate::table::Table;

#[derive(Clone, Copy, ValueEnum)]
pub enum Measurement {
    /// Lock scripts per second, and server CPU time for each
    Throughput,
    /// Time until six nodes answer, and time to reset them
    Startup,
    /// Memory while idle and with a million locks, and CPU while idle
    Memory,
    /// Plain commands under redis-benchmark
    Commands,
    /// Each family of commands on small and huge collections
    Complexity,
    /// What the lock observer costs over ten million operations on a million names
    Observer,
    /// Failovers, jumps of the clock and seed sweeps
    VirtualTime,
    /// Queries and reports through each interface, on usual and tenfold inputs
    Interfaces,
}

impl Measurement {
    pub fn take(self, options: &Options) -> Result<Table> {
        match self {
            Self::Throughput => throughput::measure(options),
            Self::Startup => startup::measure(options),
            Self::Memory => memory::measure(options),
            Self::Commands => commands::measure(options),
            Self::Complexity => complexity::measure(options),
            Self::Observer => observer::measure(options),
            Self::VirtualTime => virtual_time::measure(options),
            Self::Interfaces => interfaces::measure(options),
        }
    }
}
