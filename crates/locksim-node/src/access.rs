//! How handlers read and change keys.
//!
//! A handler that alters a value in place must then call [`Context::changed`] or
//! [`Context::announce`]; that is what makes the command reach replicas, watchers, blocked clients
//! and those who subscribe to the `event`.

use crate::context::{Context, Origin};
use crate::errors::{Result, WRONG_TYPE};
use crate::keyspace::Entry;
use crate::table::Flags;
use crate::value::{Collection, Limits, Typed, Value};
use crate::{Millis, Shard};

impl Context<'_> {
    /// Whether an entry exists for this command. A replica keeps an expired key until its master
    /// says so, because a renewal may be on its way, but hides it from its own clients.
    pub fn is_visible(&self, entry: &Entry) -> bool {
        self.origin == Origin::Master || entry.is_live(self.now)
    }

    /// The same for a member of a collection.
    pub fn shows(&self, collection: &impl Collection, member: &[u8]) -> bool {
        collection.deadline(member).is_none_or(|at| self.now < at || self.origin == Origin::Master)
    }

    /// Unlike the methods below, it leaves the key's idle time running.
    pub fn entry(&self, key: &[u8]) -> Option<&Entry> {
        let entry = self.peek(key);
        if self.command.flags.contains(Flags::READONLY) {
            self.node.stats.count_lookup(entry.is_some());
        }
        entry
    }

    /// A look that counts as neither a hit nor a miss.
    pub fn peek(&self, key: &[u8]) -> Option<&Entry> {
        self.node.keyspace.get(self.shard, key).filter(|entry| self.is_visible(entry))
    }

    pub fn exists(&self, key: &[u8]) -> bool {
        self.entry(key).is_some()
    }

    pub fn value(&self, key: &[u8]) -> Option<&Value> {
        self.entry(key).inspect(|entry| entry.used_at.set(self.now)).map(|entry| &entry.value)
    }

    pub fn read<T: Typed>(&self, key: &[u8]) -> Result<Option<&T>> {
        self.value(key).map(|value| T::from_ref(value).ok_or(WRONG_TYPE)).transpose()
    }

    pub fn write<T: Typed>(&mut self, key: &[u8]) -> Result<Option<&mut T>> {
        let Some(entry) = self.node.keyspace.get_mut(self.shard, key) else { return Ok(None) };
        entry.used_at.set(self.now);
        T::from_mut(&mut entry.value).ok_or(WRONG_TYPE).map(Some)
    }

    /// Validate every argument first: failing after this would leave an empty key behind.
    pub fn write_or_create<T: Typed>(&mut self, key: &[u8]) -> Result<&mut T> {
        if self.node.settings.events.are_on() && !self.exists(key) {
            self.notify(key, "new");
        }
        let create = || T::default().into_value();
        let entry = self.node.keyspace.get_or_insert_with(self.shard, key, create);
        entry.used_at.set(self.now);
        T::from_mut(&mut entry.value).ok_or(WRONG_TYPE)
    }

    pub fn limits(&self) -> Limits {
        self.node.settings.limits
    }

    /// Runs `remove` on the collection at `key`, if any. It tells how many elements it took out.
    pub fn shrink<T: Typed>(
        &mut self,
        key: &[u8],
        event: &str,
        remove: impl FnOnce(&mut T) -> usize,
    ) -> Result<usize> {
        let removed = self.write(key)?.map_or(0, remove);
        if removed > 0 {
            self.changed(key, event);
        }
        Ok(removed)
    }

    /// Reports a change made in place, and drops the key if it emptied a collection.
    pub fn changed(&mut self, key: &[u8], event: &str) {
        self.announce(key, event);
        if self.node.keyspace.get(self.shard, key).is_some_and(|entry| entry.value.is_drained()) {
            self.remove(key);
        }
    }

    /// Reports a change made in place that cannot have emptied a collection.
    pub fn announce(&mut self, key: &[u8], event: &str) {
        self.touch(key);
        self.notify(key, event);
    }

    /// Reports a change that has no event.
    pub fn touch(&mut self, key: &[u8]) {
        self.replicate = true;
        self.node.touch(self.shard, key);
    }

    /// Replaces whatever `key` holds, and tells whether it did: an empty collection or a past
    /// deadline removes the key instead.
    pub fn store(&mut self, key: &[u8], value: Value, at: Option<Millis>, event: &str) -> bool {
        if value.is_drained() || at.is_some_and(|deadline| deadline <= self.now) {
            self.remove(key);
            return false;
        }
        match self.displaced_by(key, &value) {
            Some(events) => events.iter().for_each(|event| self.notify(key, event)),
            None => self.notify(key, "new"),
        }
        self.put(key, value, at);
        self.notify(key, event);
        true
    }

    /// The events that tell what storing `value` destroys; `None` if nothing, or nobody listens.
    pub fn displaced_by(&self, key: &[u8], value: &Value) -> Option<&'static [&'static str]> {
        let old = self.node.settings.events.are_on().then(|| self.entry(key))??;
        let same_type = old.value.type_name() == value.type_name();
        Some(if same_type { &["overwritten"] } else { &["overwritten", "type_changed"] })
    }

    /// Stores a value, leaving the events to the caller.
    pub fn put(&mut self, key: &[u8], value: Value, deadline: Option<Millis>) {
        self.node.keyspace.insert(self.shard, key, value, deadline, self.now);
        self.touch(key);
    }

    /// Removes a key, leaving the event to the caller.
    pub fn take(&mut self, key: &[u8]) -> Option<Entry> {
        self.node.keyspace.remove(self.shard, key).inspect(|_| self.touch(key))
    }

    pub fn remove(&mut self, key: &[u8]) -> Option<Entry> {
        self.take(key).inspect(|_| self.notify(key, "del"))
    }

    /// Gives an existing key a deadline or none. A past one removes it.
    pub fn set_deadline(&mut self, key: &[u8], deadline: Option<Millis>) {
        if deadline.is_some_and(|deadline| deadline <= self.now) {
            self.remove(key);
        } else {
            self.node.keyspace.set_deadline(self.shard, key, deadline);
            self.announce(key, if deadline.is_some() { "expire" } else { "persist" });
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
}
