//! A sequence that finds, inserts and removes by position in logarithmic time.

use std::ops::Range;
use std::slice;

/// The most items or children that a node holds.
const FANOUT: usize = 64;

/// A B+ tree whose branches count their items. Nodes are dropped when empty, and never merged.
#[derive(Clone, Debug)]
pub(crate) enum Ranked<T> {
    Leaf(Vec<T>),
    Branch {
        len: usize,
        children: Vec<Self>,
        /// Each child's first item, so that a search need not descend into those that it passes.
        firsts: Vec<T>,
    },
}

impl<T> Default for Ranked<T> {
    fn default() -> Self {
        Self::Leaf(Vec::new())
    }
}

impl<T: Clone> Ranked<T> {
    fn branch(children: Vec<Self>) -> Self {
        let firsts = children.iter().map(Self::first).collect();
        Self::Branch { len: children.iter().map(Self::len).sum(), children, firsts }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Leaf(items) => items.len(),
            Self::Branch { len, .. } => *len,
        }
    }

    /// The number of leading items that pass `test`. None may pass after one that fails.
    pub fn partition_point(&self, test: &impl Fn(&T) -> bool) -> usize {
        match self {
            Self::Leaf(items) => items.partition_point(test),
            Self::Branch { children, firsts, .. } => {
                let passed = firsts[1..].partition_point(test);
                let before: usize = children[..passed].iter().map(Self::len).sum();
                before + children[passed].partition_point(test)
            }
        }
    }

    fn first(&self) -> T {
        let (Self::Leaf(items) | Self::Branch { firsts: items, .. }) = self;
        items[0].clone()
    }

    pub fn insert(&mut self, rank: usize, item: T) {
        if let Some(upper) = self.insert_or_split(rank, item) {
            *self = Self::branch(vec![std::mem::take(self), upper]);
        }
    }

    /// Gives back the node's upper half if it overflowed.
    fn insert_or_split(&mut self, rank: usize, item: T) -> Option<Self> {
        match self {
            Self::Leaf(items) => {
                items.insert(rank, item);
                (items.len() == FANOUT).then(|| Self::Leaf(items.split_off(FANOUT / 2)))
            }
            Self::Branch { len, children, firsts } => {
                let (child, rank) = locate(children, rank);
                *len += 1;
                if rank == 0 {
                    firsts[child] = item.clone();
                }
                let sibling = children[child].insert_or_split(rank, item)?;
                firsts.insert(child + 1, sibling.first());
                children.insert(child + 1, sibling);
                (children.len() == FANOUT).then(|| {
                    let upper = Self::branch(children.split_off(FANOUT / 2));
                    firsts.truncate(FANOUT / 2);
                    *len -= upper.len();
                    upper
                })
            }
        }
    }

    pub fn remove(&mut self, rank: usize) -> T {
        let (len, children, firsts) = match self {
            Self::Leaf(items) => return items.remove(rank),
            Self::Branch { len, children, firsts } => (len, children, firsts),
        };
        let (child, rank) = locate(children, rank);
        let item = children[child].remove(rank);
        *len -= 1;
        if children[child].len() == 0 {
            children.remove(child);
            firsts.remove(child);
        } else if rank == 0 {
            firsts[child] = children[child].first();
        }
        if let [only] = children.as_mut_slice() {
            *self = std::mem::take(only);
        }
        item
    }

    pub fn range(&self, ranks: Range<usize>) -> Items<'_, T> {
        Items { tree: self, ranks, front: [].iter(), back: [].iter() }
    }

    /// The leaf that holds a rank, and the position in it.
    fn leaf(&self, rank: usize) -> (&[T], usize) {
        match self {
            Self::Leaf(items) => (items, rank),
            Self::Branch { children, .. } => {
                let (child, rank) = locate(children, rank);
                children[child].leaf(rank)
            }
        }
    }
}

/// The child that holds a rank, and the rank within it. One past the end is the last child's.
fn locate<T: Clone>(children: &[Ranked<T>], mut rank: usize) -> (usize, usize) {
    let mut child = 0;
    while child + 1 < children.len() && rank >= children[child].len() {
        rank -= children[child].len();
        child += 1;
    }
    (child, rank)
}

pub(crate) struct Items<'a, T> {
    tree: &'a Ranked<T>,
    ranks: Range<usize>,
    front: slice::Iter<'a, T>,
    back: slice::Iter<'a, T>,
}

impl<'a, T: Clone> Iterator for Items<'a, T> {
    type Item = &'a T;

    fn next(&mut self) -> Option<&'a T> {
        let rank = self.ranks.next()?;
        if self.front.len() == 0 {
            let (leaf, at) = self.tree.leaf(rank);
            self.front = leaf[at..].iter();
        }
        self.front.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.ranks.size_hint()
    }
}

impl<T: Clone> DoubleEndedIterator for Items<'_, T> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let rank = self.ranks.next_back()?;
        if self.back.len() == 0 {
            let (leaf, at) = self.tree.leaf(rank);
            self.back = leaf[..=at].iter();
        }
        self.back.next_back()
    }
}
