//! The deadlines of a keyspace's keys and fields.

use std::num::NonZeroI64;

use super::{Keyspace, Shard};
use crate::{Key, Millis};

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
}
