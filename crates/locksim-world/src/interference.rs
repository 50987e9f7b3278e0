//! What rules do to the requests and messages that set them off.

use std::collections::VecDeque;

use locksim_cluster::{Delay, EventKind};
use locksim_node::ClientId;
use locksim_resp::{Argv, Reply};

use crate::connection::{Connection, Hearing};
use crate::rules::{Fired, Occasion};
use crate::{Action, Effect, FindingKind, Timing, Trigger, World};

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
            self.rules.note_idle(rule);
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
}
