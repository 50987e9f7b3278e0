//! One connection to a server under comparison.

use locksim_test_support::{Client, Frame, encode_command};

use super::sequence::Request;
use crate::deployment::Deployment;
use crate::names::NodeNames;
use crate::{Layout, Protocol, Server};

pub(super) struct Session {
    client: Client,
    protocol: Protocol,
    names: NodeNames,
    /// A reply failed to come, so later ones cannot be matched with their requests.
    pub is_lost: bool,
    pub deployment: Deployment,
}

/// A request's reply, and the messages that came before it.
#[derive(Debug)]
pub(super) struct Answer {
    pub messages: Vec<Frame>,
    pub reply: Frame,
}

impl Session {
    pub fn start(server: Server, layout: &Layout, protocol: Protocol) -> Self {
        let deployment = Deployment::start(server, layout);
        let (client, names) = (deployment.inspector(0), NodeNames::of(&deployment));
        Self { client, protocol, names, is_lost: false, deployment }
    }

    /// Puts the connection and the data back to their first state, and sends all the requests.
    pub fn send(&mut self, requests: &[Request]) {
        let hello = format!("HELLO {}", if self.protocol == Protocol::Resp2 { 2 } else { 3 });
        let reset = ["RESET", "FLUSHALL", "ACL DELUSER u", &hello].map(Request::exact);
        let all = reset.iter().chain(requests);
        self.client.send_raw(&all.flat_map(|it| encode_command(&it.words)).collect::<Vec<_>>());
        // Skips any surplus replies to the last sequence.
        while self.read() != Frame::Status(b"RESET".into()) && !self.is_lost {}
        reset[1..].iter().for_each(|_| drop(self.answer()));
    }

    fn read(&mut self) -> Frame {
        let frame = if self.is_lost { None } else { self.client.try_read().ok().flatten() };
        self.is_lost = frame.is_none();
        frame.unwrap_or_else(|| Frame::Error(b"(no reply)".into()))
    }

    pub fn answer(&mut self) -> Answer {
        let mut messages = Vec::new();
        loop {
            match self.read() {
                frame if is_message(&frame) => messages.push(frame),
                Frame::Error(text) if text.starts_with(b"MOVED") => {
                    let text = self.names.normalise(&String::from_utf8_lossy(&text));
                    return Answer { messages, reply: Frame::Error(text.into()) };
                }
                reply => return Answer { messages, reply },
            }
        }
    }
}

fn is_message(frame: &Frame) -> bool {
    let (Frame::Array(items) | Frame::Push(items)) = frame else { return false };
    let kind = items.first().and_then(Frame::bytes);
    kind.is_some_and(|kind| kind.ends_with(b"message") || kind == b"invalidate")
}
