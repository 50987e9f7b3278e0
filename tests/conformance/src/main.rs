//! Records transcripts from real Redis, replays them against locksim, and compares the two.

use std::process::ExitCode;

use clap::Parser;
use locksim_conformance::transcript::{self, Transcript};
use locksim_conformance::{Layout, Protocol, Server, generated};

/// Transcripts are the files in fixtures/transcripts: those named, or all of them.
#[derive(Parser)]
enum Task {
    /// Rewrite the transcripts' replies with those of the redis-server on PATH
    Record {
        /// Change nothing, and fail if Redis disagrees with a file
        #[arg(long)]
        check: bool,
        names: Vec<String>,
    },
    /// Compare locksim's replies with the recorded ones
    Replay { names: Vec<String> },
    /// Send generated sequences to the redis-server on PATH and to locksim, under both protocols
    Compare {
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[arg(long, default_value_t = 10_000)]
        sequences: u32,
        /// Talk to the first of six nodes
        #[arg(long)]
        cluster: bool,
    },
}

fn main() -> ExitCode {
    let problems = match Task::parse() {
        Task::Record { check: false, names } => {
            each(&names, |mut transcript| transcript.record().err().into_iter().collect())
        }
        Task::Record { check: true, names } => each(&names, |it| it.check(Server::Redis)),
        Task::Replay { names } => each(&names, |it| it.check(Server::Locksim)),
        Task::Compare { seed, sequences, cluster } => {
            let layout = Layout { cluster, ..Layout::default() };
            let compare = |protocol| generated::compare(&layout, protocol, seed, sequences);
            [Protocol::Resp2, Protocol::Resp3]
                .into_iter()
                .try_for_each(compare)
                .err()
                .into_iter()
                .collect()
        }
    };
    problems.iter().for_each(|problem| eprintln!("{problem}"));
    if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn each(names: &[String], run: impl Fn(Transcript) -> Vec<String>) -> Vec<String> {
    match transcript::load(names) {
        Ok(transcripts) => transcripts.into_iter().flat_map(run).collect(),
        Err(error) => vec![error],
    }
}
