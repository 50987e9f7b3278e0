use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Id;
use crate::{Key, Millis};

/// An entry that was delivered and is not yet acknowledged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pending {
    /// `None` once its consumer has given it back.
    pub owner: Option<Key>,
    pub delivered_at: Millis,
    pub deliveries: i64,
    /// Orders those that were delivered in the same millisecond.
    turn: u64,
}

impl Pending {
    pub fn idle(&self, now: Millis) -> Millis {
        now.saturating_sub(self.delivered_at).max(0)
    }

    /// From when it may be claimed by one who asks for `min_idle`.
    pub fn claimable_at(&self, min_idle: Millis) -> Millis {
        let is_free = self.owner.is_none() || min_idle <= 0;
        if is_free { Millis::MIN } else { self.delivered_at.saturating_add(min_idle) }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Consumer {
    pub seen_at: Millis,
    pub active_at: Option<Millis>,
    #[serde(skip)]
    pending: BTreeSet<Id>,
}

impl Consumer {
    pub fn pending(&self) -> &BTreeSet<Id> {
        &self.pending
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub(crate) struct Group {
    pub last_delivered: Id,
    /// How many of the entries ever added lie at or before `last_delivered`, if that is known.
    pub entries_read: Option<i64>,
    consumers: BTreeMap<Key, Consumer>,
    pending: BTreeMap<Id, Pending>,
    #[serde(skip)]
    by_age: BTreeSet<(Millis, u64, Id)>,
    turns: u64,
}

impl Group {
    pub fn size(&self) -> usize {
        const RECORD_BYTES: usize = 160;
        (1 + self.consumers.len() + self.pending.len()) * RECORD_BYTES
    }

    pub fn consumers(&self) -> &BTreeMap<Key, Consumer> {
        &self.consumers
    }

    pub fn pending(&self) -> &BTreeMap<Id, Pending> {
        &self.pending
    }

    /// Longest idle first.
    pub fn oldest(&self) -> impl Iterator<Item = (Id, &Pending)> {
        self.by_age.iter().map(|(.., id)| (*id, &self.pending[id]))
    }

    /// Whether the group has yet to read or to acknowledge an entry.
    pub fn needs(&self, id: Id) -> bool {
        id > self.last_delivered || self.pending.contains_key(&id)
    }

    /// Notes that a consumer was seen, and tells whether it is new.
    pub fn greet(&mut self, name: &[u8], now: Millis) -> bool {
        let is_new = !self.consumers.contains_key(name);
        self.consumers.entry(name.into()).or_default().seen_at = now;
        is_new
    }

    /// Forgets a consumer with its pending entries, and tells how many it had.
    pub fn dismiss(&mut self, name: &[u8]) -> Option<usize> {
        let consumer = self.consumers.remove(name)?;
        Some(consumer.pending.iter().filter(|&&id| self.acknowledge(id)).count())
    }

    pub fn mark_active(&mut self, name: &[u8], now: Millis) {
        if let Some(consumer) = self.consumers.get_mut(name) {
            consumer.active_at = Some(now);
        }
    }

    /// Makes an entry pending with a consumer, or with none.
    pub fn assign(&mut self, id: Id, owner: Option<&[u8]>, delivered_at: Millis, deliveries: i64) {
        self.acknowledge(id);
        self.turns = self.turns.wrapping_add(1);
        let owner = owner.and_then(|name| Some(self.consumers.get_key_value(name)?.0.clone()));
        self.index(id, Pending { owner, delivered_at, deliveries, turn: self.turns });
    }

    fn index(&mut self, id: Id, pending: Pending) {
        if let Some(owner) = &pending.owner {
            self.consumers.entry(owner.clone()).or_default().pending.insert(id);
        }
        self.by_age.insert((pending.delivered_at, pending.turn, id));
        self.pending.insert(id, pending);
    }

    /// Moves its times to another clock.
    pub fn shift(&mut self, by: Millis) {
        for consumer in self.consumers.values_mut() {
            consumer.seen_at = consumer.seen_at.saturating_add(by);
            consumer.active_at = consumer.active_at.map(|at| at.saturating_add(by));
        }
        self.by_age.clear();
        for (id, pending) in std::mem::take(&mut self.pending) {
            self.index(
                id,
                Pending { delivered_at: pending.delivered_at.saturating_add(by), ..pending },
            );
        }
    }

    /// Tells whether it was pending.
    pub fn acknowledge(&mut self, id: Id) -> bool {
        let Some(pending) = self.pending.remove(&id) else { return false };
        if let Some(owner) = pending.owner.and_then(|name| self.consumers.get_mut(&name)) {
            owner.pending.remove(&id);
        }
        self.by_age.remove(&(pending.delivered_at, pending.turn, id))
    }
}

impl Serialize for Group {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Group {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut group = Self::deserialize(deserializer)?;
        let pending = std::mem::take(&mut group.pending);
        pending.into_iter().for_each(|(id, pending)| group.index(id, pending));
        Ok(group)
    }
}
