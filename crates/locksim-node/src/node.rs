use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;

use crate::acl::{Denials, Users};
use crate::client::Client;
use crate::monitor::SlowLog;
use crate::pause::Pause;
use crate::roster::Roster;
use crate::stats::Stats;
use crate::tracking::Tracker;
use crate::{
    Change, ClientId, Environment, Key, Keyspace, Millis, Removal, Scope, Settings, Shard,
    StableMap,
};

/// The kind of server that a node plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Standalone,
    Cluster,
    Sentinel,
    /// The control port: it greets clients as Redis does, and holds no data.
    Control,
}

impl Mode {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Standalone | Self::Control => "standalone",
            Self::Cluster => "cluster",
            Self::Sentinel => "sentinel",
        }
    }
}

/// One Redis server.
pub struct Node {
    pub(crate) mode: Mode,
    pub(crate) first_password: Vec<u8>,
    pub(crate) users: Users,
    pub(crate) denials: Denials,
    pub settings: Settings,
    /// The settings that change nothing, as far as any has been set.
    pub(crate) inert_settings: BTreeMap<&'static str, Vec<u8>>,
    pub(crate) started_at: Millis,
    pub(crate) keyspace: Keyspace,
    /// Out of the node while a script runs, and until the first one does.
    pub(crate) scripts: Option<Box<locksim_lua::Engine>>,
    /// The keyspace's libraries, compiled. Out of the node while one of them runs.
    pub(crate) functions: Option<Box<locksim_lua::Functions>>,
    pub(crate) clients: StableMap<ClientId, Client>,
    pub(crate) watchers: Roster<Shard>,
    pub(crate) subscribers: Roster<Scope>,
    pub(crate) key_waiters: Roster<Shard>,
    /// Keys that changed while clients were blocked on them.
    pub(crate) ready_keys: VecDeque<(Shard, Key)>,
    pub(crate) replica_waiters: Vec<ClientId>,
    pub(crate) pause: Option<Pause>,
    /// The clients whose requests the pause holds back, first come first.
    pub(crate) postponed: Vec<ClientId>,
    pub(crate) tracker: Tracker,
    pub(crate) monitors: Vec<ClientId>,
    pub(crate) slow_log: SlowLog,
    pub(crate) stats: Stats,
    /// Whether it was over `maxmemory` when the current request arrived.
    pub(crate) was_full: bool,
    /// How many times a key has changed.
    pub changes: u64,
}

impl Node {
    pub fn new(mode: Mode, password: Option<String>, settings: Settings, now: Millis) -> Self {
        let first_password = password.unwrap_or_default().into_bytes();
        Self {
            mode,
            users: Users::new(&first_password),
            first_password,
            denials: Denials::default(),
            settings,
            inert_settings: BTreeMap::new(),
            started_at: now,
            keyspace: Keyspace::default(),
            scripts: None,
            functions: None,
            clients: StableMap::default(),
            watchers: Roster::default(),
            subscribers: Roster::default(),
            key_waiters: Roster::default(),
            ready_keys: VecDeque::new(),
            replica_waiters: Vec::new(),
            pause: None,
            postponed: Vec::new(),
            tracker: Tracker::default(),
            monitors: Vec::new(),
            slow_log: SlowLog::default(),
            stats: Stats::default(),
            was_full: false,
            changes: 0,
        }
    }

    pub fn keyspace(&self) -> &Keyspace {
        &self.keyspace
    }

    pub fn connect(&mut self, id: ClientId, peer: SocketAddr, now: Millis) {
        self.stats.connections += 1;
        self.clients.insert(id, Client::new(peer, now, &self.users));
    }

    /// Forgets a client, if it is still known.
    pub fn disconnect(&mut self, id: ClientId) {
        if self.clients.contains_key(&id) {
            self.take_block(id);
            self.withdraw(id);
            self.clients.swap_remove(&id);
        }
    }

    /// Takes a client off every list of those who are told what happens.
    pub(crate) fn withdraw(&mut self, id: ClientId) {
        self.unwatch(id);
        self.drop_subscriptions(id);
        self.tracker.remove(id);
        self.monitors.retain(|&other| other != id);
    }

    /// Disconnects a client from this side.
    pub fn evict(&mut self, env: &mut dyn Environment, id: ClientId) {
        self.disconnect(id);
        env.close(id);
    }

    pub fn evict_all(&mut self, env: &mut dyn Environment) {
        while let Some((&id, _)) = self.clients.last() {
            self.evict(env, id);
        }
    }

