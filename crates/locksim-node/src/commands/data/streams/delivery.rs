//! Handing a group's entries to one of its consumers.

use std::ops::Bound::{Excluded, Unbounded};

use super::Workplace;
use super::ids::{show, show_entry, show_entry_with};
use super::read::Options;
use crate::Millis;
use crate::commands::data::prelude::*;
use crate::value::stream::Id;

pub(super) struct Delivery<'a> {
    pub place: Workplace<'a>,
    pub consumer: &'a [u8],
    pub now: Millis,
}

impl Delivery<'_> {
    fn deliver_again(&mut self, id: Id) {
        let deliveries = self.place.group.pending()[&id].deliveries.saturating_add(1);
        self.place.group.assign(id, Some(self.consumer), self.now, deliveries);
    }

    /// The consumer's own pending entries.
    pub fn history(&mut self, after: Id, count: usize) -> Vec<Reply> {
        let own = self.place.group.consumers()[self.consumer].pending();
        let ids: Vec<Id> = own.range((Excluded(after), Unbounded)).take(count).copied().collect();
        let entries = self.place.entries;
        let replies = ids.into_iter().map(|id| match entries.get(id) {
            Some(entry) => {
                self.deliver_again(id);
                show_entry(entry)
            }
            None => Reply::Array(vec![show(id), Reply::NullArray]),
        });
        replies.collect()
    }

    /// Anyone's pending entries that have been idle for long enough.
    pub fn take_over(&mut self, min_idle: Millis, count: usize) -> Vec<Reply> {
        let (entries, now) = (self.place.entries, self.now);
        let idle = self.place.group.oldest().take_while(|(_, p)| p.claimable_at(min_idle) <= now);
        let found = idle.filter_map(|(id, pending)| {
            let figures = [pending.idle(now), pending.deliveries];
            Some((id, show_entry_with(entries.get(id)?, Some(figures))))
        });
        let (ids, replies): (Vec<Id>, _) = found.take(count).unzip();
        for id in ids {
            self.deliver_again(id);
            self.place.group.mark_active(self.consumer, now);
        }
        replies
    }

    /// Entries that the group has not seen.
    pub fn news(&mut self, options: &Options, count: usize) -> Vec<Reply> {
        let Workplace { entries, progress, group } = &mut self.place;
        let replies = entries.after(group.last_delivered).take(count).map(|entry| {
            progress.advance(group, entry.0);
            if !options.no_ack {
                group.assign(entry.0, Some(self.consumer), self.now, 1);
                group.mark_active(self.consumer, self.now);
            }
            show_entry_with(entry, options.claim.and(Some([0, 0])))
        });
        replies.collect()
    }
}
