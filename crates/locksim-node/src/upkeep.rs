//! Keys that expire or are flushed, and the clients who must learn that a key has changed.

use crate::capacity::listing_bytes;
use crate::{Change, ClientId, Environment, Keyspace, Millis, Node, Removal, Shard};

impl Node {
    /// When, by this node's clock, [`Self::expire_keys`] next has work.
    pub fn next_expiry(&self) -> Option<Millis> {
        let deadline = self.keyspace.next_deadline()?;
        Some(self.pause.map_or(deadline, |pause| pause.until.max(deadline)))
    }

    /// Removes the keys and fields whose deadline has come. A master must get this call before any request
    /// at that time; a replica never does.
    pub fn expire_keys(&mut self, env: &mut dyn Environment) {
        // A pause keeps the replication stream still. Readers do not see the overdue keys.
        if self.pause.is_some_and(|pause| pause.until > env.now()) {
            return;
        }
        while let Some((shard, key)) = self.keyspace.pop_expired(env.now()) {
            self.stats.expired_keys += 1;
            self.touch(shard, &key);
            self.notify(env, shard, &key, "expired");
            env.commit(Change::Removed { shard, key, cause: Removal::Expired });
        }
        while let Some((shard, key)) = self.keyspace.hash_due(env.now()) {
            crate::commands::expire_fields(self, env, shard, &key);
        }
        self.serve_ready_keys(env);
    }

    /// Tells the clients that watch or cache a key, or are blocked on it, that it changed.
    pub(crate) fn touch(&mut self, shard: Shard, key: &[u8]) {
        self.changes += 1;
        for watcher in self.watchers.clients(shard, key) {
            self.clients[watcher].watched_key_changed = true;
        }
        if self.tracker.is_on() {
            self.tracker.invalidate(key);
        }
        self.stir(shard, key);
    }

    /// Has the clients that are blocked on a key look at it again.
    pub(crate) fn stir(&mut self, shard: Shard, key: &[u8]) {
        if !self.key_waiters.clients(shard, key).is_empty() {
            self.ready_keys.push_back((shard, key.into()));
        }
    }

    /// Empties the shards that `doomed` picks.
    pub fn flush(&mut self, doomed: impl Fn(Shard) -> bool) {
        self.spoil_watches(|keyspace, shard, key| {
            doomed(shard) && keyspace.get(shard, key).is_some()
        });
        self.stir_shards(&doomed);
        self.tracker.invalidate_all();
        let before = self.keyspace.key_count();
        self.keyspace.clear(doomed);
        self.changes += (before - self.keyspace.key_count()) as u64;
    }

    pub(crate) fn stir_shards(&mut self, changed: impl Fn(Shard) -> bool) {
        let awaited = self.key_waiters.all().filter(|&(shard, ..)| changed(shard));
        self.ready_keys.extend(awaited.map(|(shard, key, _)| (shard, key.clone())));
    }

    pub(crate) fn spoil_watches(&mut self, affected: impl Fn(&Keyspace, Shard, &[u8]) -> bool) {
        for (shard, key, watchers) in self.watchers.all() {
            if affected(&self.keyspace, shard, key) {
                watchers.iter().for_each(|id| self.clients[id].watched_key_changed = true);
            }
        }
    }

    pub(crate) fn unwatch(&mut self, id: ClientId) {
        let client = &mut self.clients[&id];
        client.watched_key_changed = false;
        for (shard, key) in client.watched.drain(..) {
            client.listed_bytes -= listing_bytes(&key);
            self.watchers.remove(shard, &key, id);
        }
    }
}
