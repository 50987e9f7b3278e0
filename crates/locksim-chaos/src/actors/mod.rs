//! Simulated clients. Each is one future, polled whenever something reaches it or its time comes.

mod link;
mod presence;
mod redisson;
mod routes;
mod routine;
mod subscription;
mod token;
mod watchdog;

use std::pin::Pin;

use futures_lite::future::{or, zip};
pub(crate) use link::connection_name;
use link::{Failure, Link};
use locksim_world::Millis;
use presence::Presence;
pub(crate) use redisson::QUEUE_PATIENCE;
use routine::Routine;
use watchdog::Watchdog;

use crate::scenario::{Actor, Client, LockType};
use crate::stage::Shared;

/// How a process ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    /// Its steps are done, and it lives on: its watchdog still renews.
    Finished,
    Crashed,
}

pub(crate) type Process<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

/// What an actor asks for.
#[derive(Clone, Copy)]
struct Request<'a> {
    key: &'a [u8],
    kind: LockType,
    lease: Millis,
    /// When it gives up; `None` for never.
    deadline: Option<Millis>,
}

/// A lock that its client believes it has.
#[derive(Clone, PartialEq, Eq)]
struct Grant {
    key: Vec<u8>,
    kind: LockType,
    owner: String,
    lease: Millis,
    /// When the attempt that won was sent, which is the earliest that its lease began.
    sent_at: Millis,
    token: Option<i64>,
}

/// One lock library.
trait Locker {
    async fn acquire(&self, request: Request<'_>) -> Result<Option<Grant>, Failure>;
    /// Tells whether it was still held.
    async fn release(&self, grant: &Grant) -> Result<bool, Failure>;
    async fn renew(&self, grant: &Grant) -> Result<bool, Failure>;
    async fn force(&self, key: &[u8], kind: LockType) -> Result<(), Failure>;
    /// The owner that it would name in a release of something that it never took.
    fn owner(&self) -> String;
}

/// A name in the same slot as `key`.
fn beside(prefix: &str, key: &[u8], suffix: &str) -> Vec<u8> {
    let (open, close) = if key.contains(&b'{') { ("", "") } else { ("{", "}") };
    [prefix.as_bytes(), open.as_bytes(), key, close.as_bytes(), suffix.as_bytes()].concat()
}

pub(crate) fn spawn<'a>(
    stage: Shared,
    index: usize,
    actor: &'a Actor,
    exit: &'a std::cell::Cell<Option<Exit>>,
) -> Process<'a> {
    Box::pin(async move {
        let me = Presence { stage, index };
        me.work(actor.start + me.with(|stage| stage.latency())).await;
        let link = Link::new(me, actor.tuning);
        match actor.client {
            Client::Redisson => live(&link, &redisson::Redisson::new(&link), actor, exit).await,
            _ => live(&link, &token::TokenLock::new(&link, actor), actor, exit).await,
        }
    })
}

async fn live(
    link: &Link,
    locker: &impl Locker,
    actor: &Actor,
    exit: &std::cell::Cell<Option<Exit>>,
) {
    link.scan().await;
    let watchdog = Watchdog::default();
    let steps = async {
        exit.set(Some(Routine::new(&link.me, locker, &watchdog, actor).run().await));
        std::future::pending().await
    };
    let background = async {
        zip(watchdog.run(&link.me, locker, actor.tuning.watchdog), link.keep_scanning()).await;
    };
    or(steps, background).await;
}
