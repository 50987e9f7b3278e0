//! Owners' waits, holds and beliefs, from their operations on locks.

use std::collections::BTreeMap;
use std::ops::Range;

use locksim_locks::{Cause, LockStatus, Mark, Step};

use crate::bar::{Bar, BarKind, Point};
use crate::names::Names;

/// An owner's lane and a lock's name.
type Pair = (usize, usize);

pub(crate) struct Tenures {
    window: Range<Point>,
    bars: Vec<Bar>,
    /// The bars of each pair that a later operation may lengthen.
    open: BTreeMap<Pair, Open>,
}

#[derive(Clone, Copy, Default)]
struct Open {
    wait: Option<usize>,
    /// A hold, or the belief that followed it.
    hold: Option<usize>,
    has_acted: bool,
}

impl Tenures {
    pub fn new(window: Range<Point>) -> Self {
        Self { window, bars: Vec::new(), open: BTreeMap::new() }
    }

    fn begin(&mut self, (lane, lock): Pair, kind: BarKind, from: Point, to: Point) -> usize {
        self.bars.push(Bar { lane, kind, subject: Some(lock), from, to });
        self.bars.len() - 1
    }

    pub fn follow(&mut self, mark: &Mark, names: &mut Names) {
        let pair = (names.owner_lane(&mark.owner), names.lock(&mark.lock));
        let (mut open, now) =
            (self.open.get(&pair).copied().unwrap_or_default(), Point(mark.at, mark.seq));
        if matches!(mark.step, Step::Acquire | Step::Refuse) {
            open.wait = open.wait.filter(|_| mark.continues_wait);
            open.wait.into_iter().for_each(|wait| self.bars[wait].to = now);
        }
        match mark.step {
            Step::Refuse if open.wait.is_some() => {}
            Step::Refuse => open.wait = Some(self.begin(pair, BarKind::Wait, now, now)),
            Step::Acquire => {
                // Asking anew ends a belief, and a reader may take the write lock as well.
                if let Some(earlier) = open.hold.map(|hold| &mut self.bars[hold]) {
                    earlier.to =
                        if earlier.kind == BarKind::Hold { now } else { earlier.to.min(now) };
                }
                (open.wait, open.hold) = (None, Some(self.begin(pair, BarKind::Hold, now, now)));
            }
            _ => open.hold = self.go_on(pair, open, mark),
        }
        self.open.insert(pair, Open { has_acted: true, ..open });
    }

    /// Lengthens a hold or a belief up to an operation. Returns the bar that stays open.
    fn go_on(&mut self, pair: Pair, open: Open, mark: &Mark) -> Option<usize> {
        let now = Point(mark.at, mark.seq);
        let index = match open.hold {
            Some(index) => index,
            None if matches!(mark.step, Step::MissRelease | Step::MissRenewal) => return None,
            // The grant is older than the window, or a failover has undone its release.
            None => {
                let from = if open.has_acted { now } else { self.window.start };
                self.begin(pair, BarKind::Hold, from, now)
            }
        };
        let bar = &mut self.bars[index];
        let is_over = matches!(mark.step, Step::Release | Step::MissRelease | Step::MissRenewal);
        bar.to = if is_over { now } else { bar.to.max(now) };
        match mark.step {
            Step::Release => None,
            Step::Lose(cause) if bar.kind == BarKind::Hold => {
                let promised = mark.lease_end.map_or(self.window.end, Point::before);
                let to = if cause == Cause::Forced { now } else { promised.min(self.window.end) };
                Some(self.begin(pair, BarKind::Belief, now, to.max(now)))
            }
            _ => Some(index),
        }
    }

    /// What is still held or waited for lasts to the end.
    pub fn finish(mut self, locks: &[LockStatus], names: &mut Names) -> Vec<Bar> {
        for lock in locks {
            let holders = lock.holders.iter().map(|holder| (&holder.owner, BarKind::Hold));
            for (owner, kind) in holders.chain(lock.waiters.iter().map(|w| (w, BarKind::Wait))) {
                let pair = (names.owner_lane(owner.as_bytes()), names.lock(lock.name.as_bytes()));
                self.prolong(pair, kind);
            }
        }
        self.bars.retain(|bar| bar.from < bar.to || bar.kind == BarKind::Hold);
        self.bars
    }

    fn prolong(&mut self, pair: Pair, kind: BarKind) {
        let open = self.open.get(&pair).copied().unwrap_or_default();
        match if kind == BarKind::Hold { open.hold } else { open.wait } {
            Some(index) => self.bars[index].to = self.window.end,
            None if open.has_acted => {}
            None => _ = self.begin(pair, kind, self.window.start, self.window.end),
        }
    }
}
