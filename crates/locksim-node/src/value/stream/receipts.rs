use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::Id;
use crate::{Key, Millis};

/// The messages that producers have added lately, so that one sent twice is added once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Receipts {
    /// How long each is kept, counted from its entry's id.
    pub seconds: u32,
    /// How many are kept for each producer.
    pub capacity: u32,
    pub added: u64,
    pub duplicates: u64,
    producers: BTreeMap<Key, Producer>,
    /// The number of producers at which to drop those with nothing left.
    sweep_at: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Producer {
    ids: BTreeMap<Key, Id>,
    oldest_first: VecDeque<Key>,
}

impl Default for Receipts {
    fn default() -> Self {
        let producers = BTreeMap::new();
        Self { seconds: 100, capacity: 100, added: 0, duplicates: 0, producers, sweep_at: 0 }
    }
}

impl Receipts {
    fn freshness(&self, now: Millis) -> impl Fn(&Id) -> bool + Copy + use<> {
        let horizon = i128::from(now) - i128::from(self.seconds) * 1000;
        move |id| i128::from(id.millis) > horizon
    }

    pub fn find(&self, producer: &[u8], message: &[u8], now: Millis) -> Option<Id> {
        self.producers.get(producer)?.ids.get(message).copied().filter(self.freshness(now))
    }

    pub fn record(&mut self, producer: &[u8], message: &[u8], id: Id, now: Millis) {
        if self.producers.len() >= self.sweep_at {
            let is_fresh = self.freshness(now);
            self.producers.retain(|_, producer| producer.ids.values().any(is_fresh));
            self.sweep_at = 2 * self.producers.len() + 16;
        }
        let Producer { ids, oldest_first } = self.producers.entry(producer.into()).or_default();
        if ids.insert(message.into(), id).is_some() {
            oldest_first.retain(|other| **other != *message);
        }
        oldest_first.push_back(message.into());
        if oldest_first.len() > self.capacity as usize {
            oldest_first.pop_front().and_then(|oldest| ids.remove(&oldest));
        }
        self.added = self.added.wrapping_add(1);
    }

    /// A change forgets every receipt.
    pub fn configure(&mut self, seconds: u32, capacity: u32) {
        if (seconds, capacity) != (self.seconds, self.capacity) {
            (self.seconds, self.capacity) = (seconds, capacity);
            self.producers.clear();
        }
    }

    /// The number of receipts of each producer that has any.
    pub fn counts(&self, now: Millis) -> impl Iterator<Item = usize> {
        let is_fresh = self.freshness(now);
        let all = self.producers.values().map(|producer| producer.ids.values().copied());
        all.map(move |ids| ids.filter(is_fresh).count()).filter(|&count| count > 0)
    }
}
