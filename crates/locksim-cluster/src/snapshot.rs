//! The contents of a data file: a signature, a version, each master's data, and a checksum.

use locksim_node::{DATABASES, Libraries, Millis, SavedKey};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Layout, Topology};

const SIGNATURE: &[u8] = b"LOCKSIM\n";
/// Raise it whenever anything below, or a value's serialised form, changes.
const VERSION: u16 = 1;

/// Why a data file cannot be loaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SnapshotError {
    #[error("it is not a locksim data file; name one that is, or one that does not exist yet")]
    Foreign,
    #[error("it has format version {0}, and this locksim reads version {VERSION}")]
    Version(u16),
    #[error("it is damaged; restore a copy, or delete it to start with no data")]
    Damaged,
    #[error(
        "it has the keys of {saved} independent master(s), not {wanted}; a cluster counts as one"
    )]
    Masters { saved: usize, wanted: usize },
    #[error("it has keys in database {0}, and a cluster has database 0 alone")]
    Database(u16),
}

/// How a saved node's clock relates to the wall clock of whoever loads it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Anchor {
    /// It followed real time, and was this far ahead.
    Ahead(Millis),
    /// It stood still at this time.
    Stopped(Millis),
}

impl Anchor {
    /// What to add to the node's times, so that each key has as long to live as it would have had.
    pub fn shift_to(self, now: Millis) -> Millis {
        match self {
            Self::Ahead(lead) => lead.saturating_neg(),
            Self::Stopped(then) => now.saturating_sub(then),
        }
    }
}

/// One master's data.
#[derive(Serialize, Deserialize)]
pub(crate) struct Part<'a> {
    pub anchor: Anchor,
    pub libraries: Libraries,
    pub keys: Vec<SavedKey<'a>>,
}

#[derive(Serialize, Deserialize)]
pub struct Snapshot<'a> {
    /// The parts are shares of one set of keys, in slots. Otherwise each has its own databases.
    pub(crate) is_sharded: bool,
    pub(crate) parts: Vec<Part<'a>>,
}

impl Snapshot<'_> {
    pub(crate) fn encode(&self) -> Vec<u8> {
        let header = [SIGNATURE, &VERSION.to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(self, header).expect("values are plain data");
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        bytes
    }

    /// Reads a file's bytes, and checks that they fit a layout.
    pub fn decode(bytes: &[u8], layout: Layout) -> Result<Self, SnapshotError> {
        let rest = bytes.strip_prefix(SIGNATURE).ok_or(SnapshotError::Foreign)?;
        let (version, rest) = rest.split_first_chunk().ok_or(SnapshotError::Damaged)?;
        if *version != VERSION.to_le_bytes() {
            return Err(SnapshotError::Version(u16::from_le_bytes(*version)));
        }
        let (body, checksum) = rest.split_last_chunk().ok_or(SnapshotError::Damaged)?;
        if xxh3_64(&bytes[..bytes.len() - checksum.len()]) != u64::from_le_bytes(*checksum) {
            return Err(SnapshotError::Damaged);
        }
        let snapshot: Self = postcard::from_bytes(body).map_err(|_| SnapshotError::Damaged)?;
        snapshot.check(layout)?;
        Ok(snapshot)
    }

    fn check(&self, layout: Layout) -> Result<(), SnapshotError> {
        let is_cluster = layout.topology == Topology::Cluster;
        let saved = if self.is_sharded { self.parts.len().min(1) } else { self.parts.len() };
        let wanted = if is_cluster { 1 } else { layout.masters() };
        if saved != wanted {
            return Err(SnapshotError::Masters { saved, wanted });
        }
        let keys = self.parts.iter().filter(|_| !self.is_sharded).flat_map(|part| &part.keys);
        match keys.map(|key| key.shard).max().unwrap_or(0) {
            last if i64::from(last) >= DATABASES => Err(SnapshotError::Damaged),
            last @ 1.. if is_cluster => Err(SnapshotError::Database(last)),
            _ => Ok(()),
        }
    }

    /// Each master keeps its own if there are as many masters as before; otherwise all get all.
    pub(crate) fn libraries_of(&self, master: usize, layout: Layout) -> Libraries {
        let is_same = self.parts.len() == layout.masters();
        let parts = if is_same { &self.parts[master..=master] } else { &self.parts };
        parts.iter().rev().flat_map(|part| part.libraries.clone()).collect()
    }
}
