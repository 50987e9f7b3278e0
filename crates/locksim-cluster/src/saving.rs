//! Keeping data across runs of the process.

use itertools::Itertools;
use locksim_node::{Keyspace, Millis, Node, NodeId, Saves, key_slot};

use crate::replication::Position;
use crate::snapshot::{Anchor, Part};
use crate::{Cluster, EventKind, Snapshot, Topology};

/// Where snapshots go. The cluster finishes one before it begins the next.
pub trait Store {
    /// Starts to replace what it holds.
    fn begin(&mut self, snapshot: Vec<u8>);
    /// Whether [`Self::finish`] would have to wait.
    fn is_busy(&self) -> bool;
    /// Waits until that is safe from a crash, or gives the cause of its failure.
    fn finish(&mut self) -> Result<(), String>;
}

/// The masters whose data counts, with all that would differ if that data did.
type Revision = Vec<(NodeId, Position, Anchor)>;

/// When a save began, and how many changes each node had made by then.
type Moment = (Millis, Vec<u64>);

#[derive(Default)]
pub(crate) struct Saving {
    /// Without one, saving succeeds and keeps nothing.
    store: Option<Box<dyn Store>>,
    /// What the clock would show had it never been advanced; `None` while it stands still.
    wall_time: Option<Millis>,
    saved: Revision,
    /// What is being written, and since when.
    pending: Option<(Revision, Moment)>,
    saved_at: Option<Moment>,
    failure: Option<String>,
}

impl Cluster {
    /// Call before any request. `snapshot` is what the store held, checked against this layout.
    pub fn keep_in(&mut self, store: Box<dyn Store>, snapshot: Option<Snapshot>) {
        self.saving.store = Some(store);
        if let Some(snapshot) = snapshot {
            let was_running =
                snapshot.parts.iter().any(|part| matches!(part.anchor, Anchor::Ahead(_)));
            self.load(snapshot);
            // Under the other kind of clock, keys age differently from what the file says.
            if was_running == self.saving.wall_time.is_some() {
                self.saving.saved = self.revision();
            }
        }
    }

    pub fn set_wall_time(&mut self, wall_time: Option<Millis>) {
        self.saving.wall_time = wall_time;
    }

    fn load(&mut self, snapshot: Snapshot) {
        let (layout, keyspaces) = (self.layout(), self.distribute(snapshot));
        let keys: usize = keyspaces.iter().map(Keyspace::key_count).sum();
        let event = self.record(EventKind::Storage(format!("loaded the data file; keys: {keys}")));
        for (master, keyspace) in keyspaces.into_iter().enumerate() {
            let shard = layout.nodes().filter(|&node| layout.founder(node) == NodeId(master));
            let shard = shard.collect_vec();
            for (&node, copy) in shard.iter().zip(std::iter::repeat_n(keyspace, shard.len())) {
                // A node that restarts empty must not pass for one that has this data.
                self.hosts[node].position = Position { offset: 0, event };
                self.with_node(node, |node, _| node.load(copy));
            }
        }
    }

    /// Each master's share.
    fn distribute(&self, snapshot: Snapshot) -> Vec<Keyspace> {
        let (layout, slots) = (self.layout(), self.slots());
        let mut keyspaces = vec![Keyspace::default(); layout.masters()];
        for (master, keyspace) in keyspaces.iter_mut().enumerate() {
            keyspace.libraries = snapshot.libraries_of(master, layout);
        }
        for (index, Part { anchor, keys, .. }) in snapshot.parts.into_iter().enumerate() {
            for mut key in keys {
                let master;
                (master, key.shard) = match (layout.topology, snapshot.is_sharded) {
                    (Topology::Cluster, _) => {
                        let slot = key_slot(&key.key);
                        (slots.owner(slot).0, slot)
                    }
                    (_, true) => (0, 0),
                    (_, false) => (index, key.shard),
                };
                keyspaces[master].restore(key, anchor.shift_to(self.now), self.now);
            }
        }
        keyspaces
    }

