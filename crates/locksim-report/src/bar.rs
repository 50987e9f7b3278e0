//! Something that lasted.

use locksim_node::Millis;
use serde::Serialize;

/// A time and an event's number, which orders what happened within one millisecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Point(pub Millis, pub u64);

impl Point {
    pub fn before(at: Millis) -> Self {
        Self(at, 0)
    }

    pub fn after(at: Millis) -> Self {
        Self(at, u64::MAX)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BarKind {
    Hold,
    /// The server has lost the hold, and its owner does not know.
    Belief,
    Wait,
    Master,
    /// A master that has been replaced, and does not know.
    Deposed,
    Replica,
    /// A replica whose link is down.
    Unlinked,
    Sentinel,
    Hung,
    Dead,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Bar {
    pub lane: usize,
    pub kind: BarKind,
    /// The text that names its lock, or a replica's master.
    pub subject: Option<usize>,
    pub from: Point,
    pub to: Point,
}
