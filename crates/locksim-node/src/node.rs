use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;

use crate::acl::{Denials, Users};
use crate::client::Client;
use crate::monitor::SlowLog;
use crate::pause::Pause;
use crate::roster::Roster;
use crate::stats::Stats;
use crate::tracking::Tracker;
use crate::{ClientId, Environment, Key, Keyspace, Millis, Scope, Settings, Shard, StableMap};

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

    pub fn flush_scripts(&mut self) {
        self.scripts = None;
    }
}
