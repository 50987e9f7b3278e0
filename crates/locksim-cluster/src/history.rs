//! The recent events.

use std::collections::VecDeque;

use locksim_node::{Call, Change};

use crate::{Event, EventKind};

const MAX_TRAFFIC_EVENTS: usize = 100_000;
const MAX_TRAFFIC_BYTES: usize = 32 * 1024 * 1024;
const MAX_NOTABLE_EVENTS: usize = 10_000;

/// Two bounded rings, so that heavy traffic cannot push out the faults that explain it.
#[derive(Default)]
pub struct History {
    /// Each event with its weight.
    traffic: VecDeque<(Event, usize)>,
    traffic_bytes: usize,
    notable: VecDeque<Event>,
}

impl History {
    pub fn push(&mut self, event: Event) {
        if event.kind.is_notable() {
            if self.notable.len() == MAX_NOTABLE_EVENTS {
                self.notable.pop_front();
            }
            return self.notable.push_back(event);
        }
        let weight = weight(&event.kind);
        self.traffic_bytes += weight;
        while (self.traffic.len() == MAX_TRAFFIC_EVENTS || self.traffic_bytes > MAX_TRAFFIC_BYTES)
            && let Some((_, freed)) = self.traffic.pop_front()
        {
            self.traffic_bytes -= freed;
        }
        self.traffic.push_back((event, weight));
    }

    /// The faults and their consequences, oldest first.
    pub fn notable(&self) -> impl Iterator<Item = &Event> {
        self.notable.iter()
    }

    /// The events from the first that `is_recent` accepts, oldest first.
    pub fn since(&self, is_recent: impl Fn(&Event) -> bool) -> impl Iterator<Item = &Event> {
        let traffic = self.traffic.range(self.traffic.partition_point(|(e, _)| !is_recent(e))..);
        let notable = self.notable.range(self.notable.partition_point(|e| !is_recent(e))..);
        itertools::merge_join_by(traffic.map(|(event, _)| event), notable, |a, b| a.seq < b.seq)
            .map(itertools::Either::into_inner)
    }
}

/// Roughly the memory that an event keeps alive.
fn weight(kind: &EventKind) -> usize {
    let payload = match kind {
        EventKind::Data { change: Change::Executed(execution), .. } => {
            execution.calls().map(|call| size_of::<Call>() + call.argv.size()).sum()
        }
        EventKind::Data { change, .. } => change.replicated_size(),
        _ => 0,
    };
    size_of::<Event>() + payload
}
