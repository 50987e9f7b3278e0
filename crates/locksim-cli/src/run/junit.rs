//! Outcomes as JUnit XML, which CI servers show.

use anyhow::Result;
use itertools::Itertools;
use locksim_world::Text;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::outcome::Outcome;
use super::story::details;

pub fn report(outcomes: &[Outcome]) -> Result<String> {
    let (mut report, mut suite) = (Report::new("locksim"), TestSuite::new("locksim"));
    suite.add_test_cases(outcomes.iter().map(test_case));
    Ok(report.add_test_suite(suite).to_string()?)
}

fn test_case(outcome: &Outcome) -> TestCase {
    let (story, mut status) = (details(outcome).join("\n"), TestCaseStatus::success());
    if !outcome.passed {
        let unexpected =
            outcome.groups.iter().filter(|case| !case.expected).map(|case| case.errors.clone());
        let missing = outcome.missing.iter().map(|kind| format!("no {kind}"));
        let misfire = outcome.misfires.first().map(|_| "a fault never fired".to_owned());
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status
            .set_message(unexpected.chain(missing).chain(misfire).join("; "))
            .set_description(story.as_str());
    }
    let mut case = TestCase::new(Text(outcome.name.as_bytes()).to_string(), status);
    case.set_classname(Text(outcome.file.as_bytes()).to_string()).set_system_out(story);
    case
}
