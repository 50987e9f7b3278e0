//! Faults between a client and its node.
//!
//! TCP loses no bytes from the middle of a stream. So once a request or a reply is dropped, its
//! connection stays silent; answering later requests would pair them with the wrong replies.

use std::collections::{BTreeSet, VecDeque};

use itertools::Itertools;
use locksim_cluster::{Delay, EventKind, Text, TimerId};
use locksim_node::ClientId;
use locksim_resp::Argv;

use crate::clock::Alarm;
use crate::connection::{Hearing, HeldRequest};
use crate::rules::Fired;
use crate::{ActionError, ClientRef, World};

impl World {
    fn alarm_after(&mut self, delay: Delay, alarm: Alarm) -> Option<TimerId> {
        let Delay::For(span) = delay else { return None };
        Some(self.set_alarm(span, alarm))
    }

    pub(crate) fn hold_request(
        &mut self,
        id: ClientId,
        argv: Argv,
        effects: VecDeque<Fired>,
        delay: Delay,
    ) {
        let alarm = self.alarm_after(delay, Alarm::ReleaseRequest(id));
        let held = HeldRequest { argv, effects, alarm, released: false };
        self.connections[&id].held = Some(Box::new(held));
    }

    pub(crate) fn release_request(&mut self, id: ClientId) {
        if let Some(held) = self.connections.get_mut(&id).and_then(|c| c.held.as_mut()) {
            held.released = true;
            let alarm = held.alarm.take();
            self.cancel_alarm(alarm);
            self.wake(id);
        }
    }

    pub(crate) fn delay_replies(&mut self, id: ClientId, delay: Delay) {
        if self.connections.get(&id).is_some_and(|c| matches!(c.hearing, Hearing::Clear)) {
            let alarm = self.alarm_after(delay, Alarm::ReleaseReplies(id));
            self.mute(id, Hearing::Delayed { bytes: Vec::new(), alarm });
        }
    }

    pub(crate) fn mute(&mut self, client: ClientId, hearing: Hearing) {
        let Some(connection) = self.connections.get_mut(&client) else { return };
        let node = connection.node;
        match std::mem::replace(&mut connection.hearing, hearing) {
            Hearing::Clear => _ = self.cluster.record(EventKind::Muted { node, client }),
            Hearing::Delayed { bytes, alarm } => {
                connection.has_lost_bytes |= !bytes.is_empty();
                self.cancel_alarm(alarm);
            }
            Hearing::Deaf => {}
        }
    }

    pub(crate) fn release_replies(&mut self, client: ClientId) {
        let Some(connection) = self.connections.get_mut(&client) else { return };
        let node = connection.node;
        match std::mem::replace(&mut connection.hearing, Hearing::Clear) {
            Hearing::Clear => return,
            Hearing::Deaf => {}
            Hearing::Delayed { bytes, alarm } => {
                connection.out.extend(bytes);
                self.outbox.pending.push(client);
                self.outbox.writes += 1;
                self.cancel_alarm(alarm);
            }
        }
        self.cluster.record(EventKind::Unmuted { node, client });
    }

    pub(crate) fn swallow(&mut self, id: ClientId) {
        self.connections[&id].swallowed = true;
        self.mute(id, Hearing::Deaf);
    }

    fn connections_of(&self, client: &ClientRef) -> Result<Vec<ClientId>, ActionError> {
        if matches!(client, ClientRef::Owner(_)) {
            return Err(ActionError::OwnerOutsideRule);
        }
        let all = || self.connections.keys().copied();
        let found: Vec<ClientId> =
            all().filter(|&id| self.is_client(client, id)).sorted().collect();
        if found.is_empty() && *client != ClientRef::All {
            let name = |id| self.cluster.node(self.connections[&id].node).client_name(id);
            let names: BTreeSet<&str> = all().map(name).filter(|name| !name.is_empty()).collect();
            let valid = names.iter().take(20).map(|name| Text(name.as_bytes())).join(", ");
            let valid = if valid.is_empty() { "none".to_owned() } else { valid };
            return Err(ActionError::NoSuchClient { client: client.to_string(), valid });
        }
        Ok(found)
    }

    pub(crate) fn cut(&mut self, client: &ClientRef) -> Result<(), ActionError> {
        self.connections_of(client)?.into_iter().for_each(|id| self.close(id));
        Ok(())
    }

    pub(crate) fn blackhole(&mut self, client: ClientRef, new: bool) -> Result<(), ActionError> {
        match self.connections_of(&client) {
            Err(ActionError::NoSuchClient { .. }) if new => {}
            found => found?.into_iter().for_each(|id| self.swallow(id)),
        }
        if new && !self.blackholes.contains(&client) {
            self.blackholes.push(client);
        }
        Ok(())
    }

    /// Releases what is held, and closes the connections that can no longer be trusted.
    pub(crate) fn mend_connections(&mut self) {
        self.blackholes.clear();
        for id in self.connections.keys().copied().sorted() {
            let connection = &mut self.connections[&id];
            if connection.has_lost_bytes {
                self.close(id);
            } else {
                connection.swallowed = false;
                if !connection.abandoned {
                    self.release_replies(id);
                }
                self.release_request(id);
                self.wake(id);
            }
        }
    }
}
