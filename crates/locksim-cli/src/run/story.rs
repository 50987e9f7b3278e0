//! An outcome as a few lines for the terminal.

use itertools::Itertools;
use locksim_world::Text;

use super::outcome::{Case, Outcome};

const WIDTH: usize = 96;
const MAX_LISTED: usize = 6;
const MAX_TOLD_CASES: usize = 5;

pub fn tell(outcome: &Outcome) -> String {
    let (verdict, name) =
        (if outcome.passed { "PASS" } else { "FAIL" }, Text(outcome.name.as_bytes()));
    let count = match outcome.failed_seeds.len() {
        _ if outcome.runs == 1 => format!("seed {}", outcome.groups[0].first_seed),
        0 => format!("{} seeds", outcome.runs),
        failed => format!("{failed} of {} seeds failed", outcome.runs),
    };
    [format!("{verdict}  {name} ({count})")].into_iter().chain(details(outcome)).join("\n")
}

pub fn details(outcome: &Outcome) -> Vec<String> {
    let missing =
        outcome.missing.iter().map(|kind| format!("  expected {kind}, which no run gave"));
    let mut lines: Vec<String> =
        missing.chain(outcome.misfires.iter().map(|finding| wrap(&finding.message, 2))).collect();
    for (rank, case) in outcome.groups.iter().enumerate() {
        if let Some(runs) = case.runs.filter(|_| outcome.runs > 1) {
            let seeds = if runs == 1 { "seed" } else { "seeds" };
            let note = if case.expected { ", as expected" } else { "" };
            lines.push(format!(
                "  {} in {runs} {seeds}, first {}{note}",
                case.errors, case.first_seed
            ));
        }
        // Where a sweep passed, its counts say enough.
        if outcome.runs == 1 || (!case.expected && rank < MAX_TOLD_CASES) {
            lines.extend(case_lines(case, if outcome.runs == 1 { 2 } else { 4 }));
        }
    }
    lines
}

fn case_lines(case: &Case, indent: usize) -> Vec<String> {
    let list = |label: &str, items: Vec<String>| {
        let rest =
            (items.len() > MAX_LISTED).then(|| format!("… and {} more", items.len() - MAX_LISTED));
        let shown = items.into_iter().take(MAX_LISTED).map(|item| format!("{label}{item}"));
        shown.chain(rest).map(|line| wrap(&line, indent)).collect::<Vec<_>>()
    };
    let findings = case.findings.iter().map(ToString::to_string).collect();
    let file = case.shrunk.iter().cloned().collect();
    [
        list("fault ", case.faults.clone()),
        list("throw ", case.throws.clone()),
        list("", findings),
        list("shrunk to ", file),
    ]
    .concat()
}

pub fn wrap(text: &str, indent: usize) -> String {
    let (first, rest) = (" ".repeat(indent), " ".repeat(indent + 2));
    let options = textwrap::Options::new(WIDTH).initial_indent(&first).subsequent_indent(&rest);
    let options = options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&Text(text.as_bytes()).to_string(), options)
}
