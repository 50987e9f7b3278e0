//! Clients that wait: for a key to be filled, for replicas to catch up, or for a pause to end.

use locksim_resp::Reply;

use crate::commands::StreamWait;
use crate::context::{Context, Origin};
use crate::dispatch::Request;
use crate::pause::Pause;
use crate::routing::check_waiting;
use crate::value::{Typed, Value};
use crate::{ClientId, Environment, Key, Millis, Node, Shard, StableSet};

pub(crate) struct Block {
    pub awaited: Awaited,
    pub timeout: Option<Millis>,
}

pub(crate) enum Awaited {
    Keys { keys: StableSet<Key>, wanted: Wanted },
    Replicas(Quorum),
    End(Pause),
}

/// What a blocked client needs one of its keys to hold.
pub(crate) enum Wanted {
    Type(&'static str),
    Entries(StreamWait),
}

impl Wanted {
    fn is_met_by(&self, key: &[u8], value: Option<&Value>) -> bool {
        match self {
            Self::Type(name) => value.is_some_and(|value| value.type_name() == *name),
            Self::Entries(wait) => wait.is_stirred_by(key, value),
        }
    }
}

/// What `WAIT` or `WAITAOF` asks for.
#[derive(Clone, Copy)]
pub(crate) struct Quorum {
    pub offset: u64,
    pub replicas: i64,
    /// On disk, which no simulated node ever writes to.
    pub durable: bool,
}

impl Quorum {
    fn reached(self, env: &dyn Environment) -> i64 {
        let held = |acknowledged| if self.durable { 0 } else { acknowledged };
        let replicas = env.replicas();
        replicas.iter().filter(|replica| held(replica.acknowledged) >= self.offset).count() as i64
    }

    pub fn is_met(self, env: &dyn Environment) -> bool {
        self.reached(env) >= self.replicas
    }

    pub fn reply(self, env: &dyn Environment) -> Reply {
        let reached = Reply::Int(self.reached(env));
        if self.durable { Reply::Array(vec![Reply::Int(0), reached]) } else { reached }
    }
}

pub(crate) struct Blocked {
    request: Request,
    awaited: Awaited,
}

impl Context<'_> {
    /// Runs the command again once one of `keys` holds a `T`; no `timeout` means for ever. The
    /// handler's own reply is used only where blocking is not allowed, as in a script.
    pub fn block_on_keys<T: Typed>(&mut self, keys: &[&[u8]], timeout: Option<Millis>) {
        let keys = keys.iter().map(|&key| key.into()).collect();
        self.block(Awaited::Keys { keys, wanted: Wanted::Type(T::NAME) }, timeout);
    }

    pub fn block(&mut self, awaited: Awaited, timeout: Option<Millis>) {
        if self.origin == Origin::Wire {
            self.block = Some(Block { awaited, timeout });
        }
    }
}

impl Node {
    pub(crate) fn start_block(
        &mut self,
        env: &mut dyn Environment,
        id: ClientId,
        request: Request,
        Block { awaited, timeout }: Block,
    ) {
        match &awaited {
            Awaited::Keys { keys, .. } => {
                keys.iter().for_each(|key| self.key_waiters.add(request.shard, key.clone(), id));
            }
            Awaited::Replicas(_) => self.replica_waiters.push(id),
            Awaited::End(_) => self.postponed.push(id),
        }
        self.clients[&id].blocked = Some(Box::new(Blocked { request, awaited }));
        env.suspend(id, timeout);
    }

    /// Withdraws a client from what it waits for, giving back its request.
    pub(crate) fn take_block(&mut self, id: ClientId) -> Option<Request> {
        let Blocked { request, awaited } = *self.clients.get_mut(&id)?.blocked.take()?;
        match awaited {
            Awaited::Keys { keys, .. } => {
                keys.iter().for_each(|key| self.key_waiters.remove(request.shard, key, id));
            }
            Awaited::Replicas(_) => self.replica_waiters.retain(|&other| other != id),
            Awaited::End(_) => self.postponed.retain(|&other| other != id),
        }
        Some(request)
    }

    /// Ends a client's wait with `reply`, and tells whether it was waiting.
    pub(crate) fn end_block(
        &mut self,
        env: &mut dyn Environment,
        id: ClientId,
        reply: Reply,
    ) -> bool {
        let Some(request) = self.take_block(id) else { return false };
        Context::new(self, env, id, request.command, request.shard)
            .account(&request.argv.words(), &reply);
        env.resume(id);
        self.answer(env, id, request, reply);
        true
    }

