use crate::value::Value;
use crate::{Execution, Key, Millis, NodeId, Shard};

/// Something that happened on a node. It is both the history's record and the unit of replication.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Executed(Execution),
    /// The node dropped a key that no client asked it to.
    Removed {
        shard: Shard,
        key: Key,
        cause: Removal,
    },
    /// A key migrated here.
    Arrived {
        from: NodeId,
        parcel: Box<Parcel>,
        wall_time: Millis,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Removal {
    Expired,
    /// Its slot belongs to another master now.
    SlotLost,
}

/// A key on its way between nodes. It carries a time to live, because their clocks may differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Parcel {
    pub shard: Shard,
    pub key: Key,
    pub(crate) value: Value,
    pub(crate) ttl: Option<Millis>,
}

impl Change {
    /// How far it moves the replication offset; zero if replicas need not hear of it.
    pub fn replicated_size(&self) -> usize {
        const FRAMING: usize = 16;
        match self {
            Self::Executed(execution) => execution.journal.replicated_size(),
            Self::Removed { key, .. } => FRAMING + key.len(),
            Self::Arrived { parcel, .. } => FRAMING + parcel.key.len(),
        }
    }
}
