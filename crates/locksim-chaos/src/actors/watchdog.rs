//! The timer that renews a client's locks.

use std::cell::{Cell, RefCell};

use locksim_world::Millis;

use super::{Grant, Locker, Presence};

#[derive(Default)]
pub(super) struct Watchdog {
    grants: RefCell<Vec<Grant>>,
    /// Counts the times that it has had nothing to renew, each of which starts its period afresh.
    rests: Cell<u64>,
}

impl Watchdog {
    pub fn watch(&self, grant: &Grant) {
        self.forget(grant);
        self.grants.borrow_mut().push(grant.clone());
    }

    pub fn forget(&self, grant: &Grant) {
        let mut grants = self.grants.borrow_mut();
        grants.retain(|other| (&other.key, other.kind) != (&grant.key, grant.kind));
        self.rests.set(self.rests.get() + u64::from(grants.is_empty()));
    }

    /// One timer serves all locks. A lock that is found lost is dropped without telling its holder.
    pub async fn run(&self, me: &Presence, locker: &impl Locker, lease: Millis) {
        loop {
            me.until(None, |_| self.grants.borrow().first().map(drop)).await;
            let (rests, due) = (self.rests.get(), me.now() + (lease / 3).max(1));
            if me.until(Some(due), |_| (self.rests.get() != rests).then_some(())).await.is_some() {
                continue;
            }
            let round = self.grants.borrow().clone();
            for grant in round {
                let is_watched = || self.grants.borrow().contains(&grant);
                if is_watched() && locker.renew(&grant).await == Ok(false) && is_watched() {
                    self.forget(&grant);
                }
            }
        }
    }
}
