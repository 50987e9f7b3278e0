mod expiry;
mod fetching;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::num::NonZeroI64;

use crate::deadlines::Deadlines;
use crate::value::Value;
use crate::{Key, Libraries, Millis, StableMap};

/// The part of a keyspace that one command works in: a hash slot in cluster mode, a numbered
/// database outside it.
pub type Shard = u16;

/// What a key takes besides its name and value: its entry, and its place in the indexes.
pub(crate) const KEY_OVERHEAD: usize = 128;

pub(crate) type Table = StableMap<Key, Entry>;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub value: Value,
    /// Private, because the index of deadlines must change with it.
    deadline: Option<NonZeroI64>,
    pub used_at: Cell<Millis>,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value && self.deadline == other.deadline
    }
}

impl Entry {
    pub fn deadline(&self) -> Option<Millis> {
        self.deadline.map(NonZeroI64::get)
    }

    pub fn is_live(&self, now: Millis) -> bool {
        self.deadline().is_none_or(|deadline| now < deadline)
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
    pub libraries: Libraries,
    /// When to look at each hash whose fields have deadlines: at the earliest one, or before it.
    field_deadlines: Deadlines<(Shard, Key)>,
    /// The size of every key, and of every value but the lent one.
    bytes: usize,
    /// The positions of the table and entry that were last handed out to be changed. Whatever
    /// moves an entry must first call [`Self::recall`].
    lent: Option<(usize, usize)>,
}

impl Keyspace {
    pub(crate) fn get(&self, shard: Shard, key: &[u8]) -> Option<&Entry> {
        self.tables.get(&shard)?.get(key)
    }

    pub(crate) fn get_mut(&mut self, shard: Shard, key: &[u8]) -> Option<&mut Entry> {
        let (position, _, table) = self.tables.get_full(&shard)?;
        let index = table.get_index_of(key)?;
        Some(self.lend(position, index))
    }

    fn lend(&mut self, table: usize, index: usize) -> &mut Entry {
        self.recall();
        self.lent = Some((table, index));
        let entry = &mut self.tables[table][index];
        self.bytes -= entry.value.size();
        entry
    }

    fn recall(&mut self) {
        (self.bytes, self.lent) = (self.size(), None);
    }

    /// About the bytes that the keys and values occupy.
    pub(crate) fn size(&self) -> usize {
        self.bytes + self.lent.map_or(0, |(table, index)| self.tables[table][index].value.size())
    }

    pub(crate) fn get_or_insert_with(
        &mut self,
        shard: Shard,
        key: &[u8],
        create: impl FnOnce() -> Value,
    ) -> &mut Entry {
        let table = self.tables.entry(shard);
        let (position, table) = (table.index(), table.or_default());
        let index = table.get_index_of(key).unwrap_or_else(|| {
            let entry = Entry { value: create(), deadline: None, used_at: Cell::new(0) };
            self.bytes += footprint(key, &entry);
            table.insert_full(key.into(), entry).0
        });
        self.lend(position, index)
    }

    pub(crate) fn insert(
        &mut self,
        shard: Shard,
        key: &[u8],
        value: Value,
        at: Option<Millis>,
        now: Millis,
    ) {
        let entry = self.get_or_insert_with(shard, key, || Value::String(Vec::new()));
        let old = std::mem::replace(&mut entry.value, value);
        entry.used_at.set(now);
        let fields_expire = old.next_field_deadline().or(entry.value.next_field_deadline());
        if entry.deadline() != at {
            self.set_deadline(shard, key, at);
        }
        if fields_expire.is_some() {
            self.schedule_fields(shard, key);
        }
    }

    pub(crate) fn remove(&mut self, shard: Shard, key: &[u8]) -> Option<Entry> {
        self.recall();
        let (key, entry) = self.tables.get_mut(&shard)?.swap_remove_entry(key)?;
        self.bytes -= footprint(&key, &entry);
        if self.field_deadlines.earliest().is_some() {
            self.field_deadlines.remove(&(shard, key.clone()));
        }
        if let Some(deadline) = entry.deadline() {
            self.deadlines.remove(&(deadline, shard, key));
        }
        Some(entry)
    }

    pub(crate) fn tables(&self) -> &StableMap<Shard, Table> {
        &self.tables
    }

    pub(crate) fn clear(&mut self, doomed: impl Fn(Shard) -> bool) {
        self.recall();
        for (_, table) in self.tables.extract_if(.., |&shard, _| doomed(shard)) {
            self.bytes -= table.into_iter().map(|(key, it)| footprint(&key, &it)).sum::<usize>();
        }
        self.renumber(|shard| (!doomed(shard)).then_some(shard));
    }

    pub(crate) fn swap(&mut self, a: Shard, b: Shard) {
        let other = |shard| {
            if shard == a {
                b
            } else if shard == b {
                a
            } else {
                shard
            }
        };
        let tables = std::mem::take(&mut self.tables).into_iter();
        self.tables = tables.map(|(shard, table)| (other(shard), table)).collect();
        self.renumber(|shard| Some(other(shard)));
    }

    /// Moves each deadline to the shard that its key is in now, if any.
    fn renumber(&mut self, new: impl Fn(Shard) -> Option<Shard>) {
        let old = std::mem::take(&mut self.deadlines).into_iter();
        self.deadlines = old.filter_map(|(at, shard, key)| Some((at, new(shard)?, key))).collect();
        for (at, (shard, key)) in std::mem::take(&mut self.field_deadlines).iter() {
            new(*shard).inspect(|&shard| self.field_deadlines.insert((shard, key.clone()), at));
        }
    }

    pub fn key_count(&self) -> usize {
        self.tables.values().map(Table::len).sum()
    }
}

fn footprint(key: &[u8], entry: &Entry) -> usize {
    KEY_OVERHEAD + key.len() + entry.value.size()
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
