//! A blocking connection.

use std::io::{self, BufReader, ErrorKind, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use crate::decode::read_frame;
use crate::{Frame, PATIENCE, split_words};

/// One connection. It reads both protocols, so `HELLO 3` is all that RESP3 takes.
#[derive(Debug)]
pub struct Client {
    stream: BufReader<TcpStream>,
}

impl Client {
    #[track_caller]
    pub fn connect(addr: SocketAddr) -> Self {
        Self::try_connect(addr).unwrap_or_else(|error| panic!("cannot connect to {addr}: {error}"))
    }

    pub fn try_connect(addr: SocketAddr) -> io::Result<Self> {
        let stream = TcpStream::connect(addr)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        Ok(Self { stream: BufReader::new(stream) })
    }

    /// Changes how long a read may wait, from the default of [`PATIENCE`].
    pub fn set_timeout(&self, timeout: Duration) {
        self.stream.get_ref().set_read_timeout(Some(timeout)).expect("the timeout is not zero");
    }

    pub fn local_addr(&self) -> SocketAddr {
        self.stream.get_ref().local_addr().expect("a connected socket has an address")
    }

    /// Sends a line (see [`split_words`]) and returns the reply as [`Frame`] prints it.
    #[track_caller]
    pub fn run(&mut self, line: &str) -> String {
        self.query(line).to_string()
    }

    /// Sends a line (see [`split_words`]) and returns the reply.
    #[track_caller]
    pub fn query(&mut self, line: &str) -> Frame {
        self.send_line(line);
        self.read()
    }

    /// Sends a command and returns the reply.
    #[track_caller]
    pub fn call(&mut self, words: &[impl AsRef<[u8]>]) -> Frame {
        self.send(words);
        self.read()
    }

    /// Sends a line (see [`split_words`]) without waiting for the reply.
    #[track_caller]
    pub fn send_line(&mut self, line: &str) {
        self.send(&split_words(line).expect("the command is well quoted"));
    }

    /// Sends a command without waiting for the reply.
    #[track_caller]
    pub fn send(&mut self, words: &[impl AsRef<[u8]>]) {
        self.send_raw(&encode_command(words));
    }

    #[track_caller]
    pub fn send_raw(&mut self, bytes: &[u8]) {
        self.try_send_raw(bytes).expect("the server takes the request");
    }

    pub fn try_send_raw(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.get_mut().write_all(bytes)
    }

    /// Waits for the next frame, be it a reply or a push.
    #[track_caller]
    pub fn read(&mut self) -> Frame {
        let frame = self.try_read().expect("a well-formed frame arrives in time");
        frame.expect("the server keeps the connection open")
    }

    /// The next frame, or `None` once the server has closed the connection.
    pub fn try_read(&mut self) -> io::Result<Option<Frame>> {
        use ErrorKind::{ConnectionReset, TimedOut, UnexpectedEof, WouldBlock};
        match read_frame(&mut self.stream) {
            Ok(frame) => Ok(Some(frame)),
            Err(error) if matches!(error.kind(), UnexpectedEof | ConnectionReset) => Ok(None),
            Err(error) if error.kind() == WouldBlock => Err(TimedOut.into()),
            Err(error) => Err(error),
        }
    }

    /// Waits for the server's next move, and tells whether it was to close the connection.
    pub fn is_closed(&mut self) -> bool {
        matches!(self.try_read(), Ok(None))
    }
}

/// A command as clients send it: an array of bulk strings.
pub fn encode_command(words: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut bytes = format!("*{}\r\n", words.len()).into_bytes();
    for word in words.iter().map(AsRef::as_ref) {
        bytes.extend(format!("${}\r\n", word.len()).bytes());
        bytes.extend(word);
        bytes.extend(b"\r\n");
    }
    bytes
}
