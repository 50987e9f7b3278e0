//! The checks that a request passes before it runs, in the order that Redis makes them.

use locksim_resp::{Error, Reply};

use crate::errors::{NO_AUTH, wrong_arity};
use crate::routing::Access;
use crate::table::Flags;
use crate::{ClientId, Command, Environment, Mode, Node, Settings, Slot};

const NO_REPLICAS: Error = Error::new("NOREPLICAS Not enough good replicas to write.");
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
        if !command.accepts(words.len()) {
            return Err(Refusal::Other(wrong_arity(command.name)));
        }
        if !self.clients[&id].authenticated && !command.flags.contains(Flags::NO_AUTH) {
            return Err(Refusal::Other(NO_AUTH));
        }
        let write_ban = self.write_ban(env);
        let writes = write_ban.is_some() && self.will_write(id, command, words);
        let slot = self.route_request(env, id, command, words, writes)?;
        if let Some(error) = write_ban.filter(|_| writes) {
            return Err(Refusal::Other(error));
        }
        if self.clients[&id].is_confined_to_pubsub() && !command.flags.contains(Flags::SUBSCRIBER) {
            return Err(Refusal::Other(not_for_subscribers(command)));
        }
        Ok(slot)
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

    fn will_write(&mut self, id: ClientId, command: &Command, words: &[&[u8]]) -> bool {
        match &self.clients[&id].session.transaction {
            Some(transaction) if command.is_exec() => {
                let queue = transaction.queue.clone();
                queue.iter().any(|(command, argv)| self.will_write(id, command, &argv.words()))
            }
            _ => {
                command.flags.contains(Flags::WRITE) || self.script_declares_writes(command, words)
            }
        }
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
