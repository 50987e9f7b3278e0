//! Redisson's locks, as one thread of one client uses them.

mod scripts;

use std::cell::Cell;

use locksim_world::{Fact, Millis};
use scripts::Scripts;

use super::link::Frame;
use super::subscription::Subscription;
use super::{Failure, Grant, Link, Locker, Request, beside};
use crate::scenario::LockType;

const ACQUIRE: &str = include_str!("../lua/acquire.lua");
const RENEW: &str = include_str!("../lua/renew.lua");
const RELEASE: &str = include_str!("../lua/release.lua");
const FORCE: &str = include_str!("../lua/force.lua");
const FAIR_ACQUIRE: &str = include_str!("../lua/fair_acquire.lua");
const FAIR_WITHDRAW: &str = include_str!("../lua/fair_withdraw.lua");
const SHARED_ACQUIRE: &str = include_str!("../lua/shared_acquire.lua");
const SHARED_RENEW: &str = include_str!("../lua/shared_renew.lua");
const SHARED_RELEASE: &str = include_str!("../lua/shared_release.lua");
/// How long a fair lock keeps the place of a waiter that has not come back.
pub(crate) const QUEUE_PATIENCE: Millis = 300_000;

pub(super) struct Redisson<'a> {
    link: &'a Link,
    owner: String,
    scripts: Scripts<'a>,
    requests: Cell<u64>,
}

fn queue_keys(key: &[u8]) -> [Vec<u8>; 2] {
    [beside("redisson_lock_queue:", key, ""), beside("redisson_lock_timeout:", key, "")]
}

fn channel(key: &[u8], kind: LockType) -> Vec<u8> {
    let is_shared = matches!(kind, LockType::Read | LockType::Write);
    beside(if is_shared { "redisson_rwlock:" } else { "redisson_lock__channel:" }, key, "")
}

impl<'a> Redisson<'a> {
    pub fn new(link: &'a Link) -> Self {
        let name = link.me.name();
        let owner = format!("{name}:1");
        link.me.with(|stage| stage.tell(&owner, Fact::Name(name)));
        Self { link, owner, scripts: Scripts::new(link), requests: Cell::new(0) }
    }

    fn tell(&self, fact: Fact) {
        self.link.me.with(|stage| stage.tell(&self.owner, fact));
    }

    fn field(&self, kind: LockType) -> String {
        format!("{}{}", self.owner, if kind == LockType::Write { ":write" } else { "" })
    }

    /// Whether an acquire or a release is sent again when its reply does not come. Redisson
    /// refrains only on a single server; elsewhere the script travels in a batch, which is resent.
    fn resends(&self) -> bool {
        self.link.routes.borrow().layout.nodes().len() > 1
    }

    fn publish(&self) -> String {
        if self.link.is_cluster() { "SPUBLISH" } else { "PUBLISH" }.to_owned()
    }

    /// The lock, and a reader's own lease.
    fn leased_keys(&self, key: &[u8], kind: LockType) -> Vec<Vec<u8>> {
        let own =
            (kind == LockType::Read).then(|| beside("", key, &format!(":lease:{}", self.owner)));
        [key.to_vec()].into_iter().chain(own).collect()
    }

    /// Gives the grant, or the time to live that stands in its way.
    async fn attempt(&self, request: Request<'_>) -> Result<Result<Grant, Millis>, Failure> {
        let Request { key, kind, lease, deadline } = request;
        let (sent_at, mut keys) = (self.link.me.now(), self.leased_keys(key, kind));
        let mut args = vec![lease.to_string(), self.field(kind)];
        let script = match kind {
            LockType::Plain => ACQUIRE,
            LockType::Fenced => {
                keys.push(beside("redisson_lock_token:", key, ""));
                ACQUIRE
            }
            LockType::Fair => {
                keys.extend(queue_keys(key));
                args.extend(
                    [sent_at, deadline.map_or(QUEUE_PATIENCE, |at| (at - sent_at).max(0))]
                        .map(|ms| ms.to_string()),
                );
                FAIR_ACQUIRE
            }
            LockType::Read | LockType::Write => {
                args.push(self.field(LockType::Write));
                SHARED_ACQUIRE
            }
        };
        let grant =
            Grant { key: key.to_vec(), kind, owner: self.owner(), lease, sent_at, token: None };
        match self.scripts.eval(script, &keys, &args, self.resends()).await {
            Ok(Frame::Integer(ttl)) => Ok(Err(ttl)),
            Ok(Frame::Array(items)) => {
                let token = items.iter().find_map(|item| {
                    if let Frame::Integer(token) = item { Some(*token) } else { None }
                });
                Ok(Ok(Grant { token, ..grant }))
            }
            Ok(_) => Ok(Ok(grant)),
            // Whether or not the attempt won, it is undone.
            Err(Failure::NotReplicated) => {
                self.unlock(&grant, &self.receipt(key)).await.and(Err(Failure::NotReplicated))
            }
            Err(failure) => Err(failure),
        }
    }

