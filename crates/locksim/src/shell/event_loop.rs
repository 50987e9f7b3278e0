//! One turn: wait, tell the world the time, feed it what arrived, and send what it produced.

#![expect(clippy::disallowed_methods, reason = "this is where real time enters")]

use std::io::ErrorKind;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use locksim_world::{ClientId, Entry, MAX_NODES, NodeId, Signal, World};
use mio::{Events, Interest, Poll, Token};

use super::peers::Peers;
use super::{Job, Log, Port};
use crate::builder::millis;

/// Tokens below it are ports', and those above it clients'.
pub(super) const WAKER: Token = Token(MAX_NODES + 1);
const READ_BYTES: usize = 64 * 1024;
/// How soon to try again when the process is out of descriptors.
const ACCEPT_RETRY: Duration = Duration::from_millis(50);

/// A socket that has bytes, and whether its end is known to follow them.
type Readable = (ClientId, bool);

pub(super) struct EventLoop {
    world: World,
    poll: Poll,
    ports: Vec<Port>,
    peers: Peers,
    log: Log,
    started: Instant,
    buffer: Vec<u8>,
    /// Each gets one read a turn, so that no client starves the others.
    readable: Vec<Readable>,
    /// Ports with connections that could not be accepted.
    congested: Vec<NodeId>,
}

/// The instant at which the wall clock showed `start`, so that the two clocks tick together however
/// long starting takes. The instant is read first: a client must never find the server behind.
pub(super) fn instant_of(start: i64) -> Instant {
    let now = Instant::now();
    let wall = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    now - wall.saturating_sub(Duration::from_millis(start.unsigned_abs()))
}

impl EventLoop {
    pub fn new(
        world: World,
        poll: Poll,
        ports: Vec<Port>,
        peers: Peers,
        log: Log,
        started: Instant,
    ) -> Self {
        let buffer = vec![0; READ_BYTES];
        let (readable, congested) = Default::default();
        Self { world, poll, ports, peers, log, started, buffer, readable, congested }
    }

    pub fn run(mut self, jobs: &Receiver<Option<Job>>) {
        let mut events = Events::with_capacity(1024);
        loop {
            let timeout = self.patience();
            match self.poll.poll(&mut events, timeout) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                polled => polled.expect("polling a valid set of sockets succeeds"),
            }
            let real = millis(self.started.elapsed());
            _ = self.world.contain("ran a timer", |world| world.tick(real));
            let has_jobs = self.serve(&events);
            for job in has_jobs.then(|| jobs.try_iter().collect::<Vec<_>>()).into_iter().flatten() {
                let Some(job) = job else {
                    // A failure goes to the log.
                    _ = self.world.contain("saved its data", World::save);
                    return self.flush();
                };
                let finish = job(&mut self.world);
                self.flush();
                finish();
            }
        }
    }

    fn patience(&self) -> Option<Duration> {
        if !self.readable.is_empty() {
            return Some(Duration::ZERO);
        }
        let until = |at: i64| {
            Duration::from_millis(at.max(0).unsigned_abs()).saturating_sub(self.started.elapsed())
        };
        let retry = self.congested.first().map(|_| ACCEPT_RETRY);
        self.world.next_tick().map(until).into_iter().chain(retry).min()
    }

    /// Tells whether jobs are waiting.
    fn serve(&mut self, events: &Events) -> bool {
        std::mem::take(&mut self.congested).into_iter().for_each(|node| self.accept(node));
        for event in events {
            match event.token() {
                WAKER => {}
                Token(node) if node < WAKER.0 => self.accept(NodeId(node)),
                Token(token) => {
                    let id = ClientId((token - WAKER.0) as u64);
                    if event.is_writable() {
                        self.peers.drain(id);
                    }
                    let has_ended = event.is_read_closed() || event.is_error();
                    if event.is_readable() || has_ended {
                        self.readable.push((id, has_ended));
                    }
                }
            }
        }
        // An action must find done whatever its sender wrote to the nodes before it.
        let count = self.readable.len();
        self.readable.sort_by_key(|&(id, _)| self.peers.is_control(id));
        for index in 0..count {
            self.read(self.readable[index]);
        }
        self.readable.drain(..count);
        self.flush();
        events.iter().any(|event| event.token() == WAKER)
    }

    fn accept(&mut self, node: NodeId) {
        loop {
            let (mut stream, peer) = match self.ports[node.0].accept() {
                Ok(accepted) => accepted,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                Err(_) if self.congested.contains(&node) => return,
                Err(_) => return self.congested.push(node),
            };
            let Some(id) = self.world.connect(node, peer) else { continue };
            let token = Token(WAKER.0 + id.0 as usize);
            let interest = Interest::READABLE | Interest::WRITABLE;
            let watched = self.poll.registry().register(&mut stream, token, interest);
            match watched.and_then(|()| stream.set_nodelay(true)) {
                Ok(()) => self.peers.add(id, stream, node.0 + 1 == self.ports.len()),
                Err(_) => self.disconnect(id),
            }
            self.readable.push((id, false));
        }
    }

    fn read(&mut self, (id, has_ended): Readable) {
        match self.peers.read(id, &mut self.buffer) {
            Ok(0) => {
                self.disconnect(id);
                self.flush();
                self.peers.close(id);
            }
            Ok(count) => {
                let bytes = &self.buffer[..count];
                _ = self.world.contain("read a request", |world| world.receive(id, bytes));
                // On Unix a short read has emptied the socket, which saves a system call.
                if count == READ_BYTES || has_ended || cfg!(not(unix)) {
                    self.readable.push((id, has_ended));
                }
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            Err(_) => self.peers.fail(id),
        }
    }

    fn flush(&mut self) {
        loop {
            let (now, layout) = (self.world.now(), self.world.cluster().layout());
            self.world.flush(|signal| match signal {
                Signal::Send(id, bytes) => self.peers.send(id, bytes),
                Signal::Close(id) => self.peers.close(id),
                Signal::Log(event) => (self.log)(Entry::new(&event, layout)),
                Signal::Port { .. } if self.ports.is_empty() => {}
                Signal::Port { node, open } => {
                    let (port, registry) = (&mut self.ports[node.0], self.poll.registry());
                    let changed = if open {
                        port.resume(registry, Token(node.0))
                    } else {
                        port.refuse(registry)
                    };
                    if let Err(error) = changed {
                        let text = format!("cannot keep {}: {error}", port.local_addr());
                        let node = Some(layout.name(node));
                        (self.log)(Entry {
                            seq: 0,
                            at_ms: now,
                            kind: "port",
                            node,
                            text,
                            lock: None,
                            owner: None,
                        });
                    }
                }
            });
            self.peers.shed(&self.world);
            let Some(id) = self.peers.broken.pop() else { return };
            self.disconnect(id);
        }
    }

    fn disconnect(&mut self, id: ClientId) {
        _ = self.world.contain("closed a connection", |world| world.disconnect(id));
    }
}
