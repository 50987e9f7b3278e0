//! The subscriptions through which waiters sleep, and their wake-up after a jump of the clock.

use locksim_cluster::Cluster;
use locksim_node::{Call, ClientId, Key, Millis, NodeId, Publication, Scope};

use crate::hold::Moment;
use crate::kinds::split_thread;
use crate::ledger::Scene;
use crate::lock::{Crowd, Lock};
use crate::names::without_braces;
use crate::table::Table;
use crate::waiting::Waiter;

pub(crate) struct Listener {
    node: NodeId,
    scope: Scope,
    seq: u64,
    /// Its channel ends with one waiter's name.
    is_personal: bool,
    /// The part that its owners' names share, once one is known.
    process: Option<Key>,
}

/// A message that stands in for a sleeping waiter's own timer.
pub struct WakeUp {
    pub node: NodeId,
    pub client: ClientId,
    pub publication: Publication,
    pub lock: Key,
    pub owner: Key,
}

fn process_of(owner: &[u8]) -> &[u8] {
    split_thread(owner).map_or(owner, |(process, _)| process)
}

impl Crowd {
    pub fn live_listener(&self, waiter: &Waiter, cluster: &Cluster) -> Option<&Listener> {
        let (client, channel) = waiter.listener.as_ref()?;
        let listener = self.listeners.get(waiter.listener.as_ref()?)?;
        cluster
            .node(listener.node)
            .is_subscribed(*client, listener.scope, channel)
            .then_some(listener)
    }

    /// A fair lock's channel names its waiter. Otherwise a client subscribes once for all its
    /// threads, between the first two attempts of the first.
    pub fn pair(&mut self, owner: &[u8], first_seq: u64) -> Option<(ClientId, Key)> {
        let process = process_of(owner);
        let is_its =
            |((_, channel), listener): (&(ClientId, Key), &Listener)| match listener.is_personal {
                true => channel.ends_with(owner),
                false => listener.process.as_deref() == Some(process),
            };
        let shared = self.listeners.iter().position(is_its);
        let is_new = |listener: &Listener| {
            !listener.is_personal && listener.process.is_none() && listener.seq > first_seq
        };
        let index = shared.or_else(|| self.listeners.values().position(is_new))?;
        let (key, listener) = self.listeners.get_index_mut(index)?;
        listener.process.get_or_insert_with(|| process.into());
        Some(key.clone())
    }
}

impl Lock {
    fn subscribe(&mut self, channel: &[u8], scope: Scope, scene: &Scene) {
        let ends_with = |name: &[u8]| channel.strip_suffix(b"}").unwrap_or(channel).ends_with(name);
        let is_personal = !ends_with(self.name()) && !channel.ends_with(self.name());
        let (crowd, key) = (self.crowd(), (scene.client, Key::from(channel)));
        let is_live = |(client, channel): &(ClientId, Key), listener: &Listener| {
            scene.cluster.node(listener.node).is_subscribed(*client, listener.scope, channel)
        };
        // After a failover a client subscribes again, and its waiters sleep on.
        let lapsed = crowd.listeners.iter().position(|(old, l)| old.1 == key.1 && !is_live(old, l));
        let old = lapsed.and_then(|index| crowd.listeners.shift_remove_index(index));
        let (old_key, process) = old.map_or((None, None), |(key, old)| (Some(key), old.process));
        let orphans =
            crowd.waiters.values_mut().filter(|w| old_key.is_some() && w.listener == old_key);
        orphans.for_each(|waiter| waiter.listener = Some(key.clone()));
        let process =
            process.filter(|_| crowd.waiters.values().any(|w| w.listener.as_ref() == Some(&key)));
        let Moment { node, seq, .. } = scene.moment;
        crowd.listeners.insert(key, Listener { node, scope, seq, is_personal, process });
    }

    fn unsubscribe(&mut self, channel: &[u8], scene: &Scene) {
        let (crowd, key) = (self.crowd(), Some((scene.client, Key::from(channel))));
        crowd.listeners.retain(|listener, _| Some(listener) != key.as_ref());
        for waiter in crowd.waiters.values_mut().filter(|waiter| waiter.listener == key) {
            (waiter.listener, waiter.attempts, waiter.first_seq) = (None, 0, scene.moment.seq);
            waiter.last_at = Millis::MIN / 2;
        }
    }
}

impl Table {
    /// The lock that a channel such as `redisson_lock__channel:{name}` belongs to. A fair lock's
    /// has an owner after that.
    fn lock_of_channel(&self, channel: &[u8]) -> Option<usize> {
        let rest = channel.splitn(2, |&byte| byte == b':').nth(1)?;
        let without_owner = rest.rsplitn(3, |&byte| byte == b':').nth(2);
        let names = [rest]
            .into_iter()
            .chain(without_owner)
            .flat_map(|name| without_braces(name).into_iter().chain([name]));
        names.flat_map(|name| self.named(name)).next()
    }

    pub fn note_subscription(&mut self, call: &Call, scene: &Scene) {
        for channel in call.argv.iter().skip(1) {
            let Some(index) = self.lock_of_channel(channel) else { continue };
            match call.command.name {
                "subscribe" => self.locks[index].subscribe(channel, Scope::Channel, scene),
                "ssubscribe" => self.locks[index].subscribe(channel, Scope::Shard, scene),
                _ => self.locks[index].unsubscribe(channel, scene),
            }
            self.listened.insert(self.locks[index].id.clone());
        }
    }

    /// Notes that the clock is about to jump, and returns when sleepers are due to wake.
    pub fn oversleep(&mut self, is_spared: impl Fn(&[u8]) -> bool) -> Vec<Millis> {
        let mut times = Vec::new();
        self.listened.retain(|id| {
            let Some(crowd) = self.locks.get_mut(id).and_then(|lock| lock.crowd.as_mut()) else {
                return false;
            };
            let waiters = crowd.waiters.iter_mut();
            for (_, waiter) in
                waiters.filter(|(owner, w)| w.listener.is_some() && !is_spared(owner))
            {
                times.extend(
                    waiter.wakes_at.filter(|_| !std::mem::replace(&mut waiter.has_overslept, true)),
                );
            }
            !crowd.listeners.is_empty()
        });
        times
    }

    pub fn take_wake_ups(&mut self, cluster: &Cluster) -> Vec<WakeUp> {
        let mut wake_ups = Vec::new();
        for id in &self.listened {
            let Some(crowd) = self.locks.get_mut(id).and_then(|lock| lock.crowd.as_mut()) else {
                continue;
            };
            for index in 0..crowd.waiters.len() {
                let waiter = &mut crowd.waiters[index];
                if !waiter.has_overslept
                    || waiter.wakes_at.take_if(|at| *at <= cluster.now()).is_none()
                {
                    continue;
                }
                let (owner, waiter) = crowd.waiters.get_index(index).expect("it is in range");
                if let Some((listener, (client, channel))) =
                    crowd.live_listener(waiter, cluster).zip(waiter.listener.as_ref())
                {
                    // Redisson's own unlock message: it wakes one waiter, who tries again.
                    let publication = Publication {
                        scope: listener.scope,
                        channel: channel.clone(),
                        message: b"0"[..].into(),
                    };
                    let (node, client, lock, owner) =
                        (listener.node, *client, id.name.clone(), owner.clone());
                    wake_ups.push(WakeUp { node, client, publication, lock, owner });
                }
            }
        }
        wake_ups
    }
}
