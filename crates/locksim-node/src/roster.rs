use std::collections::BTreeMap;

use crate::{ClientId, Key, StableMap};

/// Which clients have signed up for which names, first come first. It serves watched keys,
/// blocked pops and subscriptions; a group is a shard or a kind of channel.
pub(crate) struct Roster<Group>(BTreeMap<Group, StableMap<Key, Vec<ClientId>>>);

impl<Group> Default for Roster<Group> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<Group: Copy + Ord> Roster<Group> {
    pub fn add(&mut self, group: Group, name: Key, client: ClientId) {
        self.0.entry(group).or_default().entry(name).or_default().push(client);
    }

    pub fn remove(&mut self, group: Group, name: &[u8], client: ClientId) {
        let Some(names) = self.0.get_mut(&group) else { return };
        let Some(clients) = names.get_mut(name) else { return };
        clients.retain(|&other| other != client);
        if clients.is_empty() {
            names.swap_remove(name);
        }
        if names.is_empty() {
            self.0.remove(&group);
        }
    }

    pub fn clients(&self, group: Group, name: &[u8]) -> &[ClientId] {
        self.0.get(&group).and_then(|names| names.get(name)).map_or(&[], Vec::as_slice)
    }

    pub fn names(&self, group: Group) -> impl Iterator<Item = (&Key, &Vec<ClientId>)> {
        self.0.get(&group).into_iter().flatten()
    }

    pub fn all(&self) -> impl Iterator<Item = (Group, &Key, &Vec<ClientId>)> {
        self.0.iter().flat_map(|(&group, names)| {
            names.iter().map(move |(name, clients)| (group, name, clients))
        })
    }
}
