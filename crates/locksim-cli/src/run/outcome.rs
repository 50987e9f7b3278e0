//! What came of one scenario, in the shape that `--json` prints.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use locksim::{Finding, FindingKind};
use locksim_chaos::{Fault, Group, Run, Scenario, Seeds, Sight, Throw, run, sweep};
use locksim_world::Span;
use serde::Serialize;

/// More ways to fail than this are listed, and not shrunk.
const MAX_SHRUNK: usize = 5;

#[derive(Serialize)]
pub struct Outcome {
    pub name: String,
    pub file: String,
    pub passed: bool,
    pub runs: u64,
    pub failed_seeds: Vec<u64>,
    /// Those of the first seed of each group, and the faults that never fired.
    pub findings: Vec<SeededFinding>,
    pub history_hash: String,
    /// Expected, and found in no run.
    pub missing: Vec<FindingKind>,
    pub groups: Vec<Case>,
    #[serde(skip)]
    pub misfires: Vec<Finding>,
    /// What the timeline shows.
    #[serde(skip)]
    exhibit: (Scenario, u64),
}

#[derive(Serialize)]
pub struct SeededFinding {
    #[serde(flatten)]
    finding: Finding,
    seed: Option<u64>,
}

/// The seeds that gave the same errors, told by the smallest example.
#[derive(Serialize)]
pub struct Case {
    pub errors: String,
    pub expected: bool,
    /// `None` for the runs without errors.
    pub runs: Option<usize>,
    pub first_seed: u64,
    /// The file of the shrunk scenario.
    pub shrunk: Option<String>,
    pub faults: Vec<String>,
    pub throws: Vec<String>,
    #[serde(skip)]
    pub findings: Vec<Finding>,
}

impl Outcome {
    pub fn new(
        scenario: &Scenario,
        path: &Path,
        seeds: Seeds,
        out: &Path,
        on_run: impl Fn() + Sync,
    ) -> Result<Self> {
        let sweep = sweep(scenario, seeds, on_run);
        let mut outcome = Self {
            name: scenario.name.clone(),
            file: path.display().to_string(),
            passed: sweep.passed(),
            runs: sweep.runs,
            failed_seeds: sweep.failed_seeds(seeds),
            findings: Vec::new(),
            history_hash: format!("{:016x}", sweep.history_hash),
            missing: sweep.missing,
            groups: Vec::new(),
            misfires: sweep.misfires,
            exhibit: (scenario.clone(), sweep.groups[0].seeds[0]),
        };
        for (rank, group) in sweep.groups.iter().enumerate() {
            let first = run(scenario, group.seeds[0], Sight::Told);
            let seeded = |finding: &Finding| SeededFinding {
                finding: finding.clone(),
                seed: Some(first.seed),
            };
            outcome.findings.extend(first.findings.iter().map(seeded));
            let is_shrunk = !group.is_expected && rank < MAX_SHRUNK && scenario.draws_faults();
            let case = if is_shrunk {
                outcome.shrink(scenario, group, path, out)?
            } else {
                Case::new(group, first)
            };
            outcome.groups.push(case);
        }
        let unseeded = |finding: &Finding| SeededFinding { finding: finding.clone(), seed: None };
        outcome.findings.extend(outcome.misfires.iter().map(unseeded));
        Ok(outcome)
    }

    fn shrink(
        &mut self,
        scenario: &Scenario,
        group: &Group,
        path: &Path,
        out: &Path,
    ) -> Result<Case> {
        let shrunk = group.shrink(scenario);
        let seed = shrunk.scenario.seeds.first;
        // The seed tells apart the groups, and the ranges that machines run side by side.
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let file = out.join(format!("{stem}.{}.{seed}.toml", group.kinds().join("+")));
        super::write(&file, &shrunk.text)?;
        let case = Case::new(group, run(&shrunk.scenario, seed, Sight::Told));
        if self.groups.is_empty() {
            self.exhibit = (shrunk.scenario, seed);
        }
        Ok(Case { shrunk: Some(file.display().to_string()), ..case })
    }

    pub fn timeline(&self) -> String {
        let (scenario, seed) = &self.exhibit;
        let run = run(scenario, *seed, Sight::Told);
        run.world.timeline(&scenario.name, &run.findings)
    }
}

impl Case {
    fn new(group: &Group, run: Run) -> Self {
        let start = run.world.cluster().setup().start;
        let fault = |fault: &Fault| format!("at {}: {}", Span(fault.at), fault.deed);
        let throw = |throw: &Throw| {
            format!(
                "at {}: {}: {}: {}",
                Span(throw.at - start),
                throw.actor,
                throw.step,
                throw.cause
            )
        };
        Self {
            errors: group.title(),
            expected: group.is_expected,
            runs: (!group.signature.is_empty()).then_some(group.seeds.len()),
            first_seed: group.seeds[0],
            shrunk: None,
            faults: run.faults.iter().map(fault).collect(),
            throws: run.throws.iter().map(throw).collect(),
            findings: run.findings,
        }
    }
}
