//! Times the `locksim` binary beside real Redis, and prints Markdown tables.
//!
//! The two take turns within one run, so that the machine's other work weighs on both alike.
//! CPU time and memory are read from Linux's `/proc`.

#![expect(clippy::disallowed_methods, reason = "a benchmark measures real time")]

mod load;
mod measurements;
mod median;
mod server;
mod table;
mod usage;

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use measurements::Measurement;

/// Times locksim beside the redis-server on PATH
#[derive(Parser)]
struct Options {
    /// What to measure [default: everything]
    measurements: Vec<Measurement>,
    /// The binary to time
    #[arg(long, default_value = "target/release/locksim")]
    locksim: PathBuf,
    /// How many samples each median is taken from
    #[arg(long, default_value = "5")]
    rounds: NonZeroU16,
    /// How long a load runs in each round
    #[arg(long, default_value = "1s", value_parser = humantime::parse_duration)]
    duration: Duration,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let chosen = match options.measurements.as_slice() {
        [] => Measurement::value_variants(),
        chosen => chosen,
    };
    for measurement in chosen {
        println!("{}", measurement.take(&options)?);
    }
    Ok(())
}
