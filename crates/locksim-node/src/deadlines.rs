use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::hash::Hash;

use crate::{Millis, StableMap};

/// Deadlines, found by name or earliest first.
#[derive(Clone, Debug)]
pub(crate) struct Deadlines<Name> {
    by_name: StableMap<Name, Millis>,
    by_time: BTreeSet<(Millis, Name)>,
}

impl<Name> Default for Deadlines<Name> {
    fn default() -> Self {
        Self { by_name: StableMap::default(), by_time: BTreeSet::new() }
    }
}

impl<Name: Clone + Ord + Hash> Deadlines<Name> {
    pub fn get<Q: Eq + Hash + ?Sized>(&self, name: &Q) -> Option<Millis>
    where
        Name: Borrow<Q>,
    {
        self.by_name.get(name).copied()
    }

    pub fn len(&self) -> usize {
        self.by_name.len()
    }

    pub fn insert(&mut self, name: Name, deadline: Millis) {
        let old = self.by_name.insert(name.clone(), deadline);
        if old != Some(deadline) {
            old.inspect(|&old| _ = self.by_time.remove(&(old, name.clone())));
            self.by_time.insert((deadline, name));
        }
    }

    /// Tells whether it had one.
    pub fn remove<Q: Eq + Hash + ?Sized>(&mut self, name: &Q) -> bool
    where
        Name: Borrow<Q>,
    {
        let removed = self.by_name.swap_remove_entry(name);
        removed.is_some_and(|(name, deadline)| self.by_time.remove(&(deadline, name)))
    }

    /// Earliest first.
    pub fn iter(&self) -> impl Iterator<Item = (Millis, &Name)> {
        self.by_time.iter().map(|(deadline, name)| (*deadline, name))
    }

    pub fn earliest(&self) -> Option<Millis> {
        self.by_time.first().map(|&(deadline, _)| deadline)
    }

    pub fn due(&self, now: Millis) -> impl Iterator<Item = &Name> {
        self.iter().take_while(move |&(deadline, _)| deadline <= now).map(|(_, name)| name)
    }
}