    /// The key in which an unlock leaves word that it worked, so that it can be sent again.
    fn receipt(&self, key: &[u8]) -> Vec<u8> {
        self.requests.set(self.requests.get() + 1);
        beside("redisson_unlock_latch:", key, &format!(":{}-{}", self.owner, self.requests.get()))
    }

    async fn unlock(
        &self,
        Grant { key, kind, lease, .. }: &Grant,
        receipt: &[u8],
    ) -> Result<bool, Failure> {
        let mut keys = vec![key.clone(), receipt.to_vec(), channel(key, *kind)];
        let is_shared = matches!(kind, LockType::Read | LockType::Write);
        keys.extend(is_shared.then(|| beside("", key, ":lease:")));
        keys.extend(queue_keys(key).into_iter().take(usize::from(*kind == LockType::Fair)));
        let args = [lease.to_string(), self.field(*kind), self.publish()];
        let reply = self.scripts.eval(
            if is_shared { SHARED_RELEASE } else { RELEASE },
            &keys,
            &args,
            self.resends(),
        );
        Ok(reply.await? != Frame::Null)
    }

    /// Tries, subscribes, tries again, and from then on sleeps between tries.
    async fn wait(
        &self,
        request: Request<'_>,
        subscription: &mut Option<Subscription<'a>>,
    ) -> Result<Option<Grant>, Failure> {
        let (me, Request { key, kind, deadline, .. }) = (&self.link.me, request);
        loop {
            let ttl =
                match self.scripts.until_replicated(async || self.attempt(request).await).await? {
                    Ok(grant) => return Ok(Some(grant)),
                    Err(_) if deadline.is_some_and(|deadline| deadline <= me.now()) => {
                        return Ok(None);
                    }
                    Err(ttl) => ttl,
                };
            self.tell(Fact::Waits(key.to_vec(), deadline.map(|deadline| deadline - me.now())));
            if let Some(subscription) =
                subscription.as_mut().filter(|subscription| !subscription.is_lost)
            {
                let expiry = (ttl >= 0).then(|| me.now() + ttl.max(1));
                subscription.sleep(expiry.into_iter().chain(deadline).min()).await;
                if deadline.is_some_and(|deadline| deadline <= me.now()) {
                    return Ok(None);
                }
            } else {
                subscription.take().into_iter().for_each(Subscription::close);
                let personal =
                    if kind == LockType::Fair { format!(":{}", self.owner) } else { String::new() };
                *subscription = Some(
                    Subscription::open(self.link, &[channel(key, kind), personal.into()].concat())
                        .await?,
                );
            }
        }
    }
}

impl Locker for Redisson<'_> {
    async fn acquire(&self, request: Request<'_>) -> Result<Option<Grant>, Failure> {
        let mut subscription = None;
        let outcome = self.wait(request, &mut subscription).await;
        self.tell(Fact::Stops);
        if let Some(subscription) = subscription {
            subscription.close();
            if request.kind == LockType::Fair && outcome == Ok(None) {
                self.scripts
                    .eval(FAIR_WITHDRAW, &queue_keys(request.key), &[self.owner()], true)
                    .await?;
            }
        }
        outcome
    }

    async fn release(&self, grant: &Grant) -> Result<bool, Failure> {
        let receipt = self.receipt(&grant.key);
        self.scripts.until_replicated(async || self.unlock(grant, &receipt).await).await
    }

    async fn renew(&self, Grant { key, kind, lease, .. }: &Grant) -> Result<bool, Failure> {
        let script = if *kind == LockType::Read { SHARED_RENEW } else { RENEW };
        let reply = self
            .scripts
            .eval(
                script,
                &self.leased_keys(key, *kind),
                &[lease.to_string(), self.field(*kind)],
                true,
            )
            .await?;
        Ok(reply == Frame::Integer(1))
    }

    async fn force(&self, key: &[u8], kind: LockType) -> Result<(), Failure> {
        self.scripts
            .eval(FORCE, &[key.to_vec(), channel(key, kind)], &[self.publish()], true)
            .await
            .map(drop)
    }

    fn owner(&self) -> String {
        self.owner.clone()
    }
}
