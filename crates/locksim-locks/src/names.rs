//! Which keys count as locks, where their traces leave room for doubt.

use itertools::Itertools;
use locksim_node::glob_matches;

const MAX_TOKEN_BYTES: usize = 128;

/// A change to what the observer looks at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    On,
    Off,
    /// Names that match are locks, even if an exclusion matches too.
    Include(Vec<u8>),
    Exclude(Vec<u8>),
}

#[derive(Clone, Default)]
pub(crate) struct Names {
    pub is_off: bool,
    included: Vec<Vec<u8>>,
    excluded: Vec<Vec<u8>>,
}

impl Names {
    pub fn apply(&mut self, scope: Scope) {
        match scope {
            Scope::On | Scope::Off => self.is_off = scope == Scope::Off,
            Scope::Include(glob) if !self.included.contains(&glob) => self.included.push(glob),
            Scope::Exclude(glob) if !self.excluded.contains(&glob) => self.excluded.push(glob),
            Scope::Include(_) | Scope::Exclude(_) => {}
        }
    }

    fn includes(&self, name: &[u8]) -> bool {
        self.included.iter().any(|glob| glob_matches(glob, name))
    }

    pub fn excludes(&self, name: &[u8]) -> bool {
        self.is_off
            || (self.excluded.iter().any(|glob| glob_matches(glob, name)) && !self.includes(name))
    }

    /// Whether the user, or the name itself, says that this is a lock.
    pub fn vouches_for(&self, name: &[u8]) -> bool {
        let spells = |word: &[u8]| {
            places(name, word).any(|at| {
                // A block, a clock or an unlocked feature is no lock, but a jobLock is.
                let continues = at > 0 && b"bcf".contains(&name[at - 1].to_ascii_lowercase());
                (name[at] == b'L' || !continues) && !name[at + word.len()..].starts_with(b"ed")
            })
        };
        spells(b"lock") || spells(b"mutex") || self.includes(name)
    }
}

/// Where a word occurs in a name, in any case.
fn places(name: &[u8], word: &[u8]) -> impl Iterator<Item = usize> {
    name.windows(word.len()).positions(|window| window.eq_ignore_ascii_case(word))
}

/// A token is short and is not a document, and a lock is not called a cache.
pub(crate) fn could_be_lock(name: &[u8], value: &[u8]) -> bool {
    value.len() <= MAX_TOKEN_BYTES
        && !value.first().is_some_and(|first| b"{[<".contains(first))
        && places(name, b"cache").next().is_none()
}

/// Redisson makes a lock's name the hash tag of the names that go with it, unless it has one.
pub(crate) fn without_braces(name: &[u8]) -> Option<&[u8]> {
    name.strip_prefix(b"{")?.strip_suffix(b"}")
}
