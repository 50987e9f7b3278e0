mod entries;
mod group;
mod id;
mod receipts;

use std::collections::BTreeMap;

pub(crate) use entries::{Entries, Entry, Threshold};
pub(crate) use group::{Consumer, Group, Pending};
pub(crate) use id::Id;
use receipts::Receipts;
use serde::{Deserialize, Serialize};

use crate::Key;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stream {
    pub entries: Entries,
    pub ledger: Ledger,
    pub groups: BTreeMap<Key, Group>,
    pub receipts: Receipts,
}

/// What a stream remembers of entries that may be gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    pub last_id: Id,
    /// Trimming does not count.
    pub max_deleted: Id,
    pub added: i64,
}

impl Stream {
    pub fn size(&self) -> usize {
        /// The first groups stand for all, so that a write takes no longer with thousands.
        const SAMPLE: usize = 16;
        let count = self.groups.len();
        let sampled: usize = self.groups.values().take(SAMPLE).map(Group::size).sum();
        self.entries.size() + sampled / count.clamp(1, SAMPLE) * count
    }

    /// Tells whether the entry was there.
    pub fn delete(&mut self, id: Id) -> bool {
        let found = self.entries.remove(id);
        if found {
            self.ledger.max_deleted = self.ledger.max_deleted.max(id);
        }
        found
    }

    pub fn progress(&self) -> Progress {
        let first = self.entries.first().map_or(Id::ZERO, |entry| entry.0);
        Progress { ledger: self.ledger, first, len: self.entries.len() as i64 }
    }
}

/// Works out how far groups have read, which a deletion in their way makes unknown.
#[derive(Clone, Copy)]
pub(crate) struct Progress {
    ledger: Ledger,
    pub first: Id,
    len: i64,
}

impl Progress {
    /// How many of the entries ever added lie at or before `id`.
    fn position(self, id: Id) -> Option<i64> {
        let Ledger { last_id, max_deleted, added } = self.ledger;
        if added == 0 || (self.len == 0 && id <= last_id) {
            Some(added)
        } else if id != Id::ZERO && id < max_deleted {
            None
        } else if id == last_id {
            Some(added)
        } else {
            let has_no_gaps = max_deleted == Id::ZERO || max_deleted < self.first;
            let trimmed = added.saturating_sub(self.len);
            (id < last_id && has_no_gaps && id <= self.first)
                .then(|| trimmed + i64::from(id == self.first))
        }
    }

    /// The group's own count, unless an entry was deleted at or after its place.
    fn trusted_count(self, group: &Group) -> Option<i64> {
        let deleted = self.ledger.max_deleted;
        group.entries_read.filter(|_| deleted == Id::ZERO || deleted < group.last_delivered)
    }

    /// Moves a group on to the next entry.
    pub fn advance(self, group: &mut Group, id: Id) {
        let counted = self.trusted_count(group).filter(|_| group.last_delivered >= self.first);
        group.entries_read = counted.map(|read| read.saturating_add(1)).or(self.position(id));
        group.last_delivered = id;
    }

    /// How many entries a group has yet to read.
    pub fn lag(self, group: &Group) -> Option<i64> {
        if self.len == 0 || group.last_delivered.max(self.ledger.max_deleted) < self.first {
            return Some(self.len);
        }
        let read = self.trusted_count(group).or(self.position(group.last_delivered))?;
        Some(self.ledger.added.saturating_sub(read))
    }
}
