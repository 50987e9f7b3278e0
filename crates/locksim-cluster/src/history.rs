//! The recent events.

use std::collections::VecDeque;

use itertools::{Either, Itertools};
use locksim_node::{Change, ClientId, Execution, Journal, Millis, NodeId, Place};

use crate::{Event, EventKind};

const MAX_TRAFFIC_EVENTS: usize = 100_000;
const MAX_TRAFFIC_BYTES: usize = 32 * 1024 * 1024;
const MAX_NOTABLE_EVENTS: usize = 10_000;
const PAGE_EVENTS: usize = 100;
const PAGE_BYTES: usize = 16 * 1024;

/// Two bounded rings, so that heavy traffic cannot push out the faults that explain it.
///
/// Traffic is copied into pages, and the oldest page is dropped whole. Dropping events one by one
/// would read memory that has long left the cache.
#[derive(Default)]
pub struct History {
    full_pages: VecDeque<Page>,
    /// Of the full pages.
    events: usize,
    bytes: usize,
    current: Page,
    notable: VecDeque<Event>,
}

#[derive(Default)]
struct Page {
    requests: Vec<Request>,
    journal: Journal,
    /// Events that are no request, and requests that are too large to copy.
    others: Vec<Event>,
    bytes: usize,
}

/// An execution whose calls lie in its page's journal, up to `end`.
struct Request {
    seq: u64,
    at: Millis,
    node: NodeId,
    client: ClientId,
    wall_time: Millis,
    end: Place,
}

impl History {
    #[inline]
    pub fn push(&mut self, event: Event) {
        if event.kind.is_notable() {
            if self.notable.len() == MAX_NOTABLE_EVENTS {
                self.notable.pop_front();
            }
            return self.notable.push_back(event);
        }
        if self.current.len() == PAGE_EVENTS || self.current.bytes >= PAGE_BYTES {
            self.turn_page();
        }
        self.current.push(event);
    }

    #[cold]
    fn turn_page(&mut self) {
        let page = self.current.take_contents();
        (self.events, self.bytes) = (self.events + page.len(), self.bytes + page.bytes);
        self.full_pages.push_back(page);
        while let Some(oldest) = self.full_pages.pop_front_if(|oldest| {
            self.events - oldest.len() >= MAX_TRAFFIC_EVENTS || self.bytes > MAX_TRAFFIC_BYTES
        }) {
            (self.events, self.bytes) = (self.events - oldest.len(), self.bytes - oldest.bytes);
        }
    }

    pub fn notable(&self) -> impl Iterator<Item = &Event> {
        self.notable.iter()
    }

    /// The events from the first whose number and time `is_recent` accepts, oldest first.
    pub fn since(&self, is_recent: impl Fn(u64, Millis) -> bool) -> impl Iterator<Item = Event> {
        let pages = self.full_pages.iter().chain([&self.current]);
        let notable = self.notable.partition_point(|event| !is_recent(event.seq, event.at));
        let traffic = pages.flat_map(move |page| page.since(&is_recent));
        in_order(traffic, self.notable.range(notable..).cloned())
    }
}

fn in_order(
    first: impl Iterator<Item = Event>,
    second: impl Iterator<Item = Event>,
) -> impl Iterator<Item = Event> {
    first.merge_join_by(second, |a, b| a.seq < b.seq).map(Either::into_inner)
}

impl Page {
    fn len(&self) -> usize {
        self.requests.len() + self.others.len()
    }

    #[inline]
    fn push(&mut self, event: Event) {
        let Event { seq, at, .. } = event;
        let size = match event.kind {
            EventKind::Data { node, change: Change::Executed(ref execution) }
                if execution.journal.size() <= PAGE_BYTES =>
            {
                let Execution { client, wall_time, ref journal } = *execution;
                self.journal.append(journal);
                let end = self.journal.end();
                self.requests.push(Request { seq, at, node, client, wall_time, end });
                return self.bytes += size_of::<Request>() + journal.size();
            }
            EventKind::Data { change: Change::Executed(ref it), .. } => it.journal.size(),
            EventKind::Data { ref change, .. } => change.replicated_size(),
            _ => 0,
        };
        self.bytes += size_of::<Event>() + size;
        self.others.push(event);
    }

