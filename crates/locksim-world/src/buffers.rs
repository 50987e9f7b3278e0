//! Bounds on what is kept for clients: requests that have not run, and replies that are not read.

use locksim_node::ClientId;

use crate::World;
use crate::connection::{Connection, Hearing};

/// In each direction. It is Redis's `client-query-buffer-limit`, and fits the largest string.
const MAX_CLIENT_BYTES: usize = 1 << 30;
/// Redis's `client-output-buffer-limit` for subscribers.
const MAX_SUBSCRIBER_BYTES: usize = 32 << 20;
const MAX_TOTAL_BYTES: usize = 2 << 30;
const AUDIT_INTERVAL_BYTES: usize = 4 << 20;

/// Tells when to look at every buffer, which is too slow to do for each request.
#[derive(Default)]
pub struct Growth(usize);

impl Growth {
    pub fn add(&mut self, bytes: usize) {
        self.0 += bytes;
    }

    pub fn calls_for_audit(&mut self) -> bool {
        self.0 >= AUDIT_INTERVAL_BYTES && std::mem::take(&mut self.0) > 0
    }
}

/// What is kept for one client.
#[derive(Clone, Copy)]
pub struct Buffered {
    pub client: ClientId,
    pub input: usize,
    pub output: usize,
}

impl World {
    /// The clients to close: those past their own limit, and the largest while the total is.
    pub fn overflowing(&self, mut all: Vec<Buffered>) -> Vec<ClientId> {
        all.sort_by_key(|it| (it.input + it.output, it.client));
        let mut total = 0;
        let mut fits = |&Buffered { client, input, output }: &Buffered| {
            let is_subscriber = |it: &Connection| self.cluster.node(it.node).is_subscriber(client);
            let fits = input.max(output) <= MAX_CLIENT_BYTES
                && total + input + output <= MAX_TOTAL_BYTES
                && (output <= MAX_SUBSCRIBER_BYTES
                    || !self.connections.get(&client).is_some_and(is_subscriber));
            total += if fits { input + output } else { 0 };
            fits
        };
        all.into_iter().filter(|it| !fits(it)).map(|it| it.client).collect()
    }

    /// Takes note of bytes that were added to a connection's buffers, which may close any.
    pub(crate) fn buffers_grew(&mut self, bytes: usize) {
        self.growth.add(bytes);
        if self.growth.calls_for_audit() {
            let all = self.connections.iter().map(|(&id, it)| self.buffered(id, it));
            for id in self.overflowing(all.filter(|it| it.input + it.output > 0).collect()) {
                self.connections[&id].out = Vec::new();
                self.close(id);
            }
        }
    }

    fn buffered(&self, client: ClientId, connection: &Connection) -> Buffered {
        let Connection { node, reader, out, hearing, .. } = connection;
        let delayed = if let Hearing::Delayed { bytes, .. } = hearing { bytes.len() } else { 0 };
        let input = reader.backlog() + self.cluster.node(*node).bytes_kept_for(client);
        Buffered { client, input, output: out.len() + delayed }
    }
}
