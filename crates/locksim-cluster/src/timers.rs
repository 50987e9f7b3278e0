//! The one queue of everything that is due later.

use std::collections::BTreeMap;

use locksim_node::{Millis, NodeId};

/// A timer's place in the queue: by time, then by the order in which timers were set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimerId {
    pub at: Millis,
    sequence: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Timer {
    /// A key of this master may be due.
    Expiry(NodeId),
    /// Delayed replication reaches this replica.
    Delivery(NodeId),
    /// Some node's patience with another runs out.
    Review,
    /// Set by the cluster's owner.
    Alarm,
}

#[derive(Default)]
pub(crate) struct Timers {
    queue: BTreeMap<TimerId, Timer>,
    sequence: u64,
}

impl Timers {
    pub fn set(&mut self, at: Millis, timer: Timer) -> TimerId {
        self.sequence += 1;
        let id = TimerId { at, sequence: self.sequence };
        self.queue.insert(id, timer);
        id
    }

    pub fn cancel(&mut self, id: TimerId) {
        self.queue.remove(&id);
    }

    /// Moves the timer in `slot` to `at`, or clears it.
    pub fn rearm(&mut self, slot: &mut Option<TimerId>, at: Option<Millis>, timer: Timer) {
        if let Some(old) = slot.take() {
            self.cancel(old);
        }
        *slot = at.map(|at| self.set(at, timer));
    }

    pub fn next_deadline(&self) -> Option<Millis> {
        self.queue.first_key_value().map(|(id, _)| id.at)
    }

    pub fn pop_due(&mut self, until: Millis) -> Option<(TimerId, Timer)> {
        self.queue.first_entry().filter(|entry| entry.key().at <= until).map(|e| e.remove_entry())
    }
}
