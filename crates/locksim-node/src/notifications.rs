//! Keyspace notifications.

use std::fmt;

use locksim_resp::Reply;

use crate::context::Context;
use crate::{ClientId, Environment, Mode, Node, Scope, Shard};

/// The letters of `notify-keyspace-events`, in the order that Redis prints them, and the events
/// that each turns on.
const LETTERS: [(u8, &str); 17] = [
    (b'g', "del expire persist rename_from rename_to move_from move_to copy_to restore"),
    (b'$', "set setrange incrby incrbyfloat append setbit pfadd"),
    (b'l', "lpush rpush lpop rpop linsert lset lrem ltrim sortstore"),
    (b's', "sadd srem spop sinterstore sunionstore sdiffstore"),
    (b'h', "hset hincrby hincrbyfloat hdel hexpire hpersist hexpired"),
    (
        b'z',
        "zadd zincr zrem zpopmin zpopmax zremrangebyrank zremrangebyscore zremrangebylex \
         zrangestore zinterstore zunionstore zdiffstore geosearchstore georadiusstore",
    ),
    (b'x', "expired"),
    // Nothing is evicted, and there are neither modules nor arrays.
    (b'e', ""),
    (
        b't',
        "xadd xtrim xdel xsetid xgroup-create xgroup-setid xgroup-destroy xgroup-createconsumer \
         xgroup-delconsumer",
    ),
    (b'd', ""),
    (b'a', ""),
    (b'n', "new"),
    (b'o', "overwritten"),
    (b'c', "type_changed"),
    (b'K', ""),
    (b'E', ""),
    (b'm', "keymiss"),
];

/// A set of [`LETTERS`], a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Events(u32);

impl Events {
    /// What `A` stands for.
    const ALL: u32 = (1 << 11) - 1;

    pub(crate) fn parse(letters: &[u8]) -> Result<Self, &'static str> {
        letters.iter().try_fold(Self(0), |events, &letter| match (letter, bit(letter)) {
            (b'A', _) => Ok(Self(events.0 | Self::ALL)),
            (_, Some(bit)) => Ok(Self(events.0 | bit)),
            (b'S' | b'T' | b'I' | b'V', _) => Err("locksim does not simulate subkey notifications"),
            _ => Err("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'."),
        })
    }

    pub(crate) fn are_on(self) -> bool {
        self.0 != 0
    }

    fn has(self, letter: u8) -> bool {
        bit(letter).is_some_and(|bit| self.0 & bit != 0)
    }

    fn include(self, event: &str) -> bool {
        let mut chosen = LETTERS.iter().filter(|(letter, _)| self.has(*letter));
        chosen.any(|(_, events)| events.split(' ').any(|name| name == event))
    }
}

fn bit(letter: u8) -> Option<u32> {
    LETTERS.iter().position(|&(other, _)| other == letter).map(|position| 1 << position)
}

impl fmt::Display for Events {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = self.0 & Self::ALL == Self::ALL;
        let letters = LETTERS.iter().map(|&(letter, _)| letter);
        let shown = letters.filter(|letter| self.has(*letter) && (!all || b"KEm".contains(letter)));
        write!(f, "{}{}", if all { "A" } else { "" }, shown.map(char::from).collect::<String>())
    }
}

impl Node {
    /// For what happens outside any command.
    pub(crate) fn notify(&self, env: &mut dyn Environment, shard: Shard, key: &[u8], event: &str) {
        if self.settings.events.are_on() {
            for (id, frame) in self.notifications(shard, key, event) {
                env.send(id, self.clients[&id].session.protocol, frame);
            }
        }
    }

    /// They go to this node's subscribers alone, even in a cluster.
    fn notifications(&self, shard: Shard, key: &[u8], event: &str) -> Vec<(ClientId, Reply)> {
        let events = self.settings.events;
        let database = if self.mode == Mode::Cluster { 0 } else { shard };
        let name = event.as_bytes();
        let forms = [(b'K', "keyspace", key, name), (b'E', "keyevent", name, key)].into_iter();
        let forms = forms.filter(|&(letter, ..)| events.has(letter) && events.include(event));
        let frames = forms.flat_map(|(_, prefix, subject, message)| {
            let channel = [format!("__{prefix}@{database}__:").as_bytes(), subject].concat();
            self.message_frames(Scope::Channel, &channel, message).collect::<Vec<_>>()
        });
        frames.collect()
    }
}

impl Context<'_> {
    #[inline]
    pub fn notify(&mut self, key: &[u8], event: &str) {
        if self.node.settings.events.are_on() {
            self.deliver(self.node.notifications(self.shard, key, event));
        }
    }

    /// Announces the keys that a reading command does not find.
    pub fn notify_misses(&mut self, words: &[&[u8]]) {
        if self.node.settings.events.has(b'm') && self.command.category != "scripting" {
            for key in self.command.keys_in(words) {
                if self.peek(key).is_none() {
                    self.notify(key, "keymiss");
                }
            }
        }
    }

    pub fn deliver(&mut self, frames: Vec<(ClientId, Reply)>) {
        self.node.send_each(self.env, (self.client_id, &mut self.own_messages), frames);
    }

    /// Tells how many of this node's subscriptions the message matched.
    pub fn publish(&mut self, scope: Scope, channel: &[u8], message: &[u8]) -> usize {
        let frames = self.node.message_frames(scope, channel, message);
        self.node.send_each(self.env, (self.client_id, &mut self.own_messages), frames)
    }
}

impl Node {
    /// Sends and counts messages, but keeps the running client's until after its reply.
    fn send_each(
        &self,
        env: &mut dyn Environment,
        (running, kept): (ClientId, &mut Vec<Reply>),
        frames: impl IntoIterator<Item = (ClientId, Reply)>,
    ) -> usize {
        let mut count = 0;
        for (id, frame) in frames {
            if id == running {
                kept.push(frame);
            } else {
                env.send(id, self.clients[&id].session.protocol, frame);
            }
            count += 1;
        }
        count
    }
}
