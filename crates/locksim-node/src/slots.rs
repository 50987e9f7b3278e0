use std::ops::RangeInclusive;

use crate::NodeId;

pub type Slot = u16;
pub const SLOT_COUNT: Slot = 16384;

/// The hash slot of a key, honouring `{hash tags}`.
pub fn key_slot(key: &[u8]) -> Slot {
    redis_protocol::redis_keyslot(key)
}

/// Which master serves each slot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlotMap {
    /// Each run's first slot and owner, in order. Neighbours differ in owner.
    runs: Vec<(Slot, NodeId)>,
}

impl SlotMap {
    /// Splits the slots among the first `masters` nodes, as `redis-cli --cluster create` does.
    pub fn even(masters: usize) -> Self {
        let first_slot = |index| (2 * index * usize::from(SLOT_COUNT) + masters) / (2 * masters);
        Self { runs: (0..masters).map(|i| (first_slot(i) as Slot, NodeId(i))).collect() }
    }

    pub fn owner(&self, slot: Slot) -> NodeId {
        self.runs[self.runs.partition_point(|&(first, _)| first <= slot) - 1].1
    }

    pub fn ranges(&self) -> impl Iterator<Item = (RangeInclusive<Slot>, NodeId)> {
        let ends = self.runs.iter().skip(1).map(|&(next, _)| next).chain([SLOT_COUNT]);
        self.runs.iter().zip(ends).map(|(&(first, owner), end)| (first..=end - 1, owner))
    }

    pub fn ranges_of(&self, node: NodeId) -> impl Iterator<Item = RangeInclusive<Slot>> {
        self.ranges().filter(move |(_, owner)| *owner == node).map(|(range, _)| range)
    }

    pub fn serves_any(&self, node: NodeId) -> bool {
        self.runs.iter().any(|&(_, owner)| owner == node)
    }

    pub fn assign(&mut self, slots: RangeInclusive<Slot>, owner: NodeId) {
        let (first, after) = (*slots.start(), slots.end() + 1);
        let resumed = (after < SLOT_COUNT).then(|| (after, self.owner(after)));
        let from = self.runs.partition_point(|&(start, _)| start < first);
        let to = self.runs.partition_point(|&(start, _)| start <= after);
        self.runs.splice(from..to, [(first, owner)].into_iter().chain(resumed));
        self.runs.dedup_by_key(|&mut (_, owner)| owner);
    }
}