    fn revision(&self) -> Revision {
        let (layout, slots) = (self.layout(), self.slots());
        let of_shard = |founder: NodeId| {
            // A master that was replaced unawares has no slots.
            let masters = self.masters().filter(|&node| layout.founder(node) == founder);
            let node = masters.max_by_key(|&node| slots.serves_any(node)).unwrap_or(founder);
            let now = self.now + self.hosts[node].faults.skew;
            let ahead = self.saving.wall_time.map(|wall_time| Anchor::Ahead(now - wall_time));
            (node, self.hosts[node].position, ahead.unwrap_or(Anchor::Stopped(now)))
        };
        (0..layout.masters()).map(NodeId).map(of_shard).collect()
    }

    /// `running` is a node that is in the middle of a command, and so not in its host.
    fn node_or<'a>(&'a self, node: NodeId, running: Option<&'a Node>) -> &'a Node {
        self.hosts[node].node.as_deref().or(running).expect("only the node that asked is running")
    }

    fn snapshot<'a>(&'a self, revision: &Revision, running: Option<&'a Node>) -> Snapshot<'a> {
        let (is_sharded, slots) = (self.layout().topology == Topology::Cluster, self.slots());
        let part = |&(node, _, anchor): &(NodeId, Position, Anchor)| {
            let host = &self.hosts[node];
            let keyspace = self.node_or(node, running).keyspace();
            let is_own =
                |slot| slots.owner(slot) == node || host.view.importing.contains_key(&slot);
            let keys = keyspace.saved_keys(|shard| !is_sharded || is_own(shard));
            Part { anchor, libraries: keyspace.libraries.clone(), keys }
        };
        Snapshot { is_sharded, parts: revision.iter().map(part).collect() }
    }

    /// Returns the snapshot's size in bytes.
    pub(crate) fn begin_save(&mut self, running: Option<&Node>) -> usize {
        _ = self.finish_save();
        let changes = self.layout().nodes().map(|node| self.node_or(node, running).changes);
        let moment = (self.now, changes.collect());
        let Some(mut store) = self.saving.store.take_if(|_| !self.is_rehearsing) else {
            self.saving.saved_at = Some(moment);
            return 0;
        };
        let revision = self.revision();
        let bytes = self.snapshot(&revision, running).encode();
        let size = bytes.len();
        store.begin(bytes);
        (self.saving.store, self.saving.pending) = (Some(store), Some((revision, moment)));
        size
    }

    /// Waits for the save in progress, if there is one. A new kind of failure goes in the history.
    pub fn finish_save(&mut self) -> Result<(), String> {
        let Saving { store: Some(store), pending, .. } = &mut self.saving else { return Ok(()) };
        let Some((revision, at)) = pending.take() else { return Ok(()) };
        let outcome = store.finish();
        match &outcome {
            Ok(()) => (self.saving.saved, self.saving.saved_at) = (revision, Some(at)),
            Err(cause) if self.saving.failure.as_ref() == Some(cause) => {}
            Err(cause) => _ = self.record(EventKind::Storage(cause.clone())),
        }
        self.saving.failure = outcome.clone().err();
        outcome
    }

    /// Takes note of a save that has ended. Tells whether one is still in progress.
    pub fn poll_save(&mut self) -> bool {
        if self.saving.store.as_ref().is_some_and(|store| !store.is_busy()) {
            _ = self.finish_save();
        }
        self.saving.pending.is_some()
    }

    /// Begins a save unless the store is up to date. Returns its size in bytes, or zero.
    pub fn begin_saving_changes(&mut self) -> usize {
        _ = self.finish_save();
        let is_due = self.saving.store.is_some() && self.saving.saved != self.revision();
        if is_due { self.begin_save(None) } else { 0 }
    }

    pub(crate) fn saves(&self, node: NodeId) -> Saves {
        let Saving { saved_at, failure, pending, .. } = &self.saving;
        Saves {
            last_at: saved_at.as_ref().map_or(self.setup.start, |moment| moment.0),
            changes: saved_at.as_ref().and_then(|it| it.1.get(node.0).copied()).unwrap_or(0),
            has_failed: failure.is_some(),
            is_in_progress: pending.is_some(),
        }
    }
}
