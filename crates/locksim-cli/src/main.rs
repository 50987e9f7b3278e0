//! The `locksim` command.

mod ctl;
mod dashboard;
mod deployment;
mod exec;
mod log;
mod run;
mod serve;
mod tables;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use itertools::Itertools;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BAD_INPUT: u8 = 2;

/// A Redis Cluster test double for distributed locks
#[derive(Parser)]
#[command(name = "locksim", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve a simulated deployment until interrupted
    Serve(serve::Serve),
    /// Send one action to a running server
    Ctl(ctl::Ctl),
    /// Run scenarios with simulated clients, over one seed or thousands
    Run(run::Run),
    /// Run a real program against a cluster, play faults, and verify its locks
    Exec(exec::Exec),
}

fn main() -> ExitCode {
    let outcome = match Cli::try_parse().map(|cli| cli.command) {
        Ok(Command::Serve(serve)) => serve.run(),
        Ok(Command::Ctl(ctl)) => ctl.run(),
        Ok(Command::Run(run)) => run.run(),
        Ok(Command::Exec(exec)) => exec.run(),
        Err(error) => Err(in_one_line(error)),
    };
    outcome.unwrap_or_else(|error| {
        _ = writeln!(std::io::stderr(), "locksim: {error:#}");
        ExitCode::from(BAD_INPUT)
    })
}

/// Keeps clap's cause, choices and tip, and drops its reminder of the usage.
fn in_one_line(error: clap::Error) -> anyhow::Error {
    let text = error.to_string();
    let Some(text) = text.strip_prefix("error: ") else { error.exit() };
    let is_cause = |line: &&str| !line.starts_with("Usage:") && !line.starts_with("For more");
    let lines = text.lines().take_while(is_cause).map(str::trim);
    anyhow::Error::msg(lines.filter(|line| !line.is_empty()).join(" "))
}
