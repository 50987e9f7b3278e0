//! What the observer concludes.

use std::collections::BTreeSet;

use locksim_cluster::Text;
use locksim_node::Millis;
use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FindingKind {
    TwoHolders,
    LostLock,
    Deadlock,
    LeakedLock,
    DoubleAcquire,
    ForeignRelease,
    TypeClash,
    StaleWrite,
    Stuck,
    InternalError,
    SuspectedDeadlock,
    LockOrder,
    UnlockNotHeld,
    UnfiredRule,
    ObserverLimit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// How a lock was taken from its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    LeaseExpired,
    Failover,
    Restart,
    Deleted,
    Forced,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    pub cause: Option<Cause>,
    pub locks: Vec<String>,
    pub owners: Vec<String>,
    /// Virtual time, in Unix milliseconds.
    pub at_ms: Millis,
    pub message: String,
    /// The numbers of the history's events that tell its story.
    pub events: Vec<u64>,
}

impl Finding {
    pub fn new(kind: FindingKind, at_ms: Millis, message: String) -> Self {
        let is_error = kind < FindingKind::SuspectedDeadlock;
        let severity = if is_error { Severity::Error } else { Severity::Warning };
        let (locks, owners, events) = Default::default();
        Self { kind, severity, cause: None, locks, owners, at_ms, message, events }
    }

    pub fn about<'a>(
        self,
        locks: impl IntoIterator<Item = &'a [u8]>,
        owners: impl IntoIterator<Item = &'a [u8]>,
    ) -> Self {
        let locks = locks.into_iter().map(as_string).collect();
        Self { locks, owners: owners.into_iter().map(as_string).collect(), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn has_same_locks(&self, other: &Self) -> bool {
        self.locks.len() == other.locks.len() && self.locks.iter().all(|l| other.locks.contains(l))
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} [{}]: {}", self.severity, self.kind, self.message)
    }
}

/// A name for JSON: itself if it is text, and escaped if it is not.
pub(crate) fn as_string(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| Text(bytes).to_string(), str::to_owned)
}

#[derive(Default)]
pub struct Findings {
    all: Vec<Finding>,
    /// How many of them have been announced.
    announced: usize,
    retractions: Vec<String>,
    /// What each bound that was reached made the observer forget.
    limits: BTreeSet<&'static str>,
}

impl Findings {
    /// More of one kind tell nothing new, and must not crowd out another kind.
    pub const MAX_PER_KIND: usize = 200;

    pub fn all(&self) -> &[Finding] {
        &self.all
    }

    pub fn push(&mut self, finding: Finding) {
        if self.all.iter().filter(|known| known.kind == finding.kind).count() < Self::MAX_PER_KIND {
            self.all.push(finding);
        } else {
            self.reach_limit("findings past the first 200 of a kind were not kept");
        }
    }

    /// For a state of affairs, which recurs without being news.
    pub(crate) fn push_once(&mut self, finding: Finding) {
        if !self.has(finding.kind, &finding) {
            self.push(finding);
        }
    }

    /// Whether there is a finding of this kind about the same locks as `like`.
    pub(crate) fn has(&self, kind: FindingKind, like: &Finding) -> bool {
        self.all.iter().any(|known| known.kind == kind && known.has_same_locks(like))
    }

    pub(crate) fn withdraw(&mut self, is_void: impl Fn(&Finding) -> bool) {
        while let Some(index) = self.all.iter().position(&is_void) {
            let Finding { kind, locks, .. } = self.all.remove(index);
            if index < self.announced {
                self.announced -= 1;
                let locks = locks.join(", ");
                self.retractions.push(format!("withdrawn: {kind} on {}", Text(locks.as_bytes())));
            }
        }
    }

    /// The lines for the log since the last call.
    pub fn take_news(&mut self) -> Vec<String> {
        let fresh = self.all[self.announced..].iter().map(Finding::to_string);
        let news = self.retractions.drain(..).chain(fresh).collect();
        self.announced = self.all.len();
        news
    }

    pub fn has_news(&self) -> bool {
        self.announced < self.all.len() || !self.retractions.is_empty()
    }

    pub(crate) fn reach_limit(&mut self, forgotten: &'static str) {
        self.limits.insert(forgotten);
    }

    pub(crate) fn limits(&self, now: Millis) -> impl Iterator<Item = Finding> {
        self.limits.iter().map(move |forgotten| {
            let message = format!(
                "The observer reached a bound: {forgotten}. A fault may have gone unseen. RESET \
                 between tests, or leave names out with OBSERVE EXCLUDE."
            );
            Finding::new(FindingKind::ObserverLimit, now, message)
        })
    }
}
