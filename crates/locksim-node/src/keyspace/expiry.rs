//! The deadlines of a keyspace's keys and fields.

use std::hash::BuildHasher;
use std::hint::black_box;
use std::num::NonZeroI64;

use indexmap::map::RawEntryApiV1;

use super::{Keyspace, Shard, Table};
use crate::value::{Hash, Value};
use crate::{Key, Millis};

/// With fewer keys than this, they are in the cache anyway.
const MANY_KEYS: usize = 30_000;
const FETCHED_AT_ONCE: usize = 64;

impl Keyspace {
    pub(crate) fn set_deadline(&mut self, shard: Shard, key: &[u8], deadline: Option<Millis>) {
        let table = self.tables.get_mut(&shard);
        let Some((key, entry)) = table.and_then(|table| table.get_key_value_mut(key)) else {
            return;
        };
        // The epoch itself is as long gone as the millisecond before it.
        let deadline = deadline.and_then(|at| NonZeroI64::new(at).or(NonZeroI64::new(-1)));
        if let Some(old) = std::mem::replace(&mut entry.deadline, deadline) {
            self.deadlines.remove(&(old.get(), shard, key.clone()));
        }
        if let Some(new) = deadline {
            self.deadlines.insert((new.get(), shard, key.clone()));
        }
    }

    /// Takes note of the deadlines of a hash's fields.
    pub(crate) fn schedule_fields(&mut self, shard: Shard, key: &[u8]) {
        match self.get(shard, key).and_then(|entry| entry.value.next_field_deadline()) {
            Some(deadline) => self.field_deadlines.insert((shard, key.into()), deadline),
            None => _ = self.field_deadlines.remove(&(shard, key.into())),
        }
    }

    /// A hash that may have fields to expire by `now`.
    pub(crate) fn hash_due(&self, now: Millis) -> Option<(Shard, Key)> {
        self.field_deadlines.due(now).next().cloned()
    }

    /// The shard of each hash that has a field with a deadline.
    pub(crate) fn expiring_hashes(&self) -> impl Iterator<Item = Shard> {
        self.field_deadlines.iter().filter_map(|(_, (shard, key))| {
            self.get(*shard, key)?.value.next_field_deadline().and(Some(*shard))
        })
    }

    /// Of a key or of a field.
    pub(crate) fn next_deadline(&self) -> Option<Millis> {
        let of_key = self.deadlines.first().map(|&(deadline, ..)| deadline);
        of_key.into_iter().chain(self.field_deadlines.earliest()).min()
    }

    /// Removes the key with the earliest deadline, if `now` has reached it.
    pub(crate) fn pop_expired(&mut self, now: Millis) -> Option<(Shard, Key)> {
        self.deadlines.first().filter(|&&(deadline, ..)| deadline <= now)?;
        let (_, shard, key) = self.deadlines.first()?.clone();
        self.remove_expired(shard, &key);
        Some((shard, key))
    }

    /// Each key's deadline and shard, earliest first.
    pub(crate) fn deadlines(&self) -> impl Iterator<Item = (Millis, Shard)> {
        self.deadlines.iter().map(|&(deadline, shard, _)| (deadline, shard))
    }

    /// Removes what is likely the key with the earliest deadline.
    pub(crate) fn remove_expired(&mut self, shard: Shard, key: &[u8]) {
        let count = self.deadlines.len();
        if count > MANY_KEYS && count.is_multiple_of(FETCHED_AT_ONCE) {
            self.fetch_next_to_expire(shard);
        }
        self.remove(shard, key);
    }

    /// Keys expire in an order that has nothing to do with where they lie, so each removal would
    /// wait for memory several times. The processor overlaps those waits only in a short loop, and
    /// so this makes one pass for each step of a lookup.
    #[cold]
    fn fetch_next_to_expire(&self, shard: Shard) {
        let next = self.deadlines.iter().take(FETCHED_AT_ONCE);
        let next = next.filter_map(|(_, shard, key)| Some((self.tables.get(shard)?, key)));
        // A table's last keys will fill the gaps.
        let last = self.tables.get(&shard).into_iter().flat_map(|table| {
            table.keys().rev().take(FETCHED_AT_ONCE).map(move |key| (table, key))
        });
        let hashes: Vec<(&Table, u64)> =
            next.chain(last).map(|(table, key)| (table, table.hasher().hash_one(key))).collect();
        let indices: Vec<Option<usize>> = hashes
            .iter()
            .map(|(table, hash)| table.raw_entry_v1().index_from_hash(*hash, |_| true))
            .collect();
        let entries = hashes.iter().zip(indices).take(FETCHED_AT_ONCE);
        for ((table, _), index) in entries {
            black_box(index.and_then(|index| match &table[index].value {
                Value::String(bytes) => bytes.first().copied(),
                Value::Hash(Hash::Packed(bytes)) => bytes.first().copied(),
                _ => table.keys()[index].first().copied(),
            }));
        }
    }
}
