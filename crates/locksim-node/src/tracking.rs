//! Client-side caching: who has read which keys, and telling them when those change.

use std::collections::BTreeSet;
use std::mem::take;

use locksim_resp::{Protocol, Reply};

use crate::context::Context;
use crate::table::{Categories, Flags};
use crate::{ClientId, Environment, Key, Node, StableMap};

/// Where a RESP2 connection hears of invalidations.
const CHANNEL: &str = "__redis__:invalidate";

/// One connection's choices.
#[derive(Default)]
pub(crate) struct Tracking {
    pub mode: TrackingMode,
    pub prefixes: BTreeSet<Key>,
    pub redirect: Option<ClientId>,
    pub redirect_is_broken: bool,
    /// It does not hear of its own changes.
    pub no_loop: bool,
    /// `CLIENT CACHING` has made an exception of the next command or transaction.
    pub excepted: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum TrackingMode {
    #[default]
    Reads,
    OptIn,
    OptOut,
    /// Every key under its prefixes, read or not.
    Broadcast,
}

/// Keys are told apart by name alone, whatever their database. All is empty while nobody tracks.
#[derive(Default)]
pub(crate) struct Tracker {
    pub clients: BTreeSet<ClientId>,
    pub readers: StableMap<Key, BTreeSet<ClientId>>,
    /// Invalidations that wait for the running request's reply; no key means all of them.
    due: Vec<(ClientId, Option<Key>)>,
    changed: BTreeSet<Key>,
}

impl Tracker {
    #[inline]
    pub fn is_on(&self) -> bool {
        !self.clients.is_empty()
    }

    pub fn invalidate(&mut self, key: &[u8]) {
        self.forget(key);
        self.changed.insert(key.into());
    }

    pub fn invalidate_all(&mut self) {
        self.readers.clear();
        self.due.extend(self.clients.iter().map(|&id| (id, None)));
    }

    fn forget(&mut self, key: &[u8]) {
        if let Some((key, readers)) = self.readers.swap_remove_entry(key) {
            self.due.extend(readers.into_iter().map(|id| (id, Some(key.clone()))));
        }
    }

    pub fn remove(&mut self, id: ClientId) {
        if self.clients.remove(&id) && !self.is_on() {
            *self = Self::default();
        }
    }
}

impl Context<'_> {
    /// Notes the keys that the running command has read for a tracking client.
    pub fn track_reads(&mut self, words: &[&[u8]]) {
        let command = self.command;
        let is_read = command.flags.contains(Flags::READONLY)
            && !command.categories.contains(Categories::SCRIPTING);
        let is_wanted = self.node.tracking(self.client_id).is_some_and(|it| match it.mode {
            TrackingMode::Reads => true,
            TrackingMode::OptIn => it.excepted,
            TrackingMode::OptOut => !it.excepted,
            TrackingMode::Broadcast => false,
        });
        if is_read && is_wanted {
            for key in command.keys_in(words) {
                self.node.tracker.readers.entry(key.into()).or_default().insert(self.client_id);
            }
        }
    }
}

impl Node {
    pub(crate) fn tracking(&self, id: ClientId) -> Option<&Tracking> {
        self.clients.get(&id)?.session.tracking.as_deref()
    }

    /// Tells tracking clients what has changed since the last call, and who changed it if any did.
    #[inline]
    pub fn send_invalidations(&mut self, env: &mut dyn Environment, author: Option<ClientId>) {
        if self.tracker.is_on() {
            self.send_due_invalidations(env, author);
            self.broadcast_invalidations(env, author);
            self.trim_tracked_keys(env);
        }
    }

    fn send_due_invalidations(&mut self, env: &mut dyn Environment, author: Option<ClientId>) {
        for (id, key) in take(&mut self.tracker.due) {
            let Some(tracking) = self.tracking(id) else { continue };
            let is_own = tracking.no_loop && author == Some(id);
            match key {
                None => self.send_invalidation(env, id, Reply::Null),
                Some(_) if is_own || tracking.mode == TrackingMode::Broadcast => {}
                Some(key) => self.send_invalidation(env, id, Reply::bulks([key])),
            }
        }
    }

    /// One message for each prefix under which something changed.
    fn broadcast_invalidations(&mut self, env: &mut dyn Environment, author: Option<ClientId>) {
        let (changed, mut messages) = (take(&mut self.tracker.changed), Vec::new());
        for &id in self.tracker.clients.iter().take_while(|_| !changed.is_empty()) {
            let listening = self.tracking(id).filter(|it| !(it.no_loop && author == Some(id)));
            for prefix in listening.into_iter().flat_map(|tracking| &tracking.prefixes) {
                let keys =
                    changed.range(prefix.clone()..).take_while(|key| key.starts_with(prefix));
                let keys: Vec<Reply> = keys.map(Reply::bulk).collect();
                messages.extend((!keys.is_empty()).then_some((id, Reply::Array(keys))));
            }
        }
        messages.into_iter().for_each(|(id, keys)| self.send_invalidation(env, id, keys));
    }

    /// Past `tracking-table-max-keys`, keys are invalidated just to make room.
    fn trim_tracked_keys(&mut self, env: &mut dyn Environment) {
        let limit = self.settings.max_tracked_keys as usize;
        while limit > 0 && self.tracker.readers.len() > limit {
            let at = env.random().usize(..self.tracker.readers.len());
            let key = self.tracker.readers.keys()[at].clone();
            self.tracker.forget(&key);
        }
        self.send_due_invalidations(env, None);
    }

    fn send_invalidation(&mut self, env: &mut dyn Environment, id: ClientId, keys: Reply) {
        let redirect = self.tracking(id).and_then(|tracking| tracking.redirect);
        let to = redirect.unwrap_or(id);
        let Some(listener) = self.clients.get(&to) else { return self.report_lost(env, id, to) };
        let protocol = listener.session.protocol;
        if protocol == Protocol::Resp3 {
            env.send(to, protocol, Reply::Push(vec![Reply::bulk("invalidate"), keys]));
        } else if redirect.is_some() && listener.is_subscriber() {
            let message = vec![Reply::bulk("message"), Reply::bulk(CHANNEL), keys];
            env.send(to, protocol, Reply::Push(message));
        }
    }

    fn report_lost(&mut self, env: &mut dyn Environment, id: ClientId, listener: ClientId) {
        let session = &mut self.clients[&id].session;
        session.tracking.iter_mut().for_each(|tracking| tracking.redirect_is_broken = true);
        if session.protocol == Protocol::Resp3 {
            let notice = vec![Reply::bulk("tracking-redir-broken"), Reply::count(listener.0)];
            env.send(id, Protocol::Resp3, Reply::Push(notice));
        }
    }
}
