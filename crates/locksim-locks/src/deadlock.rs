//! Cycles of owners that wait for each other.

use std::collections::{BTreeMap, VecDeque};

use locksim_cluster::Cluster;
use locksim_node::Key;

use crate::hold::Hold;
use crate::ledger::{Ledger, Scene};
use crate::lock::Lock;
use crate::operation::Mode;
use crate::table::Table;

/// An owner that waits for a lock which the next in the cycle holds.
#[derive(Clone, Copy)]
pub(crate) struct Wait<'a> {
    pub owner: &'a Key,
    pub lock: &'a Lock,
    pub blocker: &'a Hold,
    pub seq: u64,
    /// Neither the waiter nor the lease will end it.
    pub is_endless: bool,
}

impl Hold {
    /// Whether something keeps extending its lease. A watchdog renews by half of it at the latest.
    pub fn is_renewed(&self, ledger: &Ledger, cluster: &Cluster) -> bool {
        let is_recent = |(at, end): (i64, i64)| cluster.now() - at <= (end - at) / 3 * 2;
        let since = match self.has_watchdog {
            true => self.renewed_at.or(Some(self.grant.moment.at)),
            false => self.renewed_at.filter(|_| ledger.lines.contains_key(&self.client)),
        };
        since.zip(self.lease_end).is_some_and(is_recent)
    }
}

impl Table {
    fn waits_of<'a>(&'a self, owner: &[u8], ledger: &Ledger, cluster: &Cluster) -> Vec<Wait<'a>> {
        let awaited = || {
            let lock = self.locks.get(ledger.owners.get(owner)?.awaits.as_ref()?)?;
            let (owner, waiter) = lock.crowd.as_ref()?.waiters.get_key_value(owner)?;
            Some((lock, owner, waiter, lock.wait_of(owner, ledger, cluster)?))
        };
        let Some((lock, owner, waiter, is_unbounded)) = awaited() else { return Vec::new() };
        // A reader that asks to write waits for itself; anyone else would re-enter.
        let blocks = |hold: &&Hold| {
            hold.mode.conflicts_with(&waiter.mode)
                && (hold.grant.owner != *owner || (hold.mode == Mode::Read && waiter.attempts > 0))
        };
        let wait = |blocker: &'a Hold| {
            let stays = blocker.lease_end.is_none() || blocker.is_renewed(ledger, cluster);
            Wait { owner, lock, blocker, seq: waiter.last_seq, is_endless: is_unbounded && stays }
        };
        lock.holders().filter(blocks).map(wait).collect()
    }

    /// The shortest cycle through `start` whose waits all pass `counts`, in order.
    fn cycle<'a>(
        &'a self,
        start: &[u8],
        counts: fn(&Wait) -> bool,
        scene: &Scene,
    ) -> Option<Vec<Wait<'a>>> {
        let mut reached_by: BTreeMap<&[u8], Wait> = BTreeMap::new();
        let mut frontier = VecDeque::from(self.waits_of(start, scene.ledger, scene.cluster));
        while let Some(wait) = frontier.pop_front() {
            let next = wait.blocker.owner();
            if !counts(&wait) || reached_by.contains_key(next) {
                continue;
            }
            if next == start {
                let earlier = |wait: &Wait| reached_by.get(&**wait.owner).copied();
                let mut cycle: Vec<Wait> = std::iter::successors(Some(wait), earlier).collect();
                cycle.reverse();
                return Some(cycle);
            }
            reached_by.insert(next, wait);
            frontier.extend(self.waits_of(next, scene.ledger, scene.cluster));
        }
        None
    }

    /// Looks for a cycle through an owner whose wait, or whose hold, has just changed.
    pub fn check_for_deadlock(&self, owner: &[u8], scene: &mut Scene) {
        let may_block =
            |record: &crate::ledger::Owner| record.holding > 0 && record.awaits.is_some();
        if !scene.ledger.owners.get(owner).is_some_and(may_block) {
            return;
        }
        let Some(any) = self.cycle(owner, |_| true, scene) else { return };
        let mut cycle = self.cycle(owner, |wait| wait.is_endless, scene).unwrap_or(any);
        // It reads best from the owner that has waited longest.
        let first = (0..cycle.len()).min_by_key(|&index| cycle[index].seq).unwrap_or(0);
        cycle.rotate_left(first);
        scene.report_deadlock(&cycle);
    }
}
