//! A keyspace as it goes into a data file and comes out of one.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::value::{Collection, Hash, Value};
use crate::{Keyspace, Millis, Shard};

/// The source of each library of functions, by name.
pub type Libraries = BTreeMap<String, Arc<[u8]>>;

#[derive(Serialize, Deserialize)]
pub struct SavedKey<'a> {
    pub shard: Shard,
    pub key: Cow<'a, [u8]>,
    deadline: Option<Millis>,
    value: Cow<'a, Value>,
}

impl Keyspace {
    pub fn saved_keys(&self, is_wanted: impl Fn(Shard) -> bool) -> Vec<SavedKey<'_>> {
        let tables = self.tables().iter().filter(|&(&shard, _)| is_wanted(shard));
        let keys = tables.flat_map(|(&shard, table)| {
            table.iter().map(move |(key, entry)| SavedKey {
                shard,
                key: Cow::Borrowed(key),
                deadline: entry.deadline(),
                value: Cow::Borrowed(&entry.value),
            })
        });
        keys.collect()
    }

    /// Adds a key with its times moved by `shift`, unless it has then expired.
    pub fn restore(&mut self, saved: SavedKey, shift: Millis, now: Millis) {
        let deadline = saved.deadline.map(|at| at.saturating_add(shift));
        let mut value = saved.value.into_owned();
        match &mut value {
            Value::Hash(hash) => shift_fields(hash, shift),
            Value::Stream(stream) => {
                stream.groups.values_mut().for_each(|group| group.shift(shift))
            }
            _ => {}
        }
        if deadline.is_none_or(|at| now < at) && !value.is_drained() {
            self.insert(saved.shard, &saved.key, value, deadline, now);
        }
    }
}

fn shift_fields(hash: &mut Hash, shift: Millis) {
    if shift == 0 || hash.deadlines().is_none() {
        return;
    }
    let timed =
        hash.entries().filter_map(|(field, _)| Some((field.to_vec(), hash.deadline(field)?)));
    // Backwards, because a field goes before the others with the same deadline.
    for (field, deadline) in timed.collect::<Vec<_>>().into_iter().rev() {
        hash.set_deadline(&field, deadline.saturating_add(shift).max(0));
    }
}