    /// The time that a client was suspended for is up. Tells whether it was waiting.
    pub fn time_out(&mut self, env: &mut dyn Environment, id: ClientId) -> bool {
        if let Some(&Awaited::End(pause)) = self.awaited_by(id) {
            self.outlast(env, pause);
            return true;
        }
        let Some(paused) = self.stream_wait(id).and_then(StreamWait::pause) else {
            return self.give_up(env, id);
        };
        self.retry(env, id, paused);
        self.serve_ready_keys(env);
        true
    }

    /// Ends a client's wait as its timeout does, and tells whether it was waiting.
    pub(crate) fn give_up(&mut self, env: &mut dyn Environment, id: ClientId) -> bool {
        let reply = match self.awaited_by(id) {
            Some(Awaited::Replicas(quorum)) => quorum.reply(env),
            _ => Reply::NullArray,
        };
        self.end_block(env, id, reply)
    }

    /// Answers each `WAIT` that the replicas' progress now satisfies.
    pub fn replicas_advanced(&mut self, env: &mut dyn Environment) {
        for id in self.replica_waiters.clone() {
            if let Some(&Awaited::Replicas(quorum)) = self.awaited_by(id)
                && quorum.is_met(env)
            {
                let reply = quorum.reply(env);
                self.end_block(env, id, reply);
            }
        }
    }

    /// Sends away the clients that wait on keys which this node no longer serves.
    pub(crate) fn redirect_blocked(&mut self, env: &mut dyn Environment) {
        let waiting =
            self.key_waiters.all().flat_map(|(slot, _, ids)| ids.iter().map(move |&id| (slot, id)));
        for (slot, id) in waiting.collect::<Vec<_>>() {
            if let Some(Err(why)) = env.view().map(|view| check_waiting(view, env.me(), slot)) {
                let error = why.into_error(env);
                self.end_block(env, id, error.into());
            }
        }
    }

    /// Serves blocked clients, longest waiting first. Serving one can fill another key.
    pub(crate) fn serve_ready_keys(&mut self, env: &mut dyn Environment) {
        while let Some((shard, key)) = self.ready_keys.pop_front() {
            while let Some(id) = self.next_to_serve(shard, &key) {
                self.retry(env, id, 0);
            }
        }
    }

    /// Runs a blocked client's request again, at least `paused` after it blocked.
    fn retry(&mut self, env: &mut dyn Environment, id: ClientId, paused: Millis) {
        let argv = self.stream_wait(id).map(|wait| wait.request(env.now(), paused));
        if let Some(request) = self.take_block(id) {
            env.resume(id);
            let request = Request { argv: argv.unwrap_or(request.argv), ..request };
            // Its user may have lost the permission while it waited.
            let allowed =
                self.authorize(env, id, request.command, &request.argv.words(), Origin::Wire);
            match allowed {
                Ok(()) => self.run(env, id, request, true),
                Err(error) => {
                    let reply = self.refuse(id, Some(request.command), error);
                    self.answer(env, id, request, reply);
                }
            }
        }
    }

    /// How many keys have a waiter whom their removal would wake.
    pub(crate) fn keys_awaited_by_groups(&self) -> usize {
        let for_group = |id: &ClientId| self.stream_wait(*id).is_some_and(StreamWait::is_for_group);
        self.key_waiters.all().filter(|(.., ids)| ids.iter().any(for_group)).count()
    }

    fn stream_wait(&self, id: ClientId) -> Option<&StreamWait> {
        match self.awaited_by(id)? {
            Awaited::Keys { wanted: Wanted::Entries(wait), .. } => Some(wait),
            _ => None,
        }
    }

    fn next_to_serve(&self, shard: Shard, key: &[u8]) -> Option<ClientId> {
        let held = self.keyspace.get(shard, key).map(|entry| &entry.value);
        self.key_waiters.clients(shard, key).iter().copied().find(|&id| {
            matches!(self.awaited_by(id), Some(Awaited::Keys { wanted, .. }) if wanted.is_met_by(key, held))
        })
    }

    pub(crate) fn blocked_clients(&self) -> Vec<ClientId> {
        let blocked = self.clients.iter().filter(|(_, client)| client.blocked.is_some());
        blocked.map(|(&id, _)| id).collect()
    }

    fn awaited_by(&self, id: ClientId) -> Option<&Awaited> {
        Some(&self.clients.get(&id)?.blocked.as_ref()?.awaited)
    }
}
