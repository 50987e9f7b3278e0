//! The clients' sockets, and the bytes that they are not yet ready for.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;

use locksim_world::{Buffered, ClientId, Growth, World};
use mio::net::TcpStream;
use rustc_hash::FxHashMap;

use super::Mailboxes;

struct Peer {
    stream: TcpStream,
    unsent: VecDeque<u8>,
    closing: bool,
    is_control: bool,
}

pub(super) struct Peers {
    mailboxes: Mailboxes,
    peers: FxHashMap<ClientId, Peer>,
    growth: Growth,
    /// Connections that failed here, which the world has yet to hear of.
    pub broken: Vec<ClientId>,
}

impl Peers {
    pub fn new(mailboxes: Mailboxes) -> Self {
        Self {
            mailboxes,
            peers: FxHashMap::default(),
            growth: Growth::default(),
            broken: Vec::new(),
        }
    }

    pub fn add(&mut self, id: ClientId, stream: TcpStream, is_control: bool) {
        let peer = Peer { stream, unsent: VecDeque::new(), closing: false, is_control };
        self.peers.insert(id, peer);
    }

    pub fn is_control(&self, id: ClientId) -> bool {
        self.peers.get(&id).is_some_and(|peer| peer.is_control)
    }

    pub fn read(&mut self, id: ClientId, buffer: &mut [u8]) -> io::Result<usize> {
        self.peers.get_mut(&id).ok_or(ErrorKind::WouldBlock)?.stream.read(buffer)
    }

    pub fn send(&mut self, id: ClientId, bytes: &[u8]) {
        let Some(peer) = self.peers.get_mut(&id) else {
            self.growth.add(bytes.len());
            return self.mailboxes.deliver(id, Some(bytes));
        };
        let written = if peer.unsent.is_empty() { write(&mut peer.stream, bytes) } else { Ok(0) };
        match written {
            Ok(written) => {
                peer.unsent.extend(&bytes[written..]);
                self.growth.add(bytes.len() - written);
            }
            Err(_) => self.fail(id),
        }
    }

    /// Drops the readers that have fallen too far behind.
    pub fn shed(&mut self, world: &World) {
        if self.growth.calls_for_audit() {
            let unread = |client, output| Buffered { client, input: 0, output };
            let sockets = self.peers.iter().map(|(&id, peer)| unread(id, peer.unsent.len()));
            let mut all: Vec<_> = sockets.filter(|it| it.output > 0).collect();
            all.extend(self.mailboxes.lock().iter().map(|(&id, it)| unread(id, it.bytes.len())));
            world.overflowing(all).into_iter().for_each(|id| self.fail(id));
        }
    }

    /// Goes on sending, now that the socket has room.
    pub fn drain(&mut self, id: ClientId) {
        let Some(peer) = self.peers.get_mut(&id) else { return };
        while !peer.unsent.is_empty() {
            match write(&mut peer.stream, peer.unsent.as_slices().0) {
                Ok(0) => return,
                Ok(written) => _ = peer.unsent.drain(..written),
                Err(_) => return self.fail(id),
            }
        }
        peer.unsent.shrink_to_fit();
        if peer.closing {
            self.peers.remove(&id);
        }
    }

    pub fn close(&mut self, id: ClientId) {
        self.peers.entry(id).and_modify(|peer| peer.closing = true);
        self.drain(id);
        self.mailboxes.deliver(id, None);
    }

    pub fn fail(&mut self, id: ClientId) {
        self.peers.remove(&id);
        self.mailboxes.abort(id);
        self.broken.push(id);
    }
}

/// The client sees the end even if a child process that is being spawned holds a copy.
impl Drop for Peer {
    fn drop(&mut self) {
        _ = self.stream.shutdown(Shutdown::Write);
    }
}

/// Writes until the socket is full, and tells how much it took.
fn write(stream: &mut TcpStream, bytes: &[u8]) -> io::Result<usize> {
    let mut written = 0;
    while written < bytes.len() {
        match stream.write(&bytes[written..]) {
            Ok(count) => written += count,
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            Err(error) => return Err(error),
        }
    }
    Ok(written)
}
