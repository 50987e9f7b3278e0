//! The recent events.

use std::collections::VecDeque;

use locksim_node::{Call, Change, Millis};
use locksim_resp::Argv;

use crate::{Event, EventKind};

const MAX_TRAFFIC_EVENTS: usize = 100_000;
const MAX_TRAFFIC_BYTES: usize = 32 * 1024 * 1024;
const MAX_NOTABLE_EVENTS: usize = 10_000;
/// Longer arguments stay where they are, because copying them would cost more than it saves.
const MAX_PACKED_BYTES: usize = 4096;

/// Two bounded rings, so that heavy traffic cannot push out the faults that explain it.
///
/// Commands are copied into rings of their own. Keeping their allocations instead would hand the
/// allocator only memory that has long left the cache, which cost a fifth of the throughput.
#[derive(Default)]
pub struct History {
    traffic: VecDeque<Stored>,
    weight: usize,
    /// Each with the length of its words in `words`. A request comes before the calls that it made.
    calls: VecDeque<(Call, usize)>,
    words: VecDeque<u8>,
    /// How much has left those two rings.
    dropped: Place,
    notable: VecDeque<Event>,
}

/// Counts of calls and of bytes.
#[derive(Clone, Copy, Default)]
struct Place {
    calls: usize,
    bytes: usize,
}

/// An event without its calls, which begin at `start`.
struct Stored {
    event: Event,
    start: Place,
    calls: usize,
    weight: usize,
}

impl History {
    pub fn push(&mut self, mut event: Event) {
        if event.kind.is_notable() {
            if self.notable.len() == MAX_NOTABLE_EVENTS {
                self.notable.pop_front();
            }
            return self.notable.push_back(event);
        }
        let weight = weight(&event.kind);
        self.weight += weight;
        while (self.traffic.len() == MAX_TRAFFIC_EVENTS || self.weight > MAX_TRAFFIC_BYTES)
            && let Some(oldest) = self.traffic.pop_front()
        {
            self.weight -= oldest.weight;
            let bytes = self.calls.drain(..oldest.calls).map(|(_, length)| length).sum();
            self.words.drain(..bytes);
            self.dropped.calls = self.dropped.calls.wrapping_add(oldest.calls);
            self.dropped.bytes = self.dropped.bytes.wrapping_add(bytes);
        }
        let (kept, dropped) = (self.calls.len(), self.dropped);
        let start = Place {
            calls: dropped.calls.wrapping_add(kept),
            bytes: dropped.bytes.wrapping_add(self.words.len()),
        };
        if let EventKind::Data { change: Change::Executed(execution), .. } = &mut event.kind {
            let (argv, reply) = (std::mem::take(&mut execution.request.argv), None);
            self.pack(Call { argv, reply, ..execution.request });
            std::mem::take(&mut execution.nested).into_iter().for_each(|call| self.pack(call));
        }
        self.traffic.push_back(Stored { event, start, calls: self.calls.len() - kept, weight });
    }

    fn pack(&mut self, mut call: Call) {
        let length = Some(call.argv.size()).filter(|&size| size <= MAX_PACKED_BYTES);
        if length.is_some() {
            self.words.extend(std::mem::take(&mut call.argv).packed());
        }
        self.calls.push_back((call, length.unwrap_or(0)));
    }

    fn unpack(&self, stored: &Stored) -> Event {
        let mut event = stored.event.clone();
        let mut at = stored.start.bytes.wrapping_sub(self.dropped.bytes);
        let first = stored.start.calls.wrapping_sub(self.dropped.calls);
        let mut calls = self.calls.range(first..first + stored.calls).map(|(call, length)| {
            let (mut call, words) = (call.clone(), self.words.range(at..at + length));
            at += length;
            if *length > 0 {
                call.argv = Argv::from_packed(words.copied().collect());
            }
            call
        });
        if let EventKind::Data { change: Change::Executed(execution), .. } = &mut event.kind
            && let Some(request) = calls.next()
        {
            (execution.request.argv, execution.nested) = (request.argv, calls.collect());
        }
        event
    }

    pub fn notable(&self) -> impl Iterator<Item = &Event> {
        self.notable.iter()
    }

    /// The events from the first whose number and time `is_recent` accepts, oldest first.
    pub fn since(&self, is_recent: impl Fn(u64, Millis) -> bool) -> impl Iterator<Item = Event> {
        let is_old = |event: &Event| !is_recent(event.seq, event.at);
        let traffic = self.traffic.range(self.traffic.partition_point(|s| is_old(&s.event))..);
        let notable = self.notable.range(self.notable.partition_point(is_old)..).cloned();
        itertools::merge_join_by(traffic.map(|stored| self.unpack(stored)), notable, |a, b| {
            a.seq < b.seq
        })
        .map(itertools::Either::into_inner)
    }
}

/// Roughly the memory that an event takes.
fn weight(kind: &EventKind) -> usize {
    let payload = match kind {
        EventKind::Data { change: Change::Executed(execution), .. } => {
            execution.calls().map(|call| size_of::<(Call, usize)>() + call.argv.size()).sum()
        }
        EventKind::Data { change, .. } => change.replicated_size(),
        _ => 0,
    };
    size_of::<Stored>() + payload
}

#[cfg(test)]
mod tests {
    use locksim_node::{ClientId, Execution, NodeId, command_named};
    use locksim_resp::Reply;

    use super::*;

    fn event(seq: u64) -> Event {
        let call = |size: u64| Call {
            command: command_named(b"set").unwrap(),
            argv: Argv::new(&["set".to_owned(), seq.to_string(), "v".repeat(size as usize)]),
            shard: 0,
            reply: Some(Reply::count(size)),
            replicated: true,
        };
        let nested = (0..seq % 3).map(|index| call(index * 5000)).collect();
        let execution =
            Execution { client: ClientId(1), wall_time: 0, request: call(seq % 900), nested };
        let kind = match seq % 1000 {
            1 => EventKind::Action("HEAL".to_owned()),
            2 => EventKind::Connected { node: NodeId(0), client: ClientId(seq) },
            _ => EventKind::Data { node: NodeId(0), change: Change::Executed(execution) },
        };
        Event { seq, at: 0, kind }
    }

    #[test]
    fn a_full_ring_gives_back_its_newest_traffic_and_every_notable_event() {
        let mut history = History::default();
        (1..=30_000).for_each(|seq| history.push(event(seq)));
        let kept: Vec<Event> = history.since(|_, _| true).collect();
        assert!(kept.iter().all(|kept| *kept == event(kept.seq)));
        assert_eq!((kept[0].seq, kept[1].seq), (1, 1001));
        assert!(history.since(|seq, _| seq > 25_000).map(|event| event.seq).eq(25_001..=30_000));
    }
}
