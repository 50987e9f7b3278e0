//! How much data and how many clients a node takes.

use locksim_resp::Error;

use crate::table::Flags;
use crate::{ClientId, Command, Environment, Mode, Node};

pub(crate) const OUT_OF_MEMORY: Error =
    Error::new("OOM command not allowed when used memory > 'maxmemory'.");
/// About what Redis uses when it is empty.
const IDLE_BYTES: usize = 1_000_000;
/// Applies while `maxmemory` is 0: a node lives in its user's test process.
const DEFAULT_MAX_BYTES: usize = 1 << 30;
/// How far one script or transaction may overfill a node. Redis sets no bound.
const OVERDRAFT_BYTES: usize = 512 << 20;

/// About what a subscription or a watched key takes.
pub(crate) fn listing_bytes(name: &[u8]) -> usize {
    192 + name.len()
}

impl Node {
    pub(crate) fn used_memory(&self) -> usize {
        IDLE_BYTES + self.keyspace.size()
    }

    pub(crate) fn excess_bytes(&self) -> usize {
        let limit = match self.settings.max_memory {
            0 => DEFAULT_MAX_BYTES,
            bytes => usize::try_from(bytes).unwrap_or(usize::MAX),
        };
        self.used_memory().saturating_sub(limit)
    }

    /// A replica leaves that to its master.
    pub(crate) fn is_full(&self, env: &dyn Environment) -> bool {
        self.excess_bytes() > 0 && env.upstream().is_none()
    }

    /// Whether a command must be refused even in a script or transaction that was let in.
    pub(crate) fn would_overdraw(&self, command: &Command) -> bool {
        command.flags.contains(Flags::DENYOOM) && self.excess_bytes() > OVERDRAFT_BYTES
    }

    /// The error for a new connection, if there is no room for it.
    pub fn turn_away(&mut self) -> Option<Error> {
        (self.clients.len() as i64 >= self.settings.max_clients).then(|| {
            self.stats.rejected_connections += 1;
            Error::new(match self.mode {
                Mode::Cluster => "ERR max number of clients + cluster connections reached",
                _ => "ERR max number of clients reached",
            })
        })
    }

    pub fn is_subscriber(&self, id: ClientId) -> bool {
        self.clients.get(&id).is_some_and(|client| client.is_subscriber())
    }

    /// What a client's open transaction, subscriptions and watched keys occupy.
    pub fn bytes_kept_for(&self, id: ClientId) -> usize {
        let Some(client) = self.clients.get(&id) else { return 0 };
        client.listed_bytes + client.session.transaction.as_ref().map_or(0, |queue| queue.bytes)
    }
}
