//! `ACL LOG`: recent denials, with repeats folded together.

use std::collections::VecDeque;

use locksim_resp::Reply;

use crate::{Key, Millis};

/// A repeat is looked for among this many entries, and within this time.
const FOLDED_ENTRIES: usize = 10;
const FOLDED_SPAN: Millis = 60_000;

/// Where a denied command stood.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    TopLevel,
    Transaction,
    Script,
}

#[derive(PartialEq)]
pub(super) struct Offence {
    pub reason: &'static str,
    pub place: Place,
    pub object: Vec<u8>,
    pub user: Key,
}

struct Entry {
    offence: Offence,
    id: u64,
    count: u64,
    first_at: Millis,
    last_at: Millis,
    client: String,
}

/// Newest first.
#[derive(Default)]
pub(crate) struct Denials {
    entries: VecDeque<Entry>,
    next_id: u64,
}

impl Denials {
    pub(super) fn add(&mut self, offence: Offence, client: String, now: Millis, limit: usize) {
        let is_repeat = |old: &Entry| old.offence == offence && now - old.last_at <= FOLDED_SPAN;
        let earlier = self.entries.iter().take(FOLDED_ENTRIES).position(is_repeat);
        let entry = match earlier.and_then(|at| self.entries.remove(at)) {
            Some(old) => Entry { count: old.count + 1, last_at: now, client, ..old },
            None => {
                let id = self.next_id;
                self.next_id += u64::from(limit > 0);
                Entry { offence, id, count: 1, first_at: now, last_at: now, client }
            }
        };
        self.entries.push_front(entry);
        self.entries.truncate(limit);
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }

    pub fn newest(&self, count: usize, now: Millis) -> Reply {
        Reply::Array(self.entries.iter().take(count).map(|entry| entry.describe(now)).collect())
    }
}

impl Entry {
    fn describe(&self, now: Millis) -> Reply {
        let place = match self.offence.place {
            Place::TopLevel => "toplevel",
            Place::Transaction => "multi",
            Place::Script => "lua",
        };
        Reply::record([
            ("count", Reply::count(self.count)),
            ("reason", Reply::bulk(self.offence.reason)),
            ("context", Reply::bulk(place)),
            ("object", Reply::bulk(&self.offence.object)),
            ("username", Reply::bulk(&self.offence.user)),
            ("age-seconds", Reply::Double((now - self.last_at) as f64 / 1000.0)),
            ("client-info", Reply::bulk(&self.client)),
            ("entry-id", Reply::count(self.id)),
            ("timestamp-created", Reply::Int(self.first_at)),
            ("timestamp-last-updated", Reply::Int(self.last_at)),
        ])
    }
}
