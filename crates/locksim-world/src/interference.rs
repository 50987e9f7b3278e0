//! Faults between a client and its node.
//!
//! TCP loses no bytes from the middle of a stream. So once a request or a reply is dropped, its
//! connection stays silent; answering later requests would pair them with the wrong replies.

use std::collections::{BTreeSet, VecDeque};

use itertools::Itertools;
use locksim_cluster::{Delay, EventKind, Text, TimerId};
use locksim_node::ClientId;
use locksim_resp::{Argv, Reply};

use crate::clock::Alarm;
use crate::connection::{Connection, Hearing, HeldRequest};
use crate::rules::{Fired, Occasion};
use crate::{Action, ActionError, ClientRef, Effect, FindingKind, Timing, Trigger, World};

impl World {
    /// Passes a request through the black holes and the rules.
    pub(crate) fn screen(&mut self, id: ClientId, argv: Argv) {
        if self.blackholes.iter().any(|client| self.is_client(client, id)) {
            self.swallow(id);
            return self.connections[&id].has_lost_bytes = true;
        }
        let effects = self.fire_on_request(id, &argv);
        self.interfere(id, argv, effects);
    }

    pub(crate) fn interfere(&mut self, id: ClientId, argv: Argv, mut effects: VecDeque<Fired>) {
        let mut later = VecDeque::new();
        let mut request = Some(argv);
        while let Some(fired) = effects.pop_front() {
            let Some(fired) = self.apply_before(id, fired, &mut later) else { continue };
            let Some(argv) = request.take().filter(|_| self.connections.contains_key(&id)) else {
                continue;
            };
            match fired.effect {
                Effect::Error(text) => {
                    let node = self.connections[&id].node;
                    self.cluster.with_node(node, |n, env| n.reject(env, id, &argv, text.into()));
                }
                Effect::DelayRequest(delay) => {
                    later.extend(effects);
                    return self.hold_request(id, argv, later, delay);
                }
                _ => {
                    self.swallow(id);
                    self.connections[&id].has_lost_bytes = true;
                }
            }
            self.drain_cluster();
        }
        if let Some(argv) = request.filter(|_| self.connections.contains_key(&id)) {
            // An action has stopped the node, or moved the clock, just before the request.
            if self.is_unsettled(id) {
                self.hold_request(id, argv, later, Delay::Hold);
                return self.release_request(id);
            }
            self.execute(id, argv);
            self.drain_cluster();
            self.note_pipelined_wait(id);
        }
        later.into_iter().for_each(|fired| self.apply_now(id, fired));
    }

    /// A client takes a script and the `WAIT` behind it as one, though a rule may come between.
    fn note_pipelined_wait(&mut self, client: ClientId) {
        const WAIT: &[u8] = b"*3\r\n$4\r\nwait\r\n";
        if let Some(Connection { node, reader, .. }) = self.connections.get(&client)
            && reader.unread().get(..WAIT.len()).is_some_and(|next| next.eq_ignore_ascii_case(WAIT))
        {
            self.cluster.record(EventKind::AwaitsReplicas { node: *node, client });
            self.drain_events();
        }
    }

    fn is_unsettled(&self, id: ClientId) -> bool {
        let is_running =
            self.cluster.process(self.connections[&id].node) == crate::Process::Running;
        !is_running || self.clock.is_jumping
    }

    /// Does what must precede a request or a message. Gives back an effect that takes its place.
    fn apply_before(
        &mut self,
        id: ClientId,
        fired: Fired,
        later: &mut VecDeque<Fired>,
    ) -> Option<Fired> {
        match (&fired.effect, fired.timing) {
            (Effect::DropReply, _) => self.mute(id, Hearing::Deaf),
            (&Effect::DelayReply(delay), _) => self.delay_replies(id, delay),
            (Effect::Cut | Effect::Act(_), Timing::Before) => {
                self.apply_now(id, fired);
                self.drain_cluster();
            }
            (Effect::Cut, Timing::After) => {
                self.mute(id, Hearing::Deaf);
                later.push_back(fired);
            }
            (Effect::Act(_), Timing::After) => later.push_back(fired),
            _ => return Some(fired),
        }
        None
    }

    fn apply_now(&mut self, id: ClientId, Fired { effect, rule, .. }: Fired) {
        let Effect::Act(action) = effect else { return self.close(id) };
        self.clock.is_jumping |= matches!(action, Action::Advance(_));
        if let Err(error) = self.perform(action) {
            let message = format!("The rule {rule} matched, but its action was refused: {error}.");
            self.report_now(FindingKind::UnfiredRule, message);
        }
    }

    /// Passes a push through the rules if it is a published message.
    pub(crate) fn screen_push(&mut self, id: ClientId, items: &[Reply], send: impl Fn(&mut Self)) {
        let channel = match items {
            [Reply::Bulk(kind), .., Reply::Bulk(channel), _] if kind.ends_with(b"message") => {
                channel
            }
            _ => return send(self),
        };
        if !self.connections.contains_key(&id) {
            return;
        }
        // A lock's channel carries the lock's name as its hash tag.
        let tag = channel.splitn(2, |&byte| byte == b'{').nth(1);
        let tag = tag.and_then(|rest| rest.split(|&byte| byte == b'}').next());
        let keys = [&channel[..]].into_iter().chain(tag).collect();
        let (mut later, mut is_dropped) = (VecDeque::new(), false);
        for fired in
            self.fire(id, &[Occasion { trigger: Trigger::Message, keys, owners: Vec::new() }])
        {
            is_dropped |= self.apply_before(id, fired, &mut later).is_some();
        }
        if !is_dropped {
            send(self);
        }
        later.into_iter().for_each(|fired| self.apply_now(id, fired));
    }

    fn alarm_after(&mut self, delay: Delay, alarm: Alarm) -> Option<TimerId> {
        let Delay::For(span) = delay else { return None };
        Some(self.set_alarm(span, alarm))
    }

    fn hold_request(&mut self, id: ClientId, argv: Argv, effects: VecDeque<Fired>, delay: Delay) {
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

    fn delay_replies(&mut self, id: ClientId, delay: Delay) {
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
                self.cancel_alarm(alarm);
            }
        }
        self.cluster.record(EventKind::Unmuted { node, client });
    }

    fn swallow(&mut self, id: ClientId) {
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
