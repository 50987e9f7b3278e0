//! The locks by name, within a bound.

use indexmap::Equivalent;
use locksim_node::{Key, Shard, StableMap};

use crate::lock::Lock;

pub(crate) const MAX_LOCKS: usize = 100_000;
/// How many locks are looked at for an idle one, before a busy one has to go.
const EVICTION_SAMPLE: usize = 32;
const DATABASES: Shard = 16;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct LockId {
    pub database: Shard,
    pub name: Key,
}

/// A [`LockId`] that borrows its name.
#[derive(Hash)]
struct Query<'a>(Shard, &'a [u8]);

impl Equivalent<LockId> for Query<'_> {
    fn equivalent(&self, id: &LockId) -> bool {
        self.0 == id.database && self.1 == &*id.name
    }
}

#[derive(Default)]
pub(crate) struct Table {
    pub locks: StableMap<LockId, Lock>,
    /// The locks whose channels have had subscribers.
    pub listened: indexmap::IndexSet<LockId, rustc_hash::FxBuildHasher>,
    /// Where the search for a lock to forget goes on.
    hand: usize,
}

impl Table {
    pub fn index_of(&self, database: Shard, name: &[u8]) -> Option<usize> {
        self.locks.get_index_of(&Query(database, name))
    }

    /// For those who know a name and not its database.
    pub fn named(&self, name: &[u8]) -> impl Iterator<Item = usize> {
        (0..DATABASES).filter_map(move |database| self.index_of(database, name))
    }

    /// Adds a lock that is not there. Returns its index, and the lock that had to go, if any.
    pub fn add(&mut self, lock: Lock) -> (usize, Option<Lock>) {
        if self.locks.len() < MAX_LOCKS {
            return (self.locks.insert_full(lock.id.clone(), lock).0, None);
        }
        let after = |step| (self.hand + step) % MAX_LOCKS;
        if self.hand.is_multiple_of(EVICTION_SAMPLE) {
            // Looked up together, the next to go reach the cache in little more time than one.
            for index in (1..=EVICTION_SAMPLE).map(after) {
                std::hint::black_box(self.locks.get_index_of(&self.locks.keys()[index]));
            }
        }
        let idle = (1..=EVICTION_SAMPLE).map(after).find(|&at| self.locks[at].holds.is_empty());
        self.hand = idle.unwrap_or(after(EVICTION_SAMPLE));
        let Ok(old) = self.locks.replace_index(self.hand, lock.id.clone()) else {
            unreachable!("the name is new")
        };
        self.listened.swap_remove(&old);
        (self.hand, Some(std::mem::replace(&mut self.locks[self.hand], lock)))
    }
}