    /// The new page has no room to spare, and this one keeps its memory, which is in the cache.
    fn take_contents(&mut self) -> Self {
        let journal = self.journal.clone();
        self.journal.clear();
        let (requests, others) =
            (self.requests.drain(..).collect(), self.others.drain(..).collect());
        Self { requests, journal, others, bytes: std::mem::take(&mut self.bytes) }
    }

    fn since(
        &self,
        is_recent: &dyn Fn(u64, Millis) -> bool,
    ) -> impl Iterator<Item = Event> + use<'_> {
        let first = self.requests.partition_point(|it| !is_recent(it.seq, it.at));
        let others = &self.others[self.others.partition_point(|it| !is_recent(it.seq, it.at))..];
        in_order((first..self.requests.len()).map(|at| self.request(at)), others.iter().cloned())
    }

    fn request(&self, index: usize) -> Event {
        let Request { seq, at, node, client, wall_time, end } = self.requests[index];
        let start = self.requests[..index].last().map(|previous| previous.end).unwrap_or_default();
        let journal = self.journal.excerpt(start..end);
        let change = Change::Executed(Execution { client, wall_time, journal });
        Event { seq, at, kind: EventKind::Data { node, change } }
    }
}

#[cfg(test)]
mod tests {
    use locksim_resp::Argv;

    use super::*;
    use crate::{Cluster, Layout, Setup, Topology};

    /// Pushes requests with values of these sizes, and other events among them. Returns them all.
    fn fill(history: &mut History, sizes: impl Iterator<Item = usize>) -> Vec<Event> {
        let layout = Layout::new(Topology::Standalone, None, None).unwrap();
        let addresses = vec![locksim_node::Address { host: String::new(), port: 1 }; 2];
        let setup = Setup { layout, addresses, password: None, seed: 0, node_timeout: 1, start: 1 };
        let (mut cluster, node, client) = (Cluster::new(setup), NodeId(0), ClientId(1));
        cluster.connect(node, client, ([127, 0, 0, 1], 1).into());
        for (turn, size) in sizes.enumerate() {
            match turn % 1000 {
                0 => _ = cluster.record(EventKind::Action("HEAL".to_owned())),
                1 => _ = cluster.record(EventKind::Connected { node, client }),
                _ => cluster.execute(node, client, Argv::new(&["set", "k", &"v".repeat(size)])),
            }
        }
        let events: Vec<Event> = std::iter::from_fn(|| cluster.next_event()).collect();
        events.iter().for_each(|event| history.push(event.clone()));
        events
    }

    #[test]
    fn a_full_ring_gives_back_its_newest_traffic_and_every_notable_event() {
        let mut history = History::default();
        let size = |turn: usize| if turn.is_multiple_of(70) { 8 * PAGE_BYTES } else { turn % 900 };
        let all = fill(&mut history, (0..30_000).map(size));
        let kept: Vec<Event> = history.since(|_, _| true).collect();
        assert!(kept.iter().all(|kept| *kept == all[kept.seq as usize - 1]));
        assert_eq!((kept[0].seq, kept[1].seq), (1, 1001));
        assert!(history.since(|seq, _| seq > 25_000).map(|event| event.seq).eq(25_001..=30_000));
    }

    #[test]
    fn small_requests_are_kept_up_to_a_count() {
        let mut history = History::default();
        fill(&mut history, std::iter::repeat_n(1, MAX_TRAFFIC_EVENTS + 50 * PAGE_EVENTS));
        let kept = history.since(|_, _| true).filter(|event| !event.kind.is_notable()).count();
        assert!((MAX_TRAFFIC_EVENTS..MAX_TRAFFIC_EVENTS + 2 * PAGE_EVENTS).contains(&kept));
    }
}
