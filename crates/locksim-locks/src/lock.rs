//! All that is known about one lock.

use locksim_node::{ClientId, Key, Millis, NodeId, Shard, StableMap};
use smallvec::SmallVec;

use crate::LockKind;
use crate::hold::Hold;
use crate::ledger::Scene;
use crate::listeners::Listener;
use crate::operation::{Act, Mode, Operation};
use crate::quorum::Ballot;
use crate::table::LockId;
use crate::trail::Step;
use crate::waiting::Waiter;

/// How sure it is that a key is a lock and not a cache entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    /// Set with `NX`, then read as data is.
    Read,
    Presumed,
    Sure,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub acquisitions: u64,
    pub failed_attempts: u64,
    pub renewals: u64,
    pub waits: Spans,
    pub holds: Spans,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Spans {
    pub total: Millis,
    pub longest: Millis,
}

impl Spans {
    pub fn add(&mut self, span: Millis) {
        (self.total, self.longest) = (self.total.saturating_add(span), self.longest.max(span));
    }
}

pub(crate) struct Lock {
    pub id: LockId,
    pub kind: LockKind,
    pub standing: Standing,
    pub shard: Shard,
    /// The master that has its key.
    pub home: NodeId,
    /// Those on the server, and those lost whose owners may still come back to them.
    pub holds: SmallVec<[Hold; 1]>,
    pub has_forgotten_holds: bool,
    /// Its acquire reads the token first, so a failed one looks like a failed renewal.
    pub is_acquired_by_reading: bool,
    /// Hashes of the owners whose last act was to release it.
    pub releasers: SmallVec<[u64; 2]>,
    /// A semaphore's permits that are out.
    pub permits: i64,
    pub tally: Tally,
    /// Most locks never have one.
    pub crowd: Option<Box<Crowd>>,
}

#[derive(Default)]
pub(crate) struct Crowd {
    pub waiters: StableMap<Key, Waiter>,
    pub listeners: StableMap<(ClientId, Key), Listener>,
    pub ballots: StableMap<Key, Ballot>,
}

impl Lock {
    pub fn new(id: LockId, operation: &Operation, home: NodeId) -> Self {
        Self {
            id,
            kind: operation.kind,
            standing: Standing::Presumed,
            shard: operation.shard,
            home,
            holds: SmallVec::new(),
            has_forgotten_holds: false,
            is_acquired_by_reading: false,
            releasers: SmallVec::new(),
            permits: 0,
            tally: Tally::default(),
            crowd: None,
        }
    }

    pub fn name(&self) -> &[u8] {
        &self.id.name
    }

    pub fn crowd(&mut self) -> &mut Crowd {
        self.crowd.get_or_insert_default()
    }

    pub fn holders(&self) -> impl Iterator<Item = &Hold> {
        self.holds.iter().filter(|hold| hold.is_on_server())
    }

    pub fn is_held(&self) -> bool {
        self.holders().next().is_some() || self.permits > 0
    }

    /// The owner's current hold, on the server or lost.
    pub fn position(&self, owner: &[u8], mode: &Mode) -> Option<usize> {
        let is_it = |h: &Hold| h.owner() == owner && h.mode == *mode && !h.is_superseded();
        self.holds.iter().rposition(is_it)
    }

    /// Learns what kind of lock this is. Tells whether the operation fits that kind.
    pub fn adopt_kind(&mut self, op: &Operation) -> bool {
        let is_same_family = (op.kind.is_hash() && self.kind.is_hash()) || op.kind == self.kind;
        let founds =
            matches!(op.act, Act::Granted(_)) || (op.is_sure && op.kind == LockKind::Semaphore);
        // Every hash lock shares some operations with the plain one.
        let says_more = op.is_sure && op.kind != LockKind::Plain;
        if (is_same_family && says_more) || (!is_same_family && founds) {
            self.kind = op.kind;
        }
        if op.is_sure {
            self.standing = Standing::Sure;
        }
        is_same_family || founds
    }

    /// What an operation meant, where its trace alone misleads.
    pub fn true_act(
        &mut self,
        op: &Operation,
        lease_end: Option<Millis>,
        scene: &Scene,
    ) -> Option<Act> {
        let is_gone = || scene.cluster.content(scene.moment.node, op.shard, op.lock).is_none();
        match op.act {
            Act::Granted(_) => {
                self.is_acquired_by_reading = op.reads_first;
                None
            }
            Act::RenewalMissed if op.reads_first && self.is_acquired_by_reading => {
                Some(Act::Refused(None))
            }
            // An expiry of zero deletes the key.
            Act::Renewed if lease_end.is_none() && is_gone() => Some(Act::Released(0)),
            _ => None,
        }
    }

    pub fn apply(&mut self, operation: &Operation, lease_end: Option<Millis>, scene: &mut Scene) {
        match operation.act {
            Act::Granted(count) => self.grant(operation, count, lease_end, scene),
            Act::Refused(told) => self.refuse(operation, told, scene),
            Act::Withdrew => _ = self.crowd().waiters.shift_remove(operation.owner),
            Act::Renewed => self.renew(operation, lease_end, scene),
            Act::RenewalMissed => self.miss_renewal(operation, scene),
            Act::Released(count) => self.release(operation, count, lease_end, scene),
            Act::ReleaseMissed { fresh } => self.miss_release(operation, fresh, scene),
            Act::Clashed => self.report_clash(operation, scene),
            Act::Permits(change) => {
                self.permits = self.permits.saturating_add(change).max(0);
                self.tally.acquisitions += u64::from(change > 0);
            }
        }
    }

    pub fn mark(&self, step: Step, owner: &Key, scene: &mut Scene) {
        scene.ledger.trail.push(scene.moment, step, &self.id.name, owner);
    }
}
