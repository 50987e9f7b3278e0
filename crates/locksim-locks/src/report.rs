//! The observer's answers.

use itertools::Itertools;
use locksim_cluster::{Cluster, Text};
use locksim_node::Millis;
use serde::Serialize;

use crate::finding::as_string;
use crate::hold::Hold;
use crate::ledger::needs_quorum;
use crate::lock::{Lock, Standing};
use crate::stories::Teller;
use crate::{Finding, FindingKind, LockKind, Mark, Observer};

/// A lock that is held or waited for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LockStatus {
    pub name: String,
    pub kind: LockKind,
    /// The master that has its key; `None` for a Redlock.
    pub node: Option<String>,
    pub holders: Vec<Holder>,
    pub waiters: Vec<String>,
    /// `None` if it is free or has no expiry.
    pub ttl_ms: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Holder {
    /// `?` for a semaphore's permits, which have none.
    pub owner: String,
    pub count: i64,
}

/// How a lock has been used. Times are virtual.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LockStats {
    pub name: String,
    pub kind: LockKind,
    /// Re-entries do not count.
    pub acquisitions: u64,
    pub failed_attempts: u64,
    pub renewals: u64,
    pub wait_total_ms: Millis,
    pub wait_max_ms: Millis,
    /// Holds that have not ended count up to now.
    pub hold_total_ms: Millis,
    pub hold_max_ms: Millis,
}

fn shown_kind(lock: &Lock, cluster: &Cluster) -> LockKind {
    if needs_quorum(cluster) { LockKind::Redlock } else { lock.kind }
}

impl Observer {
    fn by_name(&self) -> impl Iterator<Item = &Lock> {
        self.table.locks.values().sorted_by(|a, b| a.name().cmp(b.name()))
    }

    pub fn locks(&self, cluster: &Cluster) -> Vec<LockStatus> {
        self.by_name().filter_map(|lock| self.status(lock, cluster)).collect()
    }

    /// `None` if nobody holds it or waits for it.
    pub fn lock(&self, name: &[u8], cluster: &Cluster) -> Option<LockStatus> {
        self.table.named(name).find_map(|index| self.status(&self.table.locks[index], cluster))
    }

    fn status(&self, lock: &Lock, cluster: &Cluster) -> Option<LockStatus> {
        let holder = |hold: &Hold| Holder { owner: as_string(hold.owner()), count: hold.count };
        let permits =
            (lock.permits > 0).then(|| Holder { owner: "?".to_owned(), count: lock.permits });
        let holders: Vec<Holder> = lock.holders().map(holder).chain(permits).collect();
        let waiters: Vec<String> =
            lock.waiters(&self.ledger, cluster).map(|w| as_string(w)).collect();
        (!holders.is_empty() || !waiters.is_empty()).then(|| LockStatus {
            name: as_string(lock.name()),
            kind: shown_kind(lock, cluster),
            node: (!needs_quorum(cluster)).then(|| cluster.layout().name(lock.home)),
            holders,
            waiters,
            ttl_ms: lock.read(&self.ledger.masters, cluster).1.map(|at| at - cluster.now()),
        })
    }

    pub fn stats(&self, cluster: &Cluster) -> Vec<LockStats> {
        let stats = |lock: &Lock| {
            let (tally, mut holds) = (&lock.tally, lock.tally.holds);
            lock.holders().for_each(|hold| holds.add(cluster.now() - hold.grant.moment.at));
            LockStats {
                name: as_string(lock.name()),
                kind: shown_kind(lock, cluster),
                acquisitions: tally.acquisitions,
                failed_attempts: tally.failed_attempts,
                renewals: tally.renewals,
                wait_total_ms: tally.waits.total,
                wait_max_ms: tally.waits.longest,
                hold_total_ms: holds.total,
                hold_max_ms: holds.longest,
            }
        };
        self.by_name().map(stats).collect()
    }

    /// The checks that make sense only when a test is over.
    pub fn final_checks(&self, cluster: &Cluster) -> Vec<Finding> {
        let sure = self.table.locks.values().filter(|lock| lock.standing == Standing::Sure);
        let mut leaks = crate::Findings::default();
        for (lock, hold) in sure.flat_map(|lock| lock.holders().map(move |hold| (lock, hold))) {
            self.leak(lock, hold, cluster).into_iter().for_each(|leak| leaks.push_once(leak));
        }
        let limits = self.ledger.findings.limits(cluster.now()).chain(leaks.limits(cluster.now()));
        leaks.all().iter().cloned().chain(limits.dedup()).collect()
    }

    fn leak(&self, lock: &Lock, hold: &Hold, cluster: &Cluster) -> Option<Finding> {
        let why = match hold.lease_end {
            None => "it has no expiry",
            Some(_) if hold.is_renewed(&self.ledger, cluster) => "it is still being renewed",
            Some(_) => return None,
        };
        let tell = Teller(&self.ledger, cluster);
        let (name, now, acquired) =
            (Text(lock.name()), tell.time(cluster.now()), tell.acquired(&hold.grant));
        let message = format!(
            "{name} is still held at {now}, and {why}. {acquired}. Release it on every path, an \
             interrupted acquire included; until then only forceUnlock or DEL frees it."
        );
        let finding = Finding::new(FindingKind::LeakedLock, cluster.now(), message);
        Some(Finding {
            events: vec![hold.grant.moment.seq],
            ..finding.about([lock.name()], [hold.owner()])
        })
    }

    /// The latest lock operations, oldest first.
    pub fn trail(&self) -> &std::collections::VecDeque<Mark> {
        &self.ledger.trail.0
    }

    /// What a harness has called an owner, or else its id.
    pub fn name_of(&self, owner: &[u8], cluster: &Cluster) -> String {
        Teller(&self.ledger, cluster).who(owner)
    }

    /// When its times count from.
    pub fn origin(&self) -> Millis {
        self.ledger.origin
    }
}
