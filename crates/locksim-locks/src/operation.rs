//! What a request meant for a lock, whichever library sent it.

use locksim_node::{Key, Millis, Shard};

use crate::LockKind;
use crate::trace::Probe;

/// What part of a lock an owner has or wants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Exclusive,
    Read,
    /// One member of a group that shares a key.
    Member(Key),
}

impl Mode {
    pub fn conflicts_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Read, Self::Read) => false,
            (Self::Member(a), Self::Member(b)) => a == b,
            _ => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Act {
    /// The owner's count is now this.
    Granted(i64),
    /// With the time to live that the owner was told, if any.
    Refused(Option<Millis>),
    /// A waiter left the queue.
    Withdrew,
    Renewed,
    RenewalMissed,
    /// The owner's count is now this.
    Released(i64),
    /// `fresh` if it is known not to be a resend.
    ReleaseMissed {
        fresh: bool,
    },
    /// The key holds another type.
    Clashed,
    /// A semaphore gave out this many permits, or took them back if negative.
    Permits(i64),
}

#[derive(Clone)]
pub(crate) struct Operation<'a> {
    pub kind: LockKind,
    pub lock: &'a [u8],
    pub shard: Shard,
    pub owner: &'a [u8],
    pub mode: Mode,
    pub act: Act,
    /// The lease promised, where it is not the key's time to live.
    pub lease: Option<Millis>,
    /// Whether the trace alone shows that the key is a lock.
    pub is_sure: bool,
    /// It read a token lock before deciding, and either took the lock or found a rival.
    pub reads_first: bool,
}

impl<'a> Operation<'a> {
    /// An exclusive operation on the key that `step` touched.
    pub fn new(kind: LockKind, step: &Probe<'a>, owner: &'a [u8], act: Act) -> Self {
        let (lock, shard, mode) = (step.key, step.call.shard, Mode::Exclusive);
        Self { kind, lock, shard, owner, mode, act, lease: None, is_sure: true, reads_first: false }
    }
}