    /// Ends as a process does: its clients and scripts are gone, its data and settings stay.
    pub fn crash(&mut self, env: &mut dyn Environment) {
        self.evict_all(env);
        self.flush_scripts();
        self.reload_functions();
    }

    pub fn boot(&mut self, now: Millis) {
        (self.started_at, self.stats) = (now, Stats::default());
        (self.pause, self.slow_log, self.denials) = Default::default();
    }

    /// Undoes what clients have done with `ACL`, `CLIENT PAUSE` and the inert settings.
    pub fn reset_administration(&mut self, env: &mut dyn Environment) {
        self.inert_settings.clear();
        self.reset_users(env);
        self.pause = None;
        // Their requests would write to the fresh data.
        std::mem::take(&mut self.postponed).into_iter().for_each(|id| self.evict(env, id));
    }

    /// Empty if the client gave itself none.
    pub fn client_name(&self, id: ClientId) -> &str {
        self.clients.get(&id).map_or("", |client| &client.session.name)
    }

    pub fn is_authenticated(&self, id: ClientId) -> bool {
        self.users.are_open || self.clients.get(&id).is_some_and(|client| client.authenticated)
    }

    /// When, by this node's clock, [`Self::expire_keys`] next has work.
    pub fn next_expiry(&self) -> Option<Millis> {
        let deadline = self.keyspace.next_deadline()?;
        Some(self.pause.map_or(deadline, |pause| pause.until.max(deadline)))
    }

    /// Removes the keys and fields whose deadline has come. A master must get this call before any request
    /// at that time; a replica never does.
    pub fn expire_keys(&mut self, env: &mut dyn Environment) {
        // A pause keeps the replication stream still. Readers do not see the overdue keys.
        if self.pause.is_some_and(|pause| pause.until > env.now()) {
            return;
        }
        while let Some((shard, key)) = self.keyspace.pop_expired(env.now()) {
            self.stats.expired_keys += 1;
            self.touch(shard, &key);
            self.notify(env, shard, &key, "expired");
            env.commit(Change::Removed { shard, key, cause: Removal::Expired });
        }
        while let Some((shard, key)) = self.keyspace.hash_due(env.now()) {
            crate::commands::expire_fields(self, env, shard, &key);
        }
        self.serve_ready_keys(env);
    }

    /// Tells the clients that watch or cache a key, or are blocked on it, that it changed.
    pub(crate) fn touch(&mut self, shard: Shard, key: &[u8]) {
        self.changes += 1;
        for watcher in self.watchers.clients(shard, key) {
            self.clients[watcher].watched_key_changed = true;
        }
        if self.tracker.is_on() {
            self.tracker.invalidate(key);
        }
        self.stir(shard, key);
    }

    /// Has the clients that are blocked on a key look at it again.
    pub(crate) fn stir(&mut self, shard: Shard, key: &[u8]) {
        if !self.key_waiters.clients(shard, key).is_empty() {
            self.ready_keys.push_back((shard, key.into()));
        }
    }

    /// Empties the shards that `doomed` picks.
    pub fn flush(&mut self, doomed: impl Fn(Shard) -> bool) {
        self.spoil_watches(|keyspace, shard, key| {
            doomed(shard) && keyspace.get(shard, key).is_some()
        });
        self.stir_shards(&doomed);
        self.tracker.invalidate_all();
        let before = self.keyspace.key_count();
        self.keyspace.clear(doomed);
        self.changes += (before - self.keyspace.key_count()) as u64;
    }

    pub(crate) fn stir_shards(&mut self, changed: impl Fn(Shard) -> bool) {
        let awaited = self.key_waiters.all().filter(|&(shard, ..)| changed(shard));
        self.ready_keys.extend(awaited.map(|(shard, key, _)| (shard, key.clone())));
    }

    pub fn flush_scripts(&mut self) {
        self.scripts = None;
    }

    pub(crate) fn spoil_watches(&mut self, affected: impl Fn(&Keyspace, Shard, &[u8]) -> bool) {
        for (shard, key, watchers) in self.watchers.all() {
            if affected(&self.keyspace, shard, key) {
                watchers.iter().for_each(|id| self.clients[id].watched_key_changed = true);
            }
        }
    }

    pub(crate) fn unwatch(&mut self, id: ClientId) {
        let client = &mut self.clients[&id];
        client.watched_key_changed = false;
        for (shard, key) in client.watched.drain(..) {
            self.watchers.remove(shard, &key, id);
        }
    }
}
