//! What is known beyond any one lock.

use std::collections::BTreeMap;
use std::sync::Arc;

use locksim_cluster::{Cluster, Topology};
use locksim_node::{ClientId, Key, Millis, NodeId, StableMap};
use smallvec::SmallVec;

use crate::Findings;
use crate::hold::Moment;
use crate::order::Order;
use crate::receipts::Line;
use crate::table::LockId;
use crate::trail::Trail;

/// How many of an owner's locks count for the order in which it takes others.
const MAX_ORDERED: usize = 16;
/// This many owners keep their record between holds, which spares making it anew for each.
const KEPT_OWNERS: usize = 1024;

/// An owner that holds something or has done, or that a harness has spoken of.
#[derive(Default)]
pub(crate) struct Owner {
    pub holding: usize,
    /// Its first and latest locks, each with whether it only reads.
    pub held: SmallVec<[(LockId, bool); 1]>,
    /// The lock that last refused it.
    pub awaits: Option<LockId>,
    pub told: Option<Box<Told>>,
}

/// What a harness has said of an owner.
#[derive(Default)]
pub(crate) struct Told {
    pub name: Option<String>,
    pub source: Option<Arc<str>>,
    /// Whether it reports its waits, so that no other sign of waiting counts.
    pub reports_waits: bool,
    /// The lock, and when the wait ends; `None` for never.
    pub wait: Option<(Key, Option<Millis>)>,
    /// The lock whose next grant has a watchdog.
    pub renews: Option<Key>,
}

#[derive(Default)]
pub(crate) struct Ledger {
    /// Times in messages count from here.
    pub origin: Millis,
    pub owners: StableMap<Key, Owner>,
    pub lines: StableMap<ClientId, Line>,
    pub findings: Findings,
    pub trail: Trail,
    pub order: Order,
    /// The masters whose data will stand.
    pub masters: Vec<NodeId>,
    pub last_promotion: u64,
    pub died_at: BTreeMap<NodeId, Millis>,
    pub has_forgotten_locks: bool,
}

/// One event, with all that is needed to judge it.
pub(crate) struct Scene<'a> {
    pub ledger: &'a mut Ledger,
    pub cluster: &'a Cluster,
    pub moment: Moment,
    pub client: ClientId,
}

impl Scene<'_> {
    pub fn now(&self) -> Millis {
        self.moment.at
    }

    /// Whether it happens on a master that has been replaced and does not know.
    pub fn is_stale(&self) -> bool {
        !self.ledger.masters.contains(&self.moment.node)
    }
}

pub(crate) fn needs_quorum(cluster: &Cluster) -> bool {
    cluster.layout().topology == Topology::Redlock
}

impl Ledger {
    pub fn told(&self, owner: &[u8]) -> Option<&Told> {
        self.owners.get(owner)?.told.as_deref()
    }

    pub fn add_holding(&mut self, owner: &Key, lock: &LockId, only_reads: bool) {
        let owner = self.owners.entry(owner.clone()).or_default();
        if owner.held.len() == MAX_ORDERED {
            owner.held.remove(MAX_ORDERED / 2);
        }
        owner.held.push((lock.clone(), only_reads));
        owner.holding += 1;
    }

    pub fn drop_holding(&mut self, owner: &[u8], lock: &LockId) {
        let Some((index, _, owner)) = self.owners.get_full_mut(owner) else { return };
        if let Some(position) = owner.held.iter().rposition(|(held, _)| held == lock) {
            owner.held.remove(position);
        }
        owner.holding = owner.holding.saturating_sub(1);
        if owner.holding == 0 {
            owner.awaits = None;
        }
        if owner.holding == 0 && owner.told.is_none() && index >= KEPT_OWNERS {
            self.owners.swap_remove_index(index);
        }
    }
}
