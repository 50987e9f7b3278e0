//! From a connection's bytes to its node.

use locksim_cluster::{EventKind, Process};
use locksim_node::ClientId;
use locksim_resp::{Argv, Error, Protocol, first_arguments};

use crate::World;
use crate::answer::as_reply;
use crate::connection::Hearing;

/// How many pipelined requests have their keys fetched together.
const LOOKAHEAD: usize = 32;

/// A web page can make a browser post commands to a local port, but not without these lines first.
fn is_http(argv: &Argv) -> bool {
    let name = argv.iter().next().unwrap_or_default();
    name.eq_ignore_ascii_case(b"post") || name.eq_ignore_ascii_case(b"host:")
}

impl World {
    /// Runs a connection's requests until one blocks or none is left.
    pub(crate) fn serve(&mut self, id: ClientId) {
        let mut served = 0_usize;
        while let Some(connection) = self.connections.get_mut(&id)
            && self.cluster.process(connection.node) == Process::Running
        {
            // Only after the first request is it plain that more are behind it.
            if served % LOOKAHEAD == 1 && !connection.reader.unread().is_empty() {
                let keys = first_arguments(connection.reader.unread()).take(LOOKAHEAD);
                self.cluster.node(connection.node).expect(id, keys);
            }
            served += 1;
            if connection.overdue {
                self.time_out(id);
            } else if let Some(held) = connection.held.take_if(|held| held.released) {
                self.interfere(id, held.argv, held.effects);
            } else if connection.held.is_some() {
                return;
            } else if let Some(argv) = self.next_request(id) {
                if self.rules.is_empty() && self.blackholes.is_empty() {
                    self.execute(id, argv);
                } else {
                    self.screen(id, argv);
                }
            } else {
                return;
            }
            self.drain_cluster();
            // A rule has advanced the clock, and later requests must see the new time.
            while self.clock.is_jumping && self.cluster.step(self.clock.horizon) {
                self.drain_cluster();
            }
            self.clock.is_jumping = false;
        }
    }

    /// `None` if there is none to run now; the connection may then have closed.
    pub(crate) fn next_request(&mut self, id: ClientId) -> Option<Argv> {
        let connection = self.connections.get_mut(&id)?;
        let is_authenticated = self.cluster.node(connection.node).is_authenticated(id);
        let is_readable = !connection.suspended && !connection.swallowed;
        match is_readable.then(|| connection.reader.next_request(is_authenticated)) {
            Some(Ok(Some(argv))) if is_http(&argv) => self.close(id),
            Some(Ok(Some(argv))) => return Some(argv),
            Some(Err(error)) => {
                self.send_frame(id, Protocol::Resp2, &Error::from(error).into());
                self.close(id);
            }
            _ if connection.abandoned => self.close(id),
            _ => {}
        }
        None
    }

    pub(crate) fn execute(&mut self, id: ClientId, argv: Argv) {
        let node = self.connections[&id].node;
        let run = |world: &mut Self| world.cluster.execute(node, id, argv);
        if let Err(error) = self.contain("ran a command", run) {
            self.drain_cluster();
            self.send_frame(id, Protocol::Resp2, &as_reply(Err(error)));
        }
    }

    /// A stopped process notices that time is up only when it resumes.
    pub(crate) fn time_out(&mut self, id: ClientId) {
        self.disarm_timeout(id);
        let Some(connection) = self.connections.get_mut(&id) else { return };
        connection.overdue = self.cluster.process(connection.node) == Process::Hung;
        if !connection.overdue {
            self.cluster.time_out(connection.node, id);
        }
    }

    /// Ends a connection. What was free to leave still does.
    pub(crate) fn close(&mut self, client: ClientId) {
        self.disarm_timeout(client);
        let Some(connection) = self.connections.swap_remove(&client) else { return };
        self.cancel_alarm(connection.held.and_then(|held| held.alarm));
        if let Hearing::Delayed { alarm, .. } = connection.hearing {
            self.cancel_alarm(alarm);
        }
        let node = connection.node;
        self.cluster.disconnect(node, client);
        self.record_traffic(node, EventKind::Disconnected { node, client });
        self.outbox.closed.push((client, connection.out));
    }
}
