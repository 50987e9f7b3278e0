//! `locksim run`.

mod junit;
mod outcome;
pub mod story;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use locksim_chaos::{Scenario, Seeds};
use locksim_world::STACK_BYTES;
use outcome::Outcome;

#[derive(clap::Args)]
pub struct Run {
    /// Scenario files
    #[arg(required = true, value_name = "SCENARIO")]
    scenarios: Vec<PathBuf>,
    /// Run this seed [default: the file's, or 0]
    #[arg(long, value_name = "N", conflicts_with = "seeds")]
    #[arg(value_parser = clap::value_parser!(u64).range(..=Seeds::LAST))]
    seed: Option<u64>,
    /// Run the seeds from A up to, and without, B
    #[arg(long, value_name = "A..B")]
    seeds: Option<Seeds>,
    /// Print one line of JSON for each scenario
    #[arg(long)]
    json: bool,
    /// Write the timeline of the first failure, or else of the first scenario
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Where shrunk scenarios go
    #[arg(long, value_name = "DIR", default_value = "locksim-failures")]
    out: PathBuf,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Run {
    pub fn run(self) -> Result<ExitCode> {
        let scenarios = self.scenarios.iter().map(|path| load(path)).collect::<Result<Vec<_>>>()?;
        for output in self.html.iter().chain(&self.junit) {
            check_output(output, &self.scenarios)?;
        }
        let threads = self.threads.map_or(0, usize::from);
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build()?;
        pool.install(|| self.play(&scenarios))
    }

    fn play(&self, scenarios: &[Scenario]) -> Result<ExitCode> {
        let mut outcomes = Vec::new();
        for (scenario, path) in scenarios.iter().zip(&self.scenarios) {
            let seeds = self.seeds.or(self.seed.map(Seeds::one)).unwrap_or(scenario.seeds);
            // It draws only where standard error is a terminal.
            let style =
                ProgressStyle::with_template("{bar:30} {human_pos}/{human_len} seeds, {eta} left")?;
            let progress = ProgressBar::new(seeds.count).with_style(style);
            let outcome = Outcome::new(scenario, path, seeds, &self.out, || progress.inc(1))?;
            progress.finish_and_clear();
            let text =
                if self.json { serde_json::to_string(&outcome)? } else { story::tell(&outcome) };
            _ = writeln!(std::io::stdout(), "{text}");
            outcomes.push(outcome);
        }
        let first_failure = outcomes.iter().find(|outcome| !outcome.passed);
        if let Some(path) = &self.html {
            write(path, &first_failure.unwrap_or(&outcomes[0]).timeline())?;
        }
        if let Some(path) = &self.junit {
            write(path, &junit::report(&outcomes)?)?;
        }
        Ok(if first_failure.is_some() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

fn load(path: &Path) -> Result<Scenario> {
    let scenario = Scenario::load(path)?;
    ensure!(
        scenario.has_actors(),
        "{}: it has no actors; add a table such as [actors.alice]",
        path.display()
    );
    Ok(scenario)
}

/// Refuses, before anything runs, a report that would replace a scenario or a folder.
pub fn check_output(output: &Path, scenarios: &[PathBuf]) -> Result<()> {
    let place = output.canonicalize().ok();
    let is_input =
        place.is_some() && scenarios.iter().any(|path| path.canonicalize().ok() == place);
    let is_scenario = is_input || output.extension().is_some_and(|extension| extension == "toml");
    ensure!(!is_scenario, "{} is a scenario; give the report a file of its own", output.display());
    ensure!(!output.is_dir(), "{} is a folder; give the report a file's name", output.display());
    Ok(())
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    let written = path
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(path, text));
    written.with_context(|| format!("cannot write {}", path.display()))
}
