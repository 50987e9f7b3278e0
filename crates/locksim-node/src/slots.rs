use std::ops::RangeInclusive;

use crate::NodeId;

pub type Slot = u16;
pub const SLOT_COUNT: Slot = 16384;

/// The hash slot of a key, honouring `{hash tags}`.
pub fn key_slot(key: &[u8]) -> Slot {
    redis_protocol::redis_keyslot(key)
}

/// A master's title to a slot. Of two, the one with the higher epoch stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub owner: NodeId,
    pub epoch: u64,
}

/// Which master serves each slot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlotMap {
    /// Each run's first slot and claim, in order. Neighbours differ in claim.
    runs: Vec<(Slot, Claim)>,
}

impl SlotMap {
    /// Splits the slots among the first `masters` nodes, as `redis-cli --cluster create` does.
    pub fn even(masters: usize) -> Self {
        let first_slot = |index| (2 * index * usize::from(SLOT_COUNT) + masters) / (2 * masters);
        let claim = |index| Claim { owner: NodeId(index), epoch: index as u64 + 1 };
        Self { runs: (0..masters).map(|i| (first_slot(i) as Slot, claim(i))).collect() }
    }

    pub fn claim(&self, slot: Slot) -> Claim {
        self.runs[self.runs.partition_point(|&(first, _)| first <= slot) - 1].1
    }

    pub fn owner(&self, slot: Slot) -> NodeId {
        self.claim(slot).owner
    }

    pub fn claims(&self) -> impl Iterator<Item = Claim> {
        self.runs.iter().map(|&(_, claim)| claim)
    }

    /// The longest ranges that have one owner.
    pub fn ranges(&self) -> impl Iterator<Item = (RangeInclusive<Slot>, NodeId)> {
        let mut rest = self.runs.as_slice();
        std::iter::from_fn(move || {
            let &(first, Claim { owner, .. }) = rest.first()?;
            rest = &rest[rest.iter().take_while(|(_, claim)| claim.owner == owner).count()..];
            Some((first..=rest.first().map_or(SLOT_COUNT, |&(next, _)| next) - 1, owner))
        })
    }

    pub fn ranges_of(&self, node: NodeId) -> impl Iterator<Item = RangeInclusive<Slot>> {
        self.ranges().filter(move |(_, owner)| *owner == node).map(|(range, _)| range)
    }

    pub fn first_of(&self, node: NodeId) -> Option<Slot> {
        self.runs.iter().find(|(_, claim)| claim.owner == node).map(|&(first, _)| first)
    }

    pub fn serves_any(&self, node: NodeId) -> bool {
        self.first_of(node).is_some()
    }

    /// Names another owner for one slot, without a better title.
    pub fn assign(&mut self, slot: Slot, owner: NodeId) {
        self.rewrite([slot, slot + 1], |first, claim| {
            if first == slot { Claim { owner, ..claim } } else { claim }
        });
    }

    /// Puts all of `owner`'s slots under a new claim.
    pub fn hand_over(&mut self, owner: NodeId, new: Claim) {
        self.rewrite([], |_, claim| if claim.owner == owner { new } else { claim });
    }

    /// Takes each of `other`'s claims that beats the one known.
    pub fn absorb(&mut self, other: &Self) {
        if self != other {
            self.rewrite(other.runs.iter().map(|&(first, _)| first), |first, claim| {
                Some(other.claim(first)).filter(|rival| rival.epoch > claim.epoch).unwrap_or(claim)
            });
        }
    }

    /// Splits the runs at `cuts`, and gives each piece the claim that `decide` picks.
    fn rewrite(
        &mut self,
        cuts: impl IntoIterator<Item = Slot>,
        decide: impl Fn(Slot, Claim) -> Claim,
    ) {
        let mut starts: Vec<Slot> = self.runs.iter().map(|&(first, _)| first).collect();
        starts.extend(cuts.into_iter().filter(|&cut| cut < SLOT_COUNT));
        starts.sort();
        self.runs = starts.into_iter().map(|at| (at, decide(at, self.claim(at)))).collect();
        self.runs.dedup_by_key(|&mut (_, claim)| claim);
    }
}
