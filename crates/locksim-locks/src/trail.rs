//! The recent lock operations, for the history and the timeline.

use std::collections::VecDeque;

use locksim_node::{Key, Millis, NodeId};

use crate::Cause;
use crate::hold::Moment;

const MAX_MARKS: usize = 100_000;
/// The oldest have left the cache, and many are fetched about as fast as one.
const DROPPED_AT_ONCE: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Step {
    Acquire,
    Reenter,
    Refuse,
    Renew,
    /// A release that leaves the owner's count above zero.
    Leave,
    Release,
    /// The server no longer has the hold.
    Lose(Cause),
    /// A renewal that found the lock gone.
    MissRenewal,
    MissRelease,
}

/// What one event of the history meant for one lock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub seq: u64,
    pub at: Millis,
    pub node: NodeId,
    pub step: Step,
    pub lock: Key,
    pub owner: Key,
    /// For an acquire or a refusal: the owner had been waiting since its last refusal.
    pub continues_wait: bool,
    /// For a loss: the end of the lease that the owner was promised.
    pub lease_end: Option<Millis>,
}

#[derive(Default)]
pub(crate) struct Trail(pub VecDeque<Mark>);

impl Trail {
    pub fn push(&mut self, Moment { at, seq, node }: Moment, step: Step, lock: &Key, owner: &Key) {
        if self.0.len() == MAX_MARKS + DROPPED_AT_ONCE {
            self.0.drain(..DROPPED_AT_ONCE);
        }
        let (lock, owner, continues_wait) = (lock.clone(), owner.clone(), false);
        self.0.push_back(Mark {
            seq,
            at,
            node,
            step,
            lock,
            owner,
            continues_wait,
            lease_end: None,
        });
    }

    /// Adds to the mark that was just made.
    pub fn amend(&mut self, amend: impl FnOnce(&mut Mark)) {
        if let Some(mark) = self.0.back_mut() {
            amend(mark);
        }
    }
}

impl Step {
    /// What the owner did to the lock, in words.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Acquire => "acquired",
            Self::Reenter => "re-entered",
            Self::Refuse => "was refused",
            Self::Renew => "renewed",
            Self::Leave => "left one level of",
            Self::Release => "released",
            Self::Lose(Cause::LeaseExpired) => "reached the end of its lease on",
            Self::Lose(Cause::Failover) => "lost, in a failover,",
            Self::Lose(Cause::Restart) => "lost, in a restart,",
            Self::Lose(Cause::Deleted) => "lost, to a deletion,",
            Self::Lose(Cause::Forced) => "lost, to a forced unlock,",
            Self::MissRenewal => "failed to renew",
            Self::MissRelease => "failed to release",
        }
    }
}
