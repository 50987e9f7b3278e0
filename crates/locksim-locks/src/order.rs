//! The order in which owners take locks, and the cycles in it that could deadlock.

use std::collections::VecDeque;

use locksim_node::{Key, StableMap};

use crate::hold::Moment;
use crate::ledger::Scene;
use crate::lock::Lock;
use crate::operation::{Mode, Operation};
use crate::table::LockId;

const MAX_EDGES: usize = 20_000;
/// How many locks one search visits.
const MAX_SEARCH: usize = 256;

/// Some owner took one lock while it held another.
#[derive(Clone)]
pub(crate) struct Edge {
    pub from: LockId,
    pub to: LockId,
    pub owner: Key,
    pub moment: Moment,
    /// The other locks held exclusively every time.
    gates: Vec<LockId>,
    always_read_from: bool,
    always_read_to: bool,
}

#[derive(Default)]
pub(crate) struct Order {
    edges: StableMap<LockId, StableMap<LockId, Edge>>,
    count: usize,
}

impl Order {
    /// Tells whether the edge is new, or more dangerous than it was.
    fn add(&mut self, edge: &Edge) -> bool {
        let edges = self.edges.entry(edge.from.clone()).or_default();
        let Some(known) = edges.get_mut(&edge.to) else {
            edges.insert(edge.to.clone(), edge.clone());
            self.count += 1;
            return true;
        };
        let danger = |edge: &Edge| (edge.gates.len(), edge.always_read_from, edge.always_read_to);
        let before = danger(known);
        known.gates.retain(|gate| edge.gates.contains(gate));
        known.always_read_from &= edge.always_read_from;
        known.always_read_to &= edge.always_read_to;
        danger(known) != before
    }

    /// The shortest cycle through an edge that no one outer lock guards.
    fn cycle(&self, from: &LockId, to: &LockId) -> Option<Vec<Edge>> {
        let first = self.edges.get(from)?.get(to)?;
        let mut paths = VecDeque::from([vec![first]]);
        let mut visited = vec![to];
        while let Some(path) = paths.pop_front() {
            let last = path[path.len() - 1];
            let onward = self.edges.get(&last.to).into_iter().flat_map(StableMap::values);
            for edge in onward.filter(|edge| !(last.always_read_to && edge.always_read_from)) {
                let path = [&path[..], &[edge]].concat();
                let is_gated =
                    first.gates.iter().any(|gate| path.iter().all(|e| e.gates.contains(gate)));
                if edge.to == *from && !is_gated && !(edge.always_read_to && first.always_read_from)
                {
                    return Some(path.into_iter().cloned().collect());
                } else if visited.len() == MAX_SEARCH {
                    return None;
                } else if edge.to != *from && !visited.contains(&&edge.to) {
                    visited.push(&edge.to);
                    paths.push_back(path);
                }
            }
        }
        None
    }
}

impl Lock {
    /// Records that an owner takes this lock while it holds others.
    pub fn note_order(&self, op: &Operation, scene: &mut Scene) {
        if scene.ledger.order.count >= MAX_EDGES {
            return scene
                .ledger
                .findings
                .reach_limit("it keeps the order of 20,000 pairs of locks");
        }
        let (owner, record) = scene.ledger.owners.get_key_value(op.owner).expect("it holds a lock");
        let (owner, held) = (owner.clone(), record.held.clone());
        for (from, only_reads) in held.iter().filter(|(from, _)| *from != self.id) {
            let gates = held.iter().filter(|(gate, only_reads)| gate != from && !only_reads);
            let edge = Edge {
                from: from.clone(),
                to: self.id.clone(),
                owner: owner.clone(),
                moment: scene.moment,
                gates: gates.map(|(gate, _)| gate.clone()).collect(),
                always_read_from: *only_reads,
                always_read_to: op.mode == Mode::Read,
            };
            if scene.ledger.order.add(&edge)
                && let Some(mut cycle) = scene.ledger.order.cycle(from, &self.id)
            {
                cycle.rotate_left(1);
                scene.report_order(&cycle);
            }
        }
    }
}
