//! Bringing keys into the processor's cache ahead of their use. None of it changes any outcome.
//!
//! In a large table a lookup waits for memory three times, which takes longer than most commands.
//! The processor overlaps such waits only in a short loop, so many keys take each step together.

use std::hash::BuildHasher;
use std::hint::black_box;

use indexmap::map::RawEntryApiV1;

use super::{Keyspace, Shard, Table};
use crate::value::{Hash, Value};
use crate::{ClientId, Mode, Node, key_slot};

/// Less than this is in the cache anyway.
const LARGE_BYTES: usize = 4 << 20;
const EXPIRED_AT_ONCE: usize = 32;

impl Node {
    /// Prepares for a client's next requests. A word that is no key does no harm.
    #[inline]
    pub fn expect<'a>(&self, id: ClientId, keys: impl Iterator<Item = &'a [u8]>) {
        if self.keyspace.bytes > LARGE_BYTES
            && let Some(client) = self.clients.get(&id)
        {
            let is_cluster = self.mode == Mode::Cluster;
            let shard = |key| if is_cluster { key_slot(key) } else { client.session.database };
            self.keyspace.fetch(keys.map(|key| (shard(key), key)));
        }
    }
}

impl Keyspace {
    /// Removes what is likely the key with the earliest deadline.
    pub(crate) fn remove_expired(&mut self, shard: Shard, key: &[u8]) {
        if self.bytes > LARGE_BYTES && self.deadlines.len() % EXPIRED_AT_ONCE == EXPIRED_AT_ONCE - 1
        {
            let next = self.deadlines.iter().map(|(_, shard, key)| (*shard, &**key));
            // A table's last keys will fill the gaps.
            let last = self.tables.get(&shard).into_iter().flat_map(|table| table.keys().rev());
            let last = last.map(|key| (shard, &**key));
            self.fetch(next.take(EXPIRED_AT_ONCE).chain(last.take(EXPIRED_AT_ONCE)));
        }
        self.remove(shard, key);
    }

    fn fetch<'a>(&self, keys: impl Iterator<Item = (Shard, &'a [u8])>) {
        let mut found: Vec<(&Table, u64, Option<usize>)> = Vec::with_capacity(2 * EXPIRED_AT_ONCE);
        found.extend(keys.filter_map(|(shard, key)| {
            self.tables.get(&shard).map(|table| (table, table.hasher().hash_one(key), None))
        }));
        for (table, hash, index) in &mut found {
            *index = table.raw_entry_v1().index_from_hash(*hash, |_| true);
        }
        for (key, entry) in found.iter().filter_map(|(table, _, index)| table.get_index((*index)?))
        {
            let contents: &[u8] = match &entry.value {
                Value::String(bytes) => bytes,
                Value::Hash(Hash::Packed(bytes)) => bytes,
                _ => &[],
            };
            black_box((key.first().copied(), contents.first().copied()));
        }
    }
}
