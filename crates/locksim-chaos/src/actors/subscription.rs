//! The connection on which a waiter sleeps.

use locksim_world::Millis;

use super::link::{Failure, Frame, Link, Pipeline, checked, next_frame, text};

pub(super) struct Subscription<'a> {
    link: &'a Link,
    channel: Vec<u8>,
    wire: usize,
    pub is_lost: bool,
}

impl<'a> Subscription<'a> {
    pub async fn open(link: &'a Link, channel: &[u8]) -> Result<Self, Failure> {
        let verb: &[u8] = if link.is_cluster() { b"SSUBSCRIBE" } else { b"SUBSCRIBE" };
        let wire = link.persist(channel, true, async |target| {
            let flight = link.launch(target.node, &Pipeline::of(&[verb, channel]))?;
            let frames = link.hear(&flight, link.me.now() + link.tuning.timeout).await?;
            let accepted = frames.into_iter().try_for_each(|frame| checked(frame).map(drop));
            accepted
                .map(|()| flight.wire)
                .inspect_err(|_| link.me.with(|stage| stage.send(flight.wire, None)))
        });
        Ok(Self { link, wire: wire.await?, channel: channel.to_vec(), is_lost: false })
    }

    /// Sleeps until a message comes, the subscription ends, or the deadline.
    pub async fn sleep(&mut self, deadline: Option<Millis>) {
        let woken = self.link.me.until(deadline, |stage| match next_frame(stage, self.wire) {
            Some(Frame::Array(parts)) => {
                Some(parts.first().is_some_and(|kind| text(kind).ends_with("message")))
            }
            _ => stage.wires[self.wire].is_closed.then_some(false),
        });
        self.is_lost = woken.await == Some(false);
    }

    pub fn close(self) {
        let verb: &[u8] = if self.link.is_cluster() { b"SUNSUBSCRIBE" } else { b"UNSUBSCRIBE" };
        self.link.me.with(|stage| {
            stage.send(self.wire, Some(Pipeline::of(&[verb, &self.channel]).into_bytes()));
            stage.send(self.wire, None);
        });
    }
}
