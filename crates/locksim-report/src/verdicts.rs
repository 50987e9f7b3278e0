//! Findings, tied to the lanes and bars that show them.

use locksim_cluster::Text;
use locksim_locks::{Cause, Finding, FindingKind, Severity};
use locksim_node::Millis;
use serde::Serialize;

use crate::bar::{Bar, BarKind, Point};
use crate::names::Names;

#[derive(Debug, Serialize)]
pub(crate) struct Verdict {
    kind: FindingKind,
    severity: Severity,
    cause: Option<Cause>,
    message: String,
    at: Millis,
    /// In a deadlock, each waits for the lock at the same index, which the next one holds.
    lanes: Vec<usize>,
    locks: Vec<usize>,
    events: Vec<u64>,
    /// When two owners both took the lock for theirs.
    overlap: Option<(Point, Point)>,
}

impl Verdict {
    pub fn new(finding: &Finding, bars: &[Bar], names: &mut Names) -> Self {
        let mut verdict = Self {
            kind: finding.kind,
            severity: finding.severity,
            cause: finding.cause,
            message: Text(finding.message.as_bytes()).to_string(),
            at: finding.at_ms,
            lanes: finding.owners.iter().map(|id| names.owner_lane(id.as_bytes())).collect(),
            locks: finding.locks.iter().map(|name| names.lock(name.as_bytes())).collect(),
            events: finding.events.clone(),
            overlap: None,
        };
        if finding.kind == FindingKind::TwoHolders {
            verdict.overlap = verdict.find_overlap(bars);
        }
        verdict
    }

    fn find_overlap(&self, bars: &[Bar]) -> Option<(Point, Point)> {
        let (&[one, other], &[lock]) = (&self.lanes[..], &self.locks[..]) else { return None };
        let (one, other) = (self.tenure(one, lock, bars)?, self.tenure(other, lock, bars)?);
        let from = one.0.max(other.0);
        Some((from, one.1.min(other.1).max(from)))
    }

    /// The hold that the finding cites, or else the last before it, with the belief that followed.
    fn tenure(&self, lane: usize, lock: usize, bars: &[Bar]) -> Option<(Point, Point)> {
        let own = || bars.iter().filter(|bar| bar.lane == lane && bar.subject == Some(lock));
        let holds = own().filter(|bar| bar.kind == BarKind::Hold && bar.from.0 <= self.at);
        let hold = holds.max_by_key(|hold| self.events.contains(&hold.from.1))?;
        let belief = own().find(|bar| bar.kind == BarKind::Belief && bar.from == hold.to);
        Some((hold.from, belief.unwrap_or(hold).to))
    }
}
