//! The checks that a request passes before it runs, in the order that Redis makes them.

use locksim_resp::{Error, Reply};

use crate::capacity::OUT_OF_MEMORY;
use crate::context::Origin;
use crate::errors::{NO_AUTH, protected, wrong_arity};
use crate::routing::Access;
use crate::table::Flags;
use crate::{ClientId, Command, Environment, Mode, Node, Settings, Slot};

const NO_REPLICAS: Error = Error::new("NOREPLICAS Not enough good replicas to write.");
const NOT_FOR_MONITORS: Error = Error::new("ERR Replica can't interact with the keyspace");
const READ_ONLY_REPLICA: Error =
    Error::new("READONLY You can't write against a read only replica.");

pub(crate) enum Refusal {
    /// The request belongs on another node, or on none.
    Misrouted(Error),
    Other(Error),
}

impl Refusal {
    pub fn into_reply(self, node: &mut Node, id: ClientId, command: &Command) -> Reply {
        match self {
            // Clients must see the redirection itself to follow it, not an `EXECABORT`.
            Self::Misrouted(error) if command.is_exec() => {
                node.discard_transaction(id);
                node.stats.count_rejection(Some(command), &error);
                error.into()
            }
            Self::Misrouted(error) | Self::Other(error) => node.refuse(id, Some(command), error),
        }
    }
}

impl Node {
    /// Decides whether a request may run, and in cluster mode finds the slot of its keys.
    pub(crate) fn admit(
        &mut self,
        env: &dyn Environment,
        id: ClientId,
        command: &'static Command,
        words: &[&[u8]],
    ) -> Result<Option<Slot>, Refusal> {
        self.check_caller(env, id, command, words).map_err(Refusal::Other)?;
        let write_ban = self.write_ban(env);
        let writes = write_ban.is_some() && self.any_command(id, command, words, Self::will_write);
        let slot = self.route_request(env, id, command, words, writes)?;
        self.was_full = self.is_full(env);
        if self.was_full && self.any_command(id, command, words, Self::needs_memory) {
            return Err(Refusal::Other(OUT_OF_MEMORY));
        }
        if let Some(error) = write_ban.filter(|_| writes) {
            return Err(Refusal::Other(error));
        }
        let client = &self.clients[&id];
        if client.is_confined_to_pubsub() && !command.flags.contains(Flags::SUBSCRIBER) {
            return Err(Refusal::Other(not_for_subscribers(command)));
        }
        if client.session.monitoring && self.any_command(id, command, words, Self::uses_keyspace) {
            return Err(Refusal::Other(NOT_FOR_MONITORS));
        }
        Ok(slot)
    }

    fn check_caller(
        &mut self,
        env: &dyn Environment,
        id: ClientId,
        command: &Command,
        words: &[&[u8]],
    ) -> Result<(), Error> {
        if !command.accepts(words.len()) {
            return Err(wrong_arity(command.name));
        }
        if command.flags.contains(Flags::PROTECTED) {
            return Err(protected(command.name));
        }
        if !self.is_authenticated(id) && !command.flags.contains(Flags::NO_AUTH) {
            return Err(NO_AUTH);
        }
        if command.flags.contains(Flags::NO_MULTI)
            && self.clients[&id].session.transaction.is_some()
        {
            return Err(Error::new("ERR Command not allowed inside a transaction"));
        }
        self.authorize(env, id, command, words, Origin::Wire)
    }

    /// Why this node takes no writes now, if it does not.
    pub(crate) fn write_ban(&self, env: &dyn Environment) -> Option<Error> {
        if env.upstream().is_some() {
            return Some(READ_ONLY_REPLICA);
        }
        let Settings { min_replicas_to_write: wanted, min_replicas_max_lag: max_lag, .. } =
            self.settings;
        let good =
            || env.replicas().iter().filter(|r| r.silent_for / 1000 <= max_lag).count() as i64;
        (wanted > 0 && max_lag > 0 && good() < wanted).then_some(NO_REPLICAS)
    }

    /// Whether `test` holds for a request, or if that is `EXEC`, for any queued command.
    pub(crate) fn any_command(
        &mut self,
        id: ClientId,
        command: &Command,
        words: &[&[u8]],
        test: fn(&mut Self, &Command, &[&[u8]]) -> bool,
    ) -> bool {
        match &self.clients[&id].session.transaction {
            Some(transaction) if command.is_exec() => {
                let queue = transaction.queue.clone();
                queue.iter().any(|(command, argv)| test(self, command, &argv.words()))
            }
            _ => test(self, command, words),
        }
    }

    fn will_write(&mut self, command: &Command, words: &[&[u8]]) -> bool {
        command.flags.contains(Flags::WRITE) || self.script_declares_writes(command, words)
    }

    fn needs_memory(&mut self, command: &Command, words: &[&[u8]]) -> bool {
        command.flags.contains(Flags::DENYOOM) || self.script_needs_memory(command, words)
    }

    fn uses_keyspace(&mut self, command: &Command, words: &[&[u8]]) -> bool {
        command.flags.contains(Flags::READONLY) || self.may_replicate(command, words)
    }

    fn route_request(
        &self,
        env: &dyn Environment,
        id: ClientId,
        command: &Command,
        words: &[&[u8]],
        writes: bool,
    ) -> Result<Option<Slot>, Refusal> {
        if self.mode != Mode::Cluster || command.flags.contains(Flags::ROUTES_ITSELF) {
            return Ok(None);
        }
        let session = &self.clients[&id].session;
        let routed = match &session.transaction {
            Some(transaction) if command.is_exec() => {
                let access = Access::new(session, transaction.flags(), writes);
                self.route(env, &transaction.keys(), access)
            }
            _ => {
                let access = Access::new(session, command.flags, writes);
                self.route(env, &command.keys.pick(words), access)
            }
        };
        routed.map_err(|misroute| Refusal::Misrouted(misroute.into_error(env)))
    }
}

fn not_for_subscribers(command: &Command) -> Error {
    let allowed = "(P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET";
    let name = command.name;
    format!("ERR Can't execute '{name}': only {allowed} are allowed in this context").into()
}
