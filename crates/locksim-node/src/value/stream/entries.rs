use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

use locksim_resp::Argv;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Id;
use crate::value::{Limits, Packing};

/// An id, and fields that alternate with their values.
pub(crate) type Entry = (Id, Argv);

/// A stream's entries, in the blocks that Redis would make: an approximate trim takes whole ones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entries {
    /// By the first id that each ever held. None is empty.
    blocks: BTreeMap<Id, Block>,
    len: usize,
    bytes: usize,
}

/// Its figures still count the entries that were deleted.
#[derive(Clone, Debug, Default)]
struct Block {
    entries: Vec<Entry>,
    added: usize,
    bytes: usize,
    last: Id,
}

/// How much of a stream to keep.
#[derive(Clone, Copy)]
pub(crate) enum Threshold {
    MaxLength(usize),
    MinId(Id),
}

impl Threshold {
    /// Whether `count` entries, the last of them `id`, may go from a stream of `len`.
    fn dooms(self, len: usize, count: usize, id: Id) -> bool {
        match self {
            Self::MaxLength(most) => len - count >= most,
            Self::MinId(least) => id < least,
        }
    }
}

impl Entries {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn size(&self) -> usize {
        const ENTRY_OVERHEAD: usize = 48;
        self.bytes + self.len * ENTRY_OVERHEAD
    }

    pub fn block_ids(&self) -> impl Iterator<Item = Id> {
        self.blocks.keys().copied()
    }

    pub fn first(&self) -> Option<&Entry> {
        self.blocks.values().next()?.entries.first()
    }

    pub fn last(&self) -> Option<&Entry> {
        self.blocks.values().next_back()?.entries.last()
    }

    pub fn get(&self, id: Id) -> Option<&Entry> {
        let entries = &self.blocks.range(..=id).next_back()?.1.entries;
        entries.binary_search_by_key(&id, |entry| entry.0).ok().map(|at| &entries[at])
    }

    /// From `first` to `last` inclusive.
    pub fn range(&self, first: Id, last: Id) -> impl DoubleEndedIterator<Item = &Entry> {
        let start = self.blocks.range(..=first.min(last)).next_back().map_or(Id::ZERO, |b| *b.0);
        self.blocks.range(start..=last).flat_map(move |(_, Block { entries, .. })| {
            let entries = &entries[..entries.partition_point(|entry| entry.0 <= last)];
            &entries[entries.partition_point(|entry| entry.0 < first)..]
        })
    }

    pub fn after(&self, id: Id) -> impl Iterator<Item = &Entry> {
        self.range(id, Id::MAX).filter(move |entry| entry.0 > id)
    }

    /// `id` must be above all others.
    pub fn push(&mut self, id: Id, words: &[impl AsRef<[u8]>], packing: Packing) {
        let size = |word: &[u8]| word.len() + 2;
        let text: usize = words.iter().map(|word| word.as_ref().len()).sum();
        let within = |amount: usize, limit: i64| limit == 0 || (amount as i64) < limit;
        let open = self.blocks.last_key_value().filter(|(_, block)| {
            block.last < id
                && within(block.added, packing.entries)
                && within(block.bytes + text, packing.bytes)
        });
        let block = self.blocks.entry(open.map_or(id, |(&first, _)| first)).or_default();
        // Redis writes the fields once for the entries that share them.
        let fields = words.iter().step_by(2).map(AsRef::as_ref);
        let shared =
            block.entries.first().is_some_and(|e| e.1.iter().step_by(2).eq(fields.clone()));
        let values = words.iter().skip(1).step_by(2).map(AsRef::as_ref);
        block.bytes += 8 + values.chain(fields.filter(|_| !shared)).map(size).sum::<usize>();
        (block.added, block.last) = (block.added + 1, id);
        let words = Argv::new(words);
        self.bytes += words.size();
        block.entries.push((id, words));
        self.len += 1;
    }

    /// Tells whether it was there.
    pub fn remove(&mut self, id: Id) -> bool {
        let Some((&first, block)) = self.blocks.range_mut(..=id).next_back() else { return false };
        let Ok(at) = block.entries.binary_search_by_key(&id, |entry| entry.0) else { return false };
        self.bytes -= block.entries.remove(at).1.size();
        if block.entries.is_empty() {
            self.blocks.remove(&first);
        }
        self.len -= 1;
        true
    }

    /// Removes the oldest entries that `release` lets go, and gives their ids. It stops before a
    /// block that could take it past `limit`, and with `whole_blocks` before one that must stay.
    pub fn trim(
        &mut self,
        threshold: Threshold,
        (limit, whole_blocks): (usize, bool),
        mut release: impl FnMut(Id) -> bool,
    ) -> Vec<Id> {
        let (mut removed, mut done) = (Vec::new(), Unbounded);
        while let Some((&first, block)) = self.blocks.range_mut((done, Unbounded)).next() {
            let is_doomed = threshold.dooms(self.len, block.entries.len(), block.last);
            if removed.len() + block.entries.len() > limit || (whole_blocks && !is_doomed) {
                break;
            }
            let goes = |&mut (id, _): &mut Entry| {
                let goes = threshold.dooms(self.len, 1, id) && release(id);
                self.len -= usize::from(goes);
                goes
            };
            for (id, words) in block.entries.extract_if(.., goes) {
                self.bytes -= words.size();
                removed.push(id);
            }
            if block.entries.is_empty() {
                self.blocks.remove(&first);
            }
            if !is_doomed {
                break;
            }
            done = Excluded(first);
        }
        removed
    }
}

impl PartialEq for Entries {
    fn eq(&self, other: &Self) -> bool {
        self.range(Id::ZERO, Id::MAX).eq(other.range(Id::ZERO, Id::MAX))
    }
}

impl Serialize for Entries {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rows = self.range(Id::ZERO, Id::MAX).map(|(id, words)| (id, words.words().into_vec()));
        rows.collect::<Vec<_>>().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows = Vec::<(Id, Vec<Vec<u8>>)>::deserialize(deserializer)?;
        if !rows.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(D::Error::custom("a stream's entries are out of order"));
        }
        let mut entries = Self::default();
        rows.iter().for_each(|(id, words)| entries.push(*id, words, Limits::DEFAULT.stream));
        Ok(entries)
    }
}
