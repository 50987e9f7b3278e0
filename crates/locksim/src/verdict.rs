//! The end of a test.

use std::fmt;

use locksim_world::{Finding, FindingKind};

use crate::Sim;

/// A test's error findings were not those that it expected. It prints their stories.
#[derive(Clone, PartialEq, Eq)]
pub struct Violation {
    pub unexpected: Vec<Finding>,
    pub missing: Vec<FindingKind>,
}

impl Sim {
    /// The findings so far, and those that show only when a test is over, such as leaks.
    pub fn verdict(&self) -> Vec<Finding> {
        self.with_world(|world| world.verify())
    }

    /// Fails if there is any error finding.
    pub fn verify(&self) -> Result<(), Violation> {
        self.verify_expecting([])
    }

    /// Fails unless the kinds of the error findings are exactly these.
    pub fn verify_expecting(
        &self,
        kinds: impl IntoIterator<Item = FindingKind>,
    ) -> Result<(), Violation> {
        Violation::check(self.verdict(), kinds)
    }
}

impl Violation {
    /// Compares findings with the kinds that were expected.
    pub fn check(
        mut findings: Vec<Finding>,
        expected: impl IntoIterator<Item = FindingKind>,
    ) -> Result<(), Self> {
        let (found, missing): (Vec<_>, Vec<_>) = expected
            .into_iter()
            .partition(|&kind| findings.iter().any(|finding| finding.kind == kind));
        findings.retain(|finding| finding.is_error() && !found.contains(&finding.kind));
        if findings.is_empty() && missing.is_empty() {
            Ok(())
        } else {
            Err(Self { unexpected: findings, missing })
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the locks did not behave as expected")?;
        self.unexpected.iter().try_for_each(|finding| write!(f, "\n  {finding}"))?;
        self.missing
            .iter()
            .try_for_each(|kind| write!(f, "\n  expected {kind}, which did not happen"))
    }
}

/// `unwrap` and `?` in a test print this form, so it tells the story too.
impl fmt::Debug for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Violation {}
