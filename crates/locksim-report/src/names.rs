//! Numbers for lanes and texts, since a history repeats few of them many times.

use indexmap::{IndexMap, IndexSet};
use locksim_cluster::Text;
use locksim_node::NodeId;
use rustc_hash::FxBuildHasher;

use crate::Source;

/// Then come the nodes' lanes, then the owners'.
pub(crate) const NOTES_LANE: usize = 0;

pub(crate) struct Names<'a> {
    source: Source<'a>,
    pub texts: IndexSet<String, FxBuildHasher>,
    /// Owners that a harness has given one name share a lane.
    pub owners: IndexSet<String, FxBuildHasher>,
    owner_by_id: IndexMap<Vec<u8>, usize, FxBuildHasher>,
}

impl<'a> Names<'a> {
    pub fn new(source: Source<'a>) -> Self {
        let (texts, owners, owner_by_id) = Default::default();
        Self { source, texts, owners, owner_by_id }
    }

    pub fn text(&mut self, text: &str) -> usize {
        self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.to_owned()).0)
    }

    pub fn lock(&mut self, name: &[u8]) -> usize {
        self.text(&Text(name).to_string())
    }

    pub fn node_lane(node: NodeId) -> usize {
        NOTES_LANE + 1 + node.0
    }

    fn first_owner_lane(&self) -> usize {
        Self::node_lane(self.source.cluster.layout().control())
    }

    pub fn owner_lane(&mut self, id: &[u8]) -> usize {
        let index = self.owner_by_id.get(id).copied().unwrap_or_else(|| {
            let name = self.source.observer.name_of(id, self.source.cluster);
            let index = self.owners.insert_full(name).0;
            self.owner_by_id.insert(id.to_vec(), index);
            index
        });
        self.first_owner_lane() + index
    }

    pub fn owner_in(&self, lane: usize) -> &str {
        &self.owners[lane - self.first_owner_lane()]
    }

    /// A note that starts with an owner's name belongs in that owner's lane.
    pub fn lane_of_note(&self, note: &str) -> usize {
        let subject = note.split(' ').next().unwrap_or_default().trim_end_matches(':');
        self.owners.get_index_of(subject).map_or(NOTES_LANE, |at| self.first_owner_lane() + at)
    }
}
