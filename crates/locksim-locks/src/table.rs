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

    /// Makes room for one more, and returns the lock that had to go.
    pub fn make_room(&mut self) -> Option<Lock> {
        if self.locks.len() < MAX_LOCKS {
            return None;
        }
        let mut sample = (1..=EVICTION_SAMPLE).map(|step| (self.hand + step) % MAX_LOCKS);
        let is_idle = |&index: &usize| self.locks[index].holds.is_empty();
        self.hand = sample.clone().find(is_idle).or(sample.next_back())?;
        let (id, lock) = self.locks.swap_remove_index(self.hand)?;
        self.listened.swap_remove(&id);
        Some(lock)
    }
}
