use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};

use crate::Millis;

/// Deadlines, found by name or earliest first.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Deadlines<Name> {
    by_name: BTreeMap<Name, Millis>,
    by_time: BTreeSet<(Millis, Name)>,
}

impl<Name> Default for Deadlines<Name> {
    fn default() -> Self {
        Self { by_name: BTreeMap::new(), by_time: BTreeSet::new() }
    }
}

impl<Name: Clone + Ord> Deadlines<Name> {
    pub fn get<Q: Ord + ?Sized>(&self, name: &Q) -> Option<Millis>
    where
        Name: Borrow<Q>,
    {
        self.by_name.get(name).copied()
    }

    pub fn len(&self) -> usize {
        self.by_name.len()
    }

    pub fn insert(&mut self, name: Name, deadline: Millis) {
        self.remove(&name);
        self.by_name.insert(name.clone(), deadline);
        self.by_time.insert((deadline, name));
    }

    /// Tells whether it had one.
    pub fn remove<Q: Ord + ?Sized>(&mut self, name: &Q) -> bool
    where
        Name: Borrow<Q>,
    {
        let removed = self.by_name.remove_entry(name);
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
