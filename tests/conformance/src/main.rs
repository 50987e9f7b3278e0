//! Records transcripts from real Redis, and replays them against locksim.

use std::process::ExitCode;

use clap::Parser;
use locksim_conformance::{Server, transcript};

/// Works on the files in fixtures/transcripts: those named, or all of them.
#[derive(Parser)]
enum Task {
    /// Rewrite the replies with those of the redis-server on PATH
    Record {
        /// Change nothing, and fail if Redis disagrees with a file
        #[arg(long)]
        check: bool,
        names: Vec<String>,
    },
    /// Compare locksim's replies with the recorded ones
    Replay { names: Vec<String> },
}

fn main() -> ExitCode {
    let task = Task::parse();
    let (Task::Record { names, .. } | Task::Replay { names }) = &task;
    let run = |mut transcript: transcript::Transcript| match task {
        Task::Record { check: false, .. } => transcript.record().err().into_iter().collect(),
        Task::Record { check: true, .. } => transcript.check(Server::Redis),
        Task::Replay { .. } => transcript.check(Server::Locksim),
    };
    let problems: Vec<String> = match transcript::load(names) {
        Ok(transcripts) => transcripts.into_iter().flat_map(run).collect(),
        Err(error) => vec![error],
    };
    problems.iter().for_each(|problem| eprintln!("{problem}"));
    if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
