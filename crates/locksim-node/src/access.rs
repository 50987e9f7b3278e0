//! How handlers read and change keys.
//!
//! A handler that alters a value in place must then call [`Context::changed`]; that is what makes
//! the command reach replicas, watchers and blocked clients.

use crate::context::{Context, Origin};
use crate::errors::{Result, WRONG_TYPE};
use crate::keyspace::Entry;
use crate::value::{Typed, Value};
use crate::{Millis, Shard};

impl Context<'_> {
    /// Whether an entry exists for this command. A replica keeps an expired key until its master
    /// says so, because a renewal may be on its way, but hides it from its own clients.
    pub fn is_visible(&self, entry: &Entry) -> bool {
        self.origin == Origin::Master || entry.is_live(self.now)
    }

    pub fn entry(&self, key: &[u8]) -> Option<&Entry> {
        self.node.keyspace.get(self.shard, key).filter(|entry| self.is_visible(entry))
    }

    pub fn exists(&self, key: &[u8]) -> bool {
        self.entry(key).is_some()
    }

    pub fn read<T: Typed>(&self, key: &[u8]) -> Result<Option<&T>> {
        self.entry(key).map(|entry| T::from_ref(&entry.value).ok_or(WRONG_TYPE)).transpose()
    }

    pub fn write<T: Typed>(&mut self, key: &[u8]) -> Result<Option<&mut T>> {
        let entry = self.node.keyspace.get_mut(self.shard, key);
        entry.map(|entry| T::from_mut(&mut entry.value).ok_or(WRONG_TYPE)).transpose()
    }

    /// Validate every argument first: failing after this would leave an empty key behind.
    pub fn write_or_create<T: Typed>(&mut self, key: &[u8]) -> Result<&mut T> {
        let create = || T::default().into_value();
        let entry = self.node.keyspace.get_or_insert_with(self.shard, key, create);
        T::from_mut(&mut entry.value).ok_or(WRONG_TYPE)
    }

    /// Runs `remove` on the collection at `key`, if any. It tells how many elements it took out.
    pub fn shrink<T: Typed>(
        &mut self,
        key: &[u8],
        remove: impl FnOnce(&mut T) -> usize,
    ) -> Result<usize> {
        let removed = self.write(key)?.map_or(0, remove);
        if removed > 0 {
            self.changed(key);
        }
        Ok(removed)
    }

    /// Reports a change made in place, and drops the key if it emptied a collection.
    pub fn changed(&mut self, key: &[u8]) {
        if self.node.keyspace.get(self.shard, key).is_some_and(|entry| entry.value.is_drained()) {
            self.node.keyspace.remove(self.shard, key);
        }
        self.touch(key);
    }

    /// Replaces whatever `key` holds. An empty collection or a past deadline removes it instead.
    pub fn store(&mut self, key: &[u8], value: Value, deadline: Option<Millis>) {
        if value.is_drained() || deadline.is_some_and(|deadline| deadline <= self.now) {
            self.remove(key);
        } else {
            self.node.keyspace.insert(self.shard, key, value, deadline);
            self.touch(key);
        }
    }

    pub fn remove(&mut self, key: &[u8]) -> Option<Entry> {
        let entry = self.node.keyspace.remove(self.shard, key)?;
        self.touch(key);
        Some(entry)
    }

    /// Gives an existing key a deadline or none. A past one removes it.
    pub fn set_deadline(&mut self, key: &[u8], deadline: Option<Millis>) {
        if deadline.is_some_and(|deadline| deadline <= self.now) {
            self.remove(key);
        } else {
            self.node.keyspace.set_deadline(self.shard, key, deadline);
            self.touch(key);
        }
    }

    /// Tells which shards make up the selected database.
    pub fn database(&self) -> impl Fn(Shard) -> bool + use<> {
        let only = (!self.in_cluster()).then_some(self.shard);
        move |shard| only.is_none_or(|only| shard == only)
    }

    pub fn flush(&mut self, doomed: impl Fn(Shard) -> bool) {
        self.node.flush(doomed);
        self.replicate = true;
    }

    /// Reports a change made in place that cannot have emptied a collection.
    pub fn touch(&mut self, key: &[u8]) {
        self.replicate = true;
        self.node.touch(self.shard, key);
    }
}
