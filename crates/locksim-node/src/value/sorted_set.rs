use std::ops::Range;

use either::Either;

use super::ranked::Ranked;
use super::{Collection, Packing};
use crate::{Key, StableMap};

/// Members ordered by score, then by their bytes. No score is NaN.
#[derive(Clone, Debug, Default)]
pub(crate) struct SortedSet {
    scores: StableMap<Key, f64>,
    order: Ranked<(f64, Key)>,
    outgrew_compact: bool,
    bytes: usize,
}

impl SortedSet {
    pub fn of<'a>(entries: impl IntoIterator<Item = (&'a [u8], f64)>, packing: Packing) -> Self {
        let mut set = Self::default();
        entries.into_iter().for_each(|(member, score)| set.insert(member, score, packing));
        set
    }

    pub fn size(&self) -> usize {
        const MEMBER_OVERHEAD: usize = 96;
        self.bytes + self.len() * MEMBER_OVERHEAD
    }

    pub fn score(&self, member: &[u8]) -> Option<f64> {
        self.scores.get(member).copied()
    }

    pub fn rank(&self, member: &[u8]) -> Option<usize> {
        Some(self.place(self.score(member)?, member))
    }

    fn place(&self, score: f64, member: &[u8]) -> usize {
        self.count_leading(|other, other_score| (other_score, other) < (score, member))
    }

    /// How many members, from the lowest on, pass `test`.
    pub fn count_leading(&self, test: impl Fn(&[u8], f64) -> bool) -> usize {
        self.order.partition_point(&|(score, member)| test(member, *score))
    }

    pub fn range(&self, ranks: Range<usize>) -> impl DoubleEndedIterator<Item = (&[u8], f64)> {
        self.order.range(ranks).map(|(score, member)| (&**member, *score))
    }

    pub fn insert(&mut self, member: &[u8], score: f64, packing: Packing) {
        let name = match self.rank(member) {
            Some(rank) => self.order.remove(rank).1,
            None => {
                self.bytes += member.len();
                member.into()
            }
        };
        self.outgrew_compact |= !packing.holds(self.order.len() + 1, member.len());
        // Redis packs a whole score as an integer, which has no negative zero.
        let score = if self.outgrew_compact { score } else { score + 0.0 };
        self.scores.insert(name.clone(), score);
        self.order.insert(self.place(score, member), (score, name));
    }

    /// Tells whether the member was there.
    pub fn remove(&mut self, member: &[u8]) -> bool {
        let Some(score) = self.scores.swap_remove(member) else { return false };
        self.order.remove(self.place(score, member));
        self.bytes -= member.len();
        true
    }

    pub fn remove_rank(&mut self, rank: usize) -> (Key, f64) {
        let (score, member) = self.order.remove(rank);
        self.scores.swap_remove(&member);
        self.bytes -= member.len();
        (member, score)
    }
}

impl PartialEq for SortedSet {
    fn eq(&self, other: &Self) -> bool {
        self.scores == other.scores
    }
}

impl Collection for SortedSet {
    type Detail<'a> = f64;

    fn len(&self) -> usize {
        self.scores.len()
    }

    fn is_compact(&self) -> bool {
        !self.outgrew_compact
    }

    fn slice(&self, positions: Range<usize>) -> impl Iterator<Item = (&[u8], f64)> {
        if self.is_compact() {
            return Either::Left(self.range(positions));
        }
        Either::Right(self.scores[positions].iter().map(|(member, score)| (&**member, *score)))
    }
}
