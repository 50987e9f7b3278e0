//! An actor's hold on the stage: time, and waiting for things.

use std::future::poll_fn;
use std::task::Poll;

use locksim_world::Millis;

use crate::stage::{Cue, Shared, Stage};

pub(super) struct Presence {
    pub stage: Shared,
    pub index: usize,
}

impl Presence {
    pub fn with<T>(&self, work: impl FnOnce(&mut Stage) -> T) -> T {
        work(&mut self.stage.borrow_mut())
    }

    pub fn now(&self) -> Millis {
        self.stage.borrow().now()
    }

    pub fn name(&self) -> String {
        self.stage.borrow().truth.names[self.index].clone()
    }

    /// Waits until `check` gives something or the deadline comes. What has arrived wins a tie.
    pub async fn until<T>(
        &self,
        deadline: Option<Millis>,
        mut check: impl FnMut(&mut Stage) -> Option<T>,
    ) -> Option<T> {
        let mut alarm = deadline;
        poll_fn(|_| {
            self.with(|stage| match check(stage) {
                None if deadline.is_none_or(|deadline| stage.now() < deadline) => {
                    alarm
                        .take()
                        .into_iter()
                        .for_each(|at| stage.schedule(at, Cue::Wake(self.index)));
                    Poll::Pending
                }
                found => Poll::Ready(found),
            })
        })
        .await
    }

    pub async fn sleep(&self, span: Millis) {
        self.until(Some(self.now().saturating_add(span)), |_| None::<()>).await;
    }

    /// Sleeps between half and one and a half times `span`.
    pub async fn sleep_about(&self, span: Millis) {
        self.sleep(self.with(|stage| (span / 2 + stage.random.i64(0..=span)).max(1))).await;
    }

    /// A sleep that counts as progress.
    pub async fn work(&self, span: Millis) {
        self.with(|stage| stage.busy_until = stage.busy_until.max(stage.now() + span));
        self.sleep(span).await;
    }
}
