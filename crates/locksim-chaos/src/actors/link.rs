//! Requests and replies over pooled connections.

use std::cell::RefCell;

use locksim_world::{Millis, NodeId, Text};
pub(super) use redis_protocol::resp2::types::OwnedFrame as Frame;

use super::Presence;
use super::routes::Routes;
use crate::scenario::Tuning;
use crate::stage::Stage;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Failure {
    #[error("the node refused the connection")]
    Refused,
    /// The request may have run.
    #[error("no reply came")]
    Unanswered,
    #[error("{}", Text(.0.as_bytes()))]
    Error(String),
    #[error("no replica acknowledged the write")]
    NotReplicated,
    #[error("the lock is not held by this owner")]
    NotHeld,
}

/// Commands that are sent together.
#[derive(Clone, Default)]
pub(super) struct Pipeline {
    bytes: Vec<u8>,
    count: usize,
}

impl Pipeline {
    pub fn of(words: &[&[u8]]) -> Self {
        Self::default().then(words)
    }

    pub fn then(mut self, words: &[&[u8]]) -> Self {
        locksim_resp::encode_request(words, &mut self.bytes);
        self.count += 1;
        self
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    fn and(mut self, other: &Self) -> Self {
        self.bytes.extend(&other.bytes);
        self.count += other.count;
        self
    }
}

/// A pipeline that is on its way.
pub(super) struct Flight {
    node: NodeId,
    pub wire: usize,
    /// The replies to the connection's greeting, which come first.
    greetings: usize,
    count: usize,
}

pub(super) struct Link {
    pub me: Presence,
    pub tuning: Tuning,
    pub routes: RefCell<Routes>,
    idle: RefCell<Vec<(NodeId, usize)>>,
}

/// Redis takes only printable ASCII for a connection's name.
pub(crate) fn connection_name(actor: &str) -> Vec<u8> {
    actor.as_bytes().escape_ascii().collect()
}

pub(super) fn next_frame(stage: &mut Stage, wire: usize) -> Option<Frame> {
    let received = &mut stage.wires[wire].received;
    let (frame, length) = (!received.is_empty())
        .then(|| redis_protocol::resp2::decode::decode(received).ok())???;
    received.drain(..length);
    Some(frame)
}

impl Link {
    pub fn new(me: Presence, tuning: Tuning) -> Self {
        let routes = me.with(|stage| Routes::new(stage.world.cluster().layout())).into();
        Self { me, tuning, routes, idle: RefCell::default() }
    }

    pub fn launch(&self, node: NodeId, pipeline: &Pipeline) -> Result<Flight, Failure> {
        let mut idle = self.idle.borrow_mut();
        self.me.with(|stage| {
            idle.retain(|&(_, wire)| !stage.wires[wire].is_closed);
            let pooled =
                idle.iter().position(|&(to, _)| to == node).map(|index| idle.swap_remove(index).1);
            let mut greeting = Pipeline::default();
            if pooled.is_none() {
                if let Some(password) = &stage.world.cluster().setup().password {
                    greeting = greeting.then(&[b"AUTH", password.as_bytes()]);
                }
                greeting = greeting.then(&[
                    b"CLIENT",
                    b"SETNAME",
                    &connection_name(&stage.truth.names[self.me.index]),
                ]);
            }
            let wire =
                pooled.or_else(|| stage.connect(self.me.index, node)).ok_or(Failure::Refused)?;
            let flight = Flight { node, wire, greetings: greeting.count, count: pipeline.count };
            stage.send(wire, Some(greeting.and(pipeline).bytes));
            Ok(flight)
        })
    }

    /// Collects the replies, and keeps the connection out of the pool. One that fails is closed.
    pub async fn hear(&self, flight: &Flight, deadline: Millis) -> Result<Vec<Frame>, Failure> {
        let (mut frames, wanted) = (Vec::new(), flight.greetings + flight.count);
        let is_over = |stage: &mut Stage| {
            let missing = wanted - frames.len();
            frames.extend(std::iter::from_fn(|| next_frame(stage, flight.wire)).take(missing));
            (frames.len() == wanted || stage.wires[flight.wire].is_closed).then_some(())
        };
        self.me.until(Some(deadline), is_over).await;
        if frames.len() < wanted {
            self.me.with(|stage| stage.send(flight.wire, None));
            return Err(Failure::Unanswered);
        }
        frames.drain(..flight.greetings);
        Ok(frames)
    }

    pub async fn land(&self, flight: Flight, deadline: Millis) -> Result<Vec<Frame>, Failure> {
        let frames = self.hear(&flight, deadline).await?;
        self.idle.borrow_mut().push((flight.node, flight.wire));
        Ok(frames)
    }

    /// `extra` is how long the pipeline may block on purpose.
    pub async fn exchange(
        &self,
        node: NodeId,
        pipeline: &Pipeline,
        extra: Millis,
    ) -> Result<Vec<Frame>, Failure> {
        self.land(self.launch(node, pipeline)?, self.me.now() + self.tuning.timeout + extra).await
    }

    pub async fn ask(&self, node: NodeId, words: &[&[u8]]) -> Result<Frame, Failure> {
        let mut frames = self.exchange(node, &Pipeline::of(words), 0).await?;
        checked(frames.pop().unwrap_or(Frame::Null))
    }
}

pub(super) fn checked(frame: Frame) -> Result<Frame, Failure> {
    if let Frame::Error(text) = frame { Err(Failure::Error(text)) } else { Ok(frame) }
}

pub(super) fn text(frame: &Frame) -> &str {
    if let Frame::BulkString(bytes) = frame {
        str::from_utf8(bytes).unwrap_or_default()
    } else {
        ""
    }
}
