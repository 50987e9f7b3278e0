//! What can be measured. Each measurement is one file that returns one table.

mod memory;
mod startup;
mod throughput;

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
    /// Memory while idle
    Memory,
}

impl Measurement {
    pub fn take(self, options: &Options) -> Result<Table> {
        match self {
            Self::Throughput => throughput::measure(options),
            Self::Startup => startup::measure(options),
            Self::Memory => memory::measure(options),
        }
    }
}
