//! Who listens to which channels on one node, and the frames that they receive.

use locksim_resp::Reply;

use crate::capacity::listing_bytes;
use crate::{ClientId, Environment, Key, Node, Slot, glob_matches, key_slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Channel,
    Pattern,
    /// A channel that lives in a hash slot.
    Shard,
}

impl Scope {
    pub(crate) const ALL: [Self; 3] = [Self::Channel, Self::Pattern, Self::Shard];

    /// This scope's spelling of `message`, `subscribe` or `unsubscribe`.
    fn word(self, stem: &str) -> Reply {
        Reply::Bulk([["", "p", "s"][self as usize], stem].concat().into_bytes())
    }
}

/// A published message, as it travels between nodes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Publication {
    pub scope: Scope,
    pub channel: Key,
    pub message: Key,
}

impl Node {
    /// Hands a message from another node to this one's subscribers.
    pub fn deliver(&self, env: &mut dyn Environment, publication: &Publication) {
        let Publication { scope, channel, message } = publication;
        for (id, frame) in self.message_frames(*scope, channel, message) {
            env.send(id, self.clients[&id].session.protocol, frame);
        }
    }

    /// Ends the shard subscriptions in the slots that `lost` picks, and tells their clients.
    pub fn end_shard_subscriptions(
        &mut self,
        env: &mut dyn Environment,
        lost: impl Fn(Slot) -> bool,
    ) {
        let channels = self.subscribers.names(Scope::Shard);
        let doomed: Vec<(Key, Vec<ClientId>)> = channels
            .filter(|(channel, _)| lost(key_slot(channel)))
            .map(|(channel, clients)| (channel.clone(), clients.clone()))
            .collect();
        for (channel, clients) in doomed {
            for id in clients {
                let frame = self.unsubscribe(id, Scope::Shard, Some(&channel));
                env.send(id, self.clients[&id].session.protocol, frame);
            }
        }
    }

    /// One frame for each subscription that a message matches. Each is a copy of the message, so
    /// they are made one at a time.
    pub(crate) fn message_frames(
        &self,
        scope: Scope,
        channel: &[u8],
        message: &[u8],
    ) -> impl Iterator<Item = (ClientId, Reply)> {
        let frame = move |kind: Scope, pattern: Option<&Key>| {
            let words = pattern.map(|it| &**it).into_iter().chain([channel, message]);
            Reply::Push([kind.word("message")].into_iter().chain(words.map(Reply::bulk)).collect())
        };
        let direct = self.subscribers.clients(scope, channel).iter();
        let patterns = self.subscribers.names(Scope::Pattern);
        let matching =
            patterns.filter(move |it| scope == Scope::Channel && glob_matches(it.0, channel));
        let by_pattern = matching.flat_map(move |(pattern, clients)| {
            clients.iter().map(move |&id| (id, frame(Scope::Pattern, Some(pattern))))
        });
        direct.map(move |&id| (id, frame(scope, None))).chain(by_pattern)
    }

    pub(crate) fn subscribe(&mut self, id: ClientId, scope: Scope, name: &[u8]) -> Reply {
        let shared = Key::from(name);
        if self.clients[&id].subscriptions[scope as usize].insert(shared.clone()) {
            self.clients[&id].listed_bytes += listing_bytes(name);
            self.subscribers.add(scope, shared, id);
        }
        self.confirmation(id, scope, "subscribe", Some(name))
    }

    /// Without a name, only confirms that there was nothing to leave.
    pub(crate) fn unsubscribe(&mut self, id: ClientId, scope: Scope, name: Option<&[u8]>) -> Reply {
        if let Some(name) = name
            && self.clients[&id].subscriptions[scope as usize].swap_remove(name)
        {
            self.clients[&id].listed_bytes -= listing_bytes(name);
            self.subscribers.remove(scope, name, id);
        }
        self.confirmation(id, scope, "unsubscribe", name)
    }

    pub(crate) fn drop_subscriptions(&mut self, id: ClientId) {
        let client = &mut self.clients[&id];
        for (scope, names) in Scope::ALL.into_iter().zip(&mut client.subscriptions) {
            for name in names.drain(..) {
                client.listed_bytes -= listing_bytes(&name);
                self.subscribers.remove(scope, &name, id);
            }
        }
    }

    fn confirmation(&self, id: ClientId, scope: Scope, verb: &str, name: Option<&[u8]>) -> Reply {
        let [channels, patterns, shards] = &self.clients[&id].subscriptions;
        let count = match scope {
            Scope::Channel | Scope::Pattern => channels.len() + patterns.len(),
            Scope::Shard => shards.len(),
        };
        Reply::Push(vec![scope.word(verb), Reply::bulk_or_null(name), Reply::count(count)])
    }
}
