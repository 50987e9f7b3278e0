//! A fingerprint of a run's history that is the same on every machine and in every build.

use locksim_cluster::{EventKind, Narrator};
use locksim_node::Change;
use xxhash_rust::xxh3::xxh3_64;

use crate::Run;

impl Run {
    pub fn history_hash(&self) -> u64 {
        let (narrator, mut bytes) =
            (Narrator(self.world.cluster().layout()), Vec::with_capacity(16 * 1024));
        for event in self.world.history().since(|_, _| true) {
            let (node, client) = (
                event.kind.node().map_or(0, |node| node.0 as u64),
                event.kind.client().map_or(0, |id| id.0),
            );
            bytes.extend(
                [event.seq, event.at as u64, node, client].into_iter().flat_map(u64::to_le_bytes),
            );
            match &event.kind {
                EventKind::Data { change: Change::Executed(execution), .. } => {
                    bytes.extend_from_slice(execution.journal.as_bytes());
                }
                kind if client > 0 => bytes.extend(kind.name().bytes()),
                kind => bytes.extend(narrator.tell(kind).bytes()),
            }
        }
        xxh3_64(&bytes)
    }
}
