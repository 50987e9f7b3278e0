//! Many seeds of one scenario, on every core.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use locksim_world::{Cause, Finding, FindingKind, Span};
use rayon::prelude::*;

use crate::scenario::EPOCH;
use crate::{Run, Scenario, Seeds, Sight, run};

/// The kinds and causes of a run's errors. Runs that share them failed in the same way.
pub(crate) type Signature = BTreeSet<(FindingKind, Option<Cause>)>;

/// The seeds that gave the same errors, or none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub signature: Signature,
    /// In order. Where there are no errors, only the first.
    pub seeds: Vec<u64>,
    /// Whether the scenario expects all of its errors.
    pub is_expected: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sweep {
    pub runs: u64,
    /// Unexpected ones first, then those with most kinds of error, then by first seed.
    pub groups: Vec<Group>,
    /// Expected, and found in no run.
    pub missing: Vec<FindingKind>,
    /// The scheduled faults that fired in no run.
    pub misfires: Vec<Finding>,
    /// The sum of the runs' own, so that it does not depend on how they were shared out.
    pub history_hash: u64,
}

#[derive(Default)]
struct Tally {
    seeds: BTreeMap<Signature, Vec<u64>>,
    /// `None` before the first run.
    misfires: Option<Vec<Option<String>>>,
    history_hash: u64,
}

impl Run {
    pub(crate) fn signature(&self) -> Signature {
        self.findings
            .iter()
            .filter(|finding| finding.is_error())
            .map(|f| (f.kind, f.cause))
            .collect()
    }
}

impl Tally {
    fn of(run: Run) -> Self {
        let seeds = BTreeMap::from([(run.signature(), vec![run.seed])]);
        Self { seeds, history_hash: run.history_hash(), misfires: Some(run.misfires) }
    }

    /// `later` holds higher seeds.
    fn merge(mut self, later: Self) -> Self {
        for (signature, seeds) in later.seeds {
            let limit = if signature.is_empty() { 1 } else { usize::MAX };
            let known = self.seeds.entry(signature).or_default();
            known.extend(seeds);
            known.truncate(limit);
        }
        let both = |a: Vec<Option<String>>, b: Vec<Option<String>>| {
            a.into_iter().zip(b).map(|(a, b)| b.and(a)).collect()
        };
        let misfires = self.misfires.into_iter().chain(later.misfires).reduce(both);
        Self {
            seeds: self.seeds,
            misfires,
            history_hash: self.history_hash.wrapping_add(later.history_hash),
        }
    }
}

/// Uses rayon's current pool, and gives the same result for any number of threads.
pub fn sweep(scenario: &Scenario, seeds: Seeds, on_run: impl Fn() + Sync) -> Sweep {
    let one = |offset: usize| {
        on_run();
        Tally::of(run(scenario, seeds.first + offset as u64, Sight::Told))
    };
    let tally =
        (0..seeds.count as usize).into_par_iter().map(one).reduce(Tally::default, Tally::merge);
    let found: BTreeSet<FindingKind> =
        tally.seeds.keys().flatten().map(|&(kind, _)| kind).collect();
    let group = |(signature, seeds): (Signature, Vec<u64>)| {
        let is_expected = signature.iter().all(|(kind, _)| scenario.expected.contains(kind));
        Group { signature, seeds, is_expected }
    };
    let rank = |group: &Group| {
        (group.is_expected, std::cmp::Reverse(group.kinds().count()), group.seeds[0])
    };
    let misfire = |(fault, cause): (&crate::Fault, Option<String>)| {
        let message =
            format!("The fault at {}, {}, never fired: {}.", Span(fault.at), fault.deed, cause?);
        Some(Finding::new(FindingKind::UnfiredRule, EPOCH + fault.at, message))
    };
    Sweep {
        runs: seeds.count,
        groups: tally.seeds.into_iter().map(group).sorted_by_key(rank).collect(),
        missing: scenario.expected.iter().copied().filter(|kind| !found.contains(kind)).collect(),
        misfires: scenario
            .faults
            .iter()
            .zip(tally.misfires.unwrap_or_default())
            .filter_map(misfire)
            .collect(),
        history_hash: tally.history_hash,
    }
}

impl Group {
    pub fn kinds(&self) -> impl Iterator<Item = FindingKind> {
        self.signature.iter().map(|&(kind, _)| kind).dedup()
    }

    /// Such as `two-holders (failover), lost-lock (failover)`.
    pub fn title(&self) -> String {
        let part = |(kind, cause): &(FindingKind, Option<Cause>)| {
            cause.map_or(kind.to_string(), |cause| format!("{kind} ({cause})"))
        };
        self.signature.iter().map(part).join(", ")
    }
}

impl Sweep {
    pub fn passed(&self) -> bool {
        self.missing.is_empty()
            && self.misfires.is_empty()
            && self.groups.iter().all(|group| group.is_expected)
    }

    /// Those with an unexpected error. If something expected happened in no run, all have failed.
    pub fn failed_seeds(&self, seeds: Seeds) -> Vec<u64> {
        let unexpected = self.groups.iter().filter(|group| !group.is_expected);
        match unexpected.flat_map(|group| group.seeds.iter().copied()).sorted().collect::<Vec<_>>()
        {
            none if none.is_empty() && !self.passed() => {
                (seeds.first..).take(seeds.count as usize).collect()
            }
            failed => failed,
        }
    }
}
