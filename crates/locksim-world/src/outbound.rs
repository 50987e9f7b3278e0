//! From a node to its clients.

use locksim_cluster::Event;
use locksim_node::{ClientId, NodeId};
use locksim_resp::{Protocol, Reply};

use crate::World;
use crate::connection::Hearing;

/// A buffer that one large reply grew past this is given back.
const KEPT_BUFFER_BYTES: usize = 64 * 1024;

/// What the world asks of its driver.
#[derive(Debug)]
pub enum Signal<'a> {
    /// A node's port must accept connections, or refuse them.
    Port {
        node: NodeId,
        open: bool,
    },
    Send(ClientId, &'a [u8]),
    /// Close this connection once what was sent has left.
    Close(ClientId),
    /// An event that belongs in a log.
    Log(Event),
}

#[derive(Default)]
pub(crate) struct Outbox {
    pub ports: Vec<(NodeId, bool)>,
    /// Each with its last bytes.
    pub closed: Vec<(ClientId, Vec<u8>)>,
    /// Connections with bytes to send.
    pub pending: Vec<ClientId>,
    pub log: Vec<Event>,
    /// How often a connection has been given bytes.
    pub writes: usize,
}

impl Outbox {
    /// A count that grows when a connection is written to or closed, or a port changes.
    pub fn news_for_clients(&self) -> usize {
        self.ports.len() + self.closed.len() + self.writes
    }
}

impl World {
    /// Hands over all output. Ports change and connections close first, so that whoever reads an
    /// action's `OK` finds it done.
    pub fn flush(&mut self, mut obey: impl FnMut(Signal)) {
        let Outbox { ports, closed, pending, log, .. } = &mut self.outbox;
        ports.drain(..).for_each(|(node, open)| obey(Signal::Port { node, open }));
        log.drain(..).for_each(|event| obey(Signal::Log(event)));
        for (id, bytes) in closed.drain(..) {
            if !bytes.is_empty() {
                obey(Signal::Send(id, &bytes));
            }
            obey(Signal::Close(id));
        }
        for id in pending.drain(..) {
            if let Some(connection) = self.connections.get_mut(&id).filter(|c| !c.out.is_empty()) {
                obey(Signal::Send(id, &connection.out));
                connection.out.clear();
                connection.out.shrink_to(KEPT_BUFFER_BYTES);
            }
        }
    }

    pub(crate) fn send_frame(&mut self, id: ClientId, protocol: Protocol, frame: &Reply) {
        match frame {
            Reply::Push(items) if !self.rules.is_empty() => {
                self.screen_push(id, items, |world| world.write(id, protocol, frame));
            }
            _ => self.write(id, protocol, frame),
        }
    }

    fn write(&mut self, id: ClientId, protocol: Protocol, frame: &Reply) {
        let Some(connection) = self.connections.get_mut(&id) else { return };
        let buffer = match &mut connection.hearing {
            Hearing::Clear => {
                if connection.out.is_empty() {
                    self.outbox.pending.push(id);
                }
                self.outbox.writes += 1;
                &mut connection.out
            }
            Hearing::Delayed { bytes, .. } => bytes,
            Hearing::Deaf => return connection.has_lost_bytes = true,
        };
        let before = buffer.len();
        frame.encode(protocol, buffer);
        let added = buffer.len() - before;
        self.buffers_grew(added);
    }
}
