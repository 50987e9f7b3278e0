//! Locks that store a token: `SET NX PX` on one master, Redlock on several, and the user's own.

use std::cell::Cell;

use locksim_world::{Fact, Millis, NodeId, Topology};

use super::link::{Frame, Pipeline, checked};
use super::{Failure, Grant, Link, Locker, Request, beside};
use crate::scenario::{Actor, LockType, Scripts};

const FENCED_ACQUIRE: &str = include_str!("lua/token_acquire.lua");
const RENEW: &str = include_str!("lua/token_renew.lua");
const RELEASE: &str = include_str!("lua/token_release.lua");
const POLL_INTERVAL: Millis = 100;
/// Redlock gives each master far less than the lease to answer.
const REDLOCK_TIMEOUT: Millis = 200;

pub(super) struct TokenLock<'a> {
    link: &'a Link,
    custom: Option<&'a Scripts>,
    /// Every master, where each is asked; otherwise empty.
    masters: Vec<NodeId>,
    tokens: Cell<u64>,
}

/// What the masters said.
struct Poll {
    /// The highest number among the answers that were not nil or zero, which a majority gave.
    approval: Option<i64>,
    /// Some master has done it, or may have.
    has_traces: bool,
}

impl<'a> TokenLock<'a> {
    pub fn new(link: &'a Link, actor: &'a Actor) -> Self {
        let layout = link.routes.borrow().layout;
        let asked = if layout.topology == Topology::Redlock { layout.masters() } else { 0 };
        Self {
            link,
            custom: actor.scripts.as_ref(),
            masters: layout.nodes().take(asked).collect(),
            tokens: Cell::new(0),
        }
    }

    async fn poll(&self, key: &[u8], words: &[&[u8]], replicas: u64) -> Result<Poll, Failure> {
        let link = self.link;
        let mut answers = Vec::new();
        if self.masters.is_empty() {
            let attempt =
                async |target| link.write(target, words, replicas, link.tuning.sync_timeout).await;
            let (reply, reached) = link.persist(key, false, attempt).await?;
            if reached.is_some_and(|reached| reached.unsigned_abs() < replicas) {
                return Ok(Poll { approval: None, has_traces: approval(&reply).is_some() });
            }
            answers.push(Ok(reply));
        }
        let (pipeline, deadline) =
            (Pipeline::of(words), link.me.now() + link.tuning.timeout.min(REDLOCK_TIMEOUT));
        for flight in
            self.masters.iter().map(|&node| link.launch(node, &pipeline)).collect::<Vec<_>>()
        {
            answers.push(async { checked(link.land(flight?, deadline).await?.remove(0)) }.await);
        }
        let approvals: Vec<i64> = answers.iter().flatten().filter_map(approval).collect();
        if let Some(Err(failure)) =
            answers.first().filter(|_| answers.iter().all(|a| matches!(a, Err(Failure::Error(_)))))
        {
            return Err(failure.clone());
        }
        let has_traces = !approvals.is_empty() || answers.contains(&Err(Failure::Unanswered));
        Ok(Poll {
            approval: approvals
                .iter()
                .copied()
                .max()
                .filter(|_| 2 * approvals.len() > answers.len()),
            has_traces,
        })
    }

    async fn eval(
        &self,
        script: &str,
        grant: &Grant,
        with_lease: bool,
        replicas: u64,
    ) -> Result<Poll, Failure> {
        let lease = grant.lease.to_string();
        let words = [
            b"EVAL",
            script.as_bytes(),
            b"1",
            &grant.key,
            grant.owner.as_bytes(),
            lease.as_bytes(),
        ];
        self.poll(&grant.key, &words[..5 + usize::from(with_lease)], replicas).await
    }

    async fn attempt(&self, grant: &Grant) -> Result<Poll, Failure> {
        let (key, token, lease) = (&grant.key[..], grant.owner.as_bytes(), grant.lease.to_string());
        let (replicas, counter) = (self.link.tuning.wait_replicas, beside("", key, ":fence"));
        match self.custom {
            Some(scripts) => self.eval(&scripts.acquire, grant, true, replicas).await,
            None if grant.kind == LockType::Fenced => {
                self.poll(
                    key,
                    &[
                        b"EVAL",
                        FENCED_ACQUIRE.as_bytes(),
                        b"2",
                        key,
                        &counter,
                        token,
                        lease.as_bytes(),
                    ],
                    replicas,
                )
                .await
            }
            None => {
                self.poll(key, &[b"SET", key, token, b"NX", b"PX", lease.as_bytes()], replicas)
                    .await
            }
        }
    }

    /// Redlock discounts the time that asking took, and a hundredth for the clocks' drift.
    fn is_still_valid(&self, grant: &Grant) -> bool {
        self.masters.is_empty()
            || self.link.me.now() - grant.sent_at < grant.lease - grant.lease / 100 - 2
    }
}

fn approval(reply: &Frame) -> Option<i64> {
    match reply {
        Frame::Null | Frame::Integer(..=0) => None,
        Frame::Integer(number) => Some(*number),
        _ => Some(1),
    }
}

impl Locker for TokenLock<'_> {
    async fn acquire(
        &self,
        Request { key, kind, lease, deadline }: Request<'_>,
    ) -> Result<Option<Grant>, Failure> {
        let (me, owner) = (&self.link.me, self.owner());
        loop {
            let grant = Grant {
                key: key.to_vec(),
                kind,
                owner: owner.clone(),
                lease,
                sent_at: me.now(),
                token: None,
            };
            match self.attempt(&grant).await? {
                Poll { approval: Some(token), .. } if self.is_still_valid(&grant) => {
                    return Ok(Some(Grant {
                        token: Some(token).filter(|_| kind == LockType::Fenced),
                        ..grant
                    }));
                }
                Poll { has_traces: true, .. } => _ = self.release(&grant).await,
                Poll { .. } => {}
            }
            if deadline.is_some_and(|deadline| deadline <= me.now()) {
                return Ok(None);
            }
            me.sleep_about(POLL_INTERVAL).await;
        }
    }

    async fn release(&self, grant: &Grant) -> Result<bool, Failure> {
        let script = self.custom.map_or(RELEASE, |scripts| &scripts.release);
        Ok(self.eval(script, grant, false, 0).await?.approval.is_some())
    }

    async fn renew(&self, grant: &Grant) -> Result<bool, Failure> {
        let script = self.custom.and_then(|scripts| scripts.renew.as_deref()).unwrap_or(RENEW);
        // Masters that did not answer may yet make up a majority next time.
        match self.eval(script, grant, true, 0).await? {
            Poll { approval: None, has_traces: true } => Err(Failure::Unanswered),
            poll => Ok(poll.approval.is_some()),
        }
    }

    async fn force(&self, key: &[u8], _: LockType) -> Result<(), Failure> {
        self.poll(key, &[b"DEL", key], 0).await.map(drop)
    }

    /// A new token each time.
    fn owner(&self) -> String {
        self.tokens.set(self.tokens.get() + 1);
        let name = self.link.me.name();
        let token = format!("{name}:t{}", self.tokens.get());
        self.link.me.with(|stage| stage.tell(&token, Fact::Name(name)));
        token
    }
}
