//! One owner's claim on a lock: what the server has, and what the owner believes.

use std::sync::Arc;

use locksim_node::{ClientId, Key, Millis, NodeId};

use crate::Cause;
use crate::operation::Mode;

/// Where and when something happened.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub at: Millis,
    pub seq: u64,
    pub node: NodeId,
}

/// A first grant, as a story tells it.
#[derive(Clone)]
pub(crate) struct Grant {
    pub owner: Key,
    pub moment: Moment,
    /// The line of the user's program that asked for it.
    pub source: Option<Arc<str>>,
}

pub(crate) struct Hold {
    pub grant: Grant,
    pub mode: Mode,
    /// The connection that last acquired or renewed it.
    pub client: ClientId,
    /// How often the server counts it.
    pub count: i64,
    /// How often its owner does: the grants that reached it, less its releases.
    pub known: i64,
    /// The event of its latest grant.
    pub last_grant: u64,
    pub receipt: Receipt,
    /// The end of the lease that its owner was promised; `None` for ever.
    pub lease_end: Option<Millis>,
    pub renewed_at: Option<Millis>,
    pub has_watchdog: bool,
    /// A failover has undone a renewal, so the key will expire before the promise.
    pub lost_renewal: bool,
    /// Set once the server no longer has it.
    pub loss: Option<Box<Loss>>,
    /// The first conflicting grant since it was lost.
    pub rival: Option<Box<Rival>>,
}

/// What became of the reply to a hold's latest grant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Receipt {
    Heard,
    /// Its owner is still in the `WAIT` that follows.
    Pending,
    /// `WAIT` gave 0 at this event, so its owner may be about to undo it.
    Doubted {
        at: Millis,
        seq: u64,
    },
    Lost,
}

pub(crate) struct Loss {
    pub cause: Cause,
    pub moment: Moment,
    pub detail: Detail,
    /// Its owner has reason to know, unless it shows otherwise.
    pub ends_belief: bool,
    /// Its owner has acquired the lock anew.
    pub is_superseded: bool,
    pub is_reported: bool,
}

#[derive(Clone)]
pub(crate) enum Detail {
    None,
    /// The old master's time of death, if it was dead.
    Unreplicated {
        from: NodeId,
        died_at: Option<Millis>,
    },
    /// It was granted by a master that had been replaced.
    StaleMaster,
    LostRenewal,
    /// The node's clock was ahead.
    Early,
    By(ClientId),
}

pub(crate) struct Rival {
    pub grant: Grant,
    pub is_reported: bool,
}

impl Hold {
    pub fn new(grant: Grant, mode: Mode, client: ClientId) -> Self {
        Self {
            last_grant: grant.moment.seq,
            grant,
            mode,
            client,
            count: 0,
            known: 0,
            receipt: Receipt::Heard,
            lease_end: None,
            renewed_at: None,
            has_watchdog: false,
            lost_renewal: false,
            loss: None,
            rival: None,
        }
    }

    pub fn owner(&self) -> &[u8] {
        &self.grant.owner
    }

    pub fn is_on_server(&self) -> bool {
        self.loss.is_none()
    }

    pub fn is_superseded(&self) -> bool {
        self.loss.as_ref().is_some_and(|loss| loss.is_superseded)
    }

    /// Whether its owner has every reason to act as the holder.
    pub fn is_believed(&self, now: Millis) -> bool {
        self.known > 0
            && self.lease_end.is_none_or(|end| now < end)
            && self.loss.as_ref().is_none_or(|loss| !loss.ends_belief && !loss.is_superseded)
    }

    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.owner() != other.owner() && self.mode.conflicts_with(&other.mode)
    }
}
