//! Replays prepared requests from one thread. It shares the cores with the servers, so it
//! neither encodes nor parses: replies are compared with prepared bytes.

use std::io::{ErrorKind, Read, Write};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use locksim_test_support::{PATIENCE, quote};
use mio::net::TcpStream;
use mio::{Events, Interest, Poll, Token};

/// More than any exchange's reply, so that a single read drains the socket.
const READ_BUFFER: usize = 16 * 1024;

/// Bytes to send, and the only answer that is right.
#[derive(Default)]
pub struct Exchange {
    pub request: Vec<u8>,
    pub reply: Vec<u8>,
}

impl Exchange {
    pub fn pipelined<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut whole = Self::default();
        for part in parts {
            whole.request.extend(&part.request);
            whole.reply.extend(&part.reply);
        }
        whole
    }
}

/// What one connection repeats.
pub struct Conversation {
    pub addr: SocketAddr,
    pub cycle: Vec<Exchange>,
}

/// Repeats each conversation for `duration`, and then to the end of its cycle. Returns how many
/// exchanges were completed, and how long that took.
pub fn run(conversations: Vec<Conversation>, duration: Duration) -> Result<(usize, Duration)> {
    let mut poll = Poll::new()?;
    let open = |(index, conversation)| Connection::open(conversation, &poll, Token(index));
    let mut connections =
        conversations.into_iter().enumerate().map(open).collect::<Result<Vec<_>>>()?;
    let mut active = connections.len();
    let mut events = Events::with_capacity(active);
    let mut buffer = [0; READ_BUFFER];

    let start = Instant::now();
    connections.iter_mut().try_for_each(Connection::send)?;
    while active > 0 {
        poll.poll(&mut events, Some(PATIENCE))?;
        ensure!(!events.is_empty(), "no reply came for {PATIENCE:?}");
        let time_is_up = start.elapsed() >= duration;
        for event in &events {
            let connection = &mut connections[event.token().0];
            match connection.receive(&mut buffer)? {
                Progress::CycleDone if time_is_up => active -= 1,
                Progress::CycleDone | Progress::ExchangeDone => connection.send()?,
                Progress::Incomplete => {}
            }
        }
    }
    Ok((connections.iter().map(|connection| connection.completed).sum(), start.elapsed()))
}

enum Progress {
    Incomplete,
    ExchangeDone,
    CycleDone,
}

struct Connection {
    stream: TcpStream,
    cycle: Vec<Exchange>,
    completed: usize,
    /// How much of the current exchange's reply has arrived.
    matched: usize,
}

impl Connection {
    fn open(conversation: Conversation, poll: &Poll, token: Token) -> Result<Self> {
        let stream = std::net::TcpStream::connect(conversation.addr)?;
        stream.set_nodelay(true)?;
        stream.set_nonblocking(true)?;
        let mut stream = TcpStream::from_std(stream);
        poll.registry().register(&mut stream, token, Interest::READABLE)?;
        Ok(Self { stream, cycle: conversation.cycle, completed: 0, matched: 0 })
    }

    fn step(&self) -> usize {
        self.completed % self.cycle.len()
    }

    /// The previous request has been answered, so the socket has room for this one.
    fn send(&mut self) -> Result<()> {
        let request = &self.cycle[self.step()].request;
        Ok(self.stream.write_all(request)?)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Result<Progress> {
        let received = match self.stream.read(buffer) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(Progress::Incomplete),
            length => &buffer[..length?],
        };
        ensure!(!received.is_empty(), "the server closed a connection");
        let due = &self.cycle[self.step()].reply[self.matched..];
        ensure!(due.starts_with(received), "expected {}, got {}", quote(due), quote(received));
        if received.len() < due.len() {
            self.matched += received.len();
            return Ok(Progress::Incomplete);
        }
        self.matched = 0;
        self.completed += 1;
        Ok(if self.step() == 0 { Progress::CycleDone } else { Progress::ExchangeDone })
    }
}
