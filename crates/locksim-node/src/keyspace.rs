use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::value::Value;
use crate::{Key, Millis, StableMap};

/// The part of a keyspace that one command works in: a hash slot in cluster mode, a numbered
/// database outside it.
pub type Shard = u16;

pub(crate) type Table = StableMap<Key, Entry>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub value: Value,
    /// Private, because the index of deadlines must change with it.
    deadline: Option<Millis>,
}

impl Entry {
    pub fn deadline(&self) -> Option<Millis> {
        self.deadline
    }

    pub fn is_live(&self, now: Millis) -> bool {
        self.deadline.is_none_or(|deadline| now < deadline)
    }
}

/// All of one node's data.
#[derive(Clone, Debug, Default)]
pub struct Keyspace {
    /// A table outlives its keys, so that a lock taken and released in a loop does not rebuild
    /// it, and so that a table's position can be part of a `SCAN` cursor.
    tables: StableMap<Shard, Table>,
    deadlines: BTreeSet<(Millis, Shard, Key)>,
    /// The source of each library of functions, by name. It is saved and copied with the keys.
    pub(crate) libraries: BTreeMap<String, Arc<[u8]>>,
}

impl Keyspace {
    pub(crate) fn get(&self, shard: Shard, key: &[u8]) -> Option<&Entry> {
        self.tables.get(&shard)?.get(key)
    }

    pub(crate) fn get_mut(&mut self, shard: Shard, key: &[u8]) -> Option<&mut Entry> {
        self.tables.get_mut(&shard)?.get_mut(key)
    }

    pub(crate) fn get_or_insert_with(
        &mut self,
        shard: Shard,
        key: &[u8],
        create: impl FnOnce() -> Value,
    ) -> &mut Entry {
        let table = self.tables.entry(shard).or_default();
        let index = table.get_index_of(key).unwrap_or_else(|| {
            table.insert_full(key.into(), Entry { value: create(), deadline: None }).0
        });
        &mut table[index]
    }

    pub(crate) fn insert(&mut self, shard: Shard, key: &[u8], value: Value, at: Option<Millis>) {
        let entry = self.get_or_insert_with(shard, key, || Value::String(Vec::new()));
        entry.value = value;
        if entry.deadline != at {
            self.set_deadline(shard, key, at);
        }
    }

    pub(crate) fn remove(&mut self, shard: Shard, key: &[u8]) -> Option<Entry> {
        let (key, entry) = self.tables.get_mut(&shard)?.swap_remove_entry(key)?;
        if let Some(deadline) = entry.deadline {
            self.deadlines.remove(&(deadline, shard, key));
        }
        Some(entry)
    }

    pub(crate) fn set_deadline(&mut self, shard: Shard, key: &[u8], deadline: Option<Millis>) {
        let table = self.tables.get_mut(&shard);
        let Some((key, entry)) = table.and_then(|table| table.get_key_value_mut(key)) else {
            return;
        };
        if let Some(old) = std::mem::replace(&mut entry.deadline, deadline) {
            self.deadlines.remove(&(old, shard, key.clone()));
        }
        if let Some(new) = deadline {
            self.deadlines.insert((new, shard, key.clone()));
        }
    }

    pub(crate) fn next_deadline(&self) -> Option<Millis> {
        self.deadlines.first().map(|&(deadline, ..)| deadline)
    }

    /// Removes the key with the earliest deadline, if `now` has reached it.
    pub(crate) fn pop_expired(&mut self, now: Millis) -> Option<(Shard, Key)> {
        self.next_deadline().filter(|&deadline| deadline <= now)?;
        let (_, shard, key) = self.deadlines.pop_first()?;
        self.tables[&shard].swap_remove(&key);
        Some((shard, key))
    }

    /// Each key's deadline and shard, earliest first.
    pub(crate) fn deadlines(&self) -> impl Iterator<Item = (Millis, Shard)> {
        self.deadlines.iter().map(|&(deadline, shard, _)| (deadline, shard))
    }

    pub(crate) fn tables(&self) -> &StableMap<Shard, Table> {
        &self.tables
    }

    pub(crate) fn clear(&mut self, doomed: impl Fn(Shard) -> bool) {
        self.tables.retain(|&shard, _| !doomed(shard));
        self.deadlines.retain(|&(_, shard, _)| !doomed(shard));
    }

    pub fn key_count(&self) -> usize {
        self.tables.values().map(Table::len).sum()
    }
}

/// Keyspaces are equal when they hold the same keys, values, deadlines and libraries, in any order.
impl PartialEq for Keyspace {
    fn eq(&self, other: &Self) -> bool {
        let mut used = self.tables.iter().filter(|(_, table)| !table.is_empty());
        self.key_count() == other.key_count()
            && self.libraries == other.libraries
            && used.all(|(shard, table)| other.tables.get(shard) == Some(table))
    }
}
