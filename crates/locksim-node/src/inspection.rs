//! Looking at a node from outside, without a command.

use crate::value::{Collection, Hash, Typed};
use crate::{ClientId, Environment, Key, Millis, Node, Publication, Scope, Shard};

/// A key's value, as far as locks use them.
pub enum Content<'a> {
    Text(&'a [u8]),
    Fields(Vec<(&'a [u8], &'a [u8])>),
    Other,
}

/// Whether a script compiles.
pub fn check_script(body: &[u8]) -> Result<(), locksim_resp::Error> {
    locksim_lua::Engine::default().load(body).map(drop)
}

impl Node {
    /// `now` is by this node's clock.
    pub fn content(&self, shard: Shard, key: &[u8], now: Millis) -> Option<Content<'_>> {
        let value = &self.keyspace.get(shard, key).filter(|entry| entry.is_live(now))?.value;
        let text = <Vec<u8>>::from_ref(value).map(|text| Content::Text(text));
        let fields = || Hash::from_ref(value).map(|hash| Content::Fields(hash.entries().collect()));
        Some(text.or_else(fields).unwrap_or(Content::Other))
    }

    pub fn deadline(&self, shard: Shard, key: &[u8]) -> Option<Millis> {
        self.keyspace.get(shard, key)?.deadline()
    }

    pub fn is_subscribed(&self, id: ClientId, scope: Scope, channel: &[u8]) -> bool {
        self.clients.get(&id).is_some_and(|c| c.subscriptions[scope as usize].contains(channel))
    }

    /// Whether a client is blocked in `WAIT`.
    pub fn awaits_replicas(&self, id: ClientId) -> bool {
        self.replica_waiters.contains(&id)
    }

    /// Hands a message to one subscriber alone.
    pub fn deliver_to(&self, env: &mut dyn Environment, id: ClientId, publication: &Publication) {
        let Publication { scope, channel, message } = publication;
        if let Some((_, frame)) =
            self.message_frames(*scope, channel, message).find(|(to, _)| *to == id)
        {
            env.send(id, self.clients[&id].session.protocol, frame);
        }
    }

    /// Runs `work` on a scratch node that has one client, this node's scripts, and copies of `keys`.
    pub fn with_understudy(
        &mut self,
        id: ClientId,
        keys: &[(Shard, Key)],
        work: impl FnOnce(&mut Self),
    ) {
        let mut understudy = Self::new(self.mode, None, self.settings, self.started_at);
        // Its few keys must be as far from the limit as all of this node's are.
        understudy.settings.max_memory = if self.excess_bytes() > 0 { 1 } else { i64::MAX };
        let client = &self.clients[&id];
        understudy.connect(id, client.peer, client.connected_at);
        let (real, session) = (&client.session, &mut understudy.clients[&id].session);
        (session.database, session.asking) = (real.database, real.asking);
        session.transaction = real.transaction.clone();
        for (shard, key) in keys {
            if let Some(entry) = self.keyspace.get(*shard, key) {
                understudy.keyspace.insert(
                    *shard,
                    key,
                    entry.value.clone(),
                    entry.deadline(),
                    self.started_at,
                );
            }
        }
        understudy.keyspace.libraries = self.keyspace.libraries.clone();
        understudy.scripts = self.scripts.take();
        work(&mut understudy);
        self.scripts = understudy.scripts;
    }
}
