//! Whether a grant reached its owner: a fault may swallow the reply, and a `WAIT` that follows
//! decides whether the client accepts it.

use itertools::Itertools;
use locksim_node::{Brief, Call, Key};
use smallvec::SmallVec;

use crate::hold::Receipt;
use crate::ledger::Scene;
use crate::lock::Lock;
use crate::table::{LockId, Table};

/// Past this many, a deaf connection's grants stay unheard even if it is mended.
const MAX_UNHEARD: usize = 1024;

pub(crate) struct Attempt {
    lock: LockId,
    owner: Key,
    /// The event, if it was a grant.
    grant: Option<u64>,
}

/// One connection.
#[derive(Default)]
pub(crate) struct Line {
    /// What its latest request tried to acquire.
    pub attempts: SmallVec<[Attempt; 1]>,
    is_muted: bool,
    unheard: Vec<Attempt>,
}

impl Scene<'_> {
    pub fn line(&mut self) -> &mut Line {
        self.ledger.lines.entry(self.client).or_default()
    }

    pub fn is_muted(&mut self) -> bool {
        self.line().is_muted
    }

    /// Tells whether the answer reaches the client.
    pub fn note_attempt(&mut self, lock: &LockId, owner: &Key, is_granted: bool) -> bool {
        let grant = is_granted.then_some(self.moment.seq);
        let (attempt, line) =
            (Attempt { lock: lock.clone(), owner: owner.clone(), grant }, self.line());
        if !line.is_muted {
            line.attempts.push(attempt);
        } else if is_granted && line.unheard.len() < MAX_UNHEARD {
            line.unheard.push(attempt);
        }
        !line.is_muted
    }
}

impl Table {
    /// Calls `visit` with each hold whose latest grant is one of these attempts.
    fn each_grant(&mut self, attempts: &[Attempt], mut visit: impl FnMut(&mut Lock, usize)) {
        for Attempt { lock, owner, grant } in
            attempts.iter().dedup_by(|a, b| a.lock == b.lock && a.grant == b.grant)
        {
            let Some(lock) = self.locks.get_mut(lock) else { continue };
            for index in 0..lock.holds.len() {
                let hold = &lock.holds[index];
                if Some(hold.last_grant) == *grant && hold.grant.owner == *owner {
                    visit(lock, index);
                }
            }
        }
    }

    /// The client is blocked in `WAIT`, so it has not accepted its grants yet.
    pub fn begin_wait(&mut self, scene: &mut Scene) {
        let attempts = std::mem::take(&mut scene.line().attempts);
        self.each_grant(&attempts, |lock, index| {
            if lock.holds[index].receipt == Receipt::Heard {
                lock.unhear(index, Receipt::Pending, scene);
            }
        });
        scene.line().attempts = attempts;
    }

    pub fn end_wait(&mut self, wait: &Call, is_failed: bool, scene: &mut Scene) {
        let line = scene.line();
        let (attempts, is_muted) = (std::mem::take(&mut line.attempts), line.is_muted);
        let is_refused = matches!(wait.reply(), Brief::Error(_));
        let is_doubted = is_failed && wait.reply() == Brief::Int(0);
        self.each_grant(&attempts, |lock, index| {
            match lock.holds[index].receipt {
                Receipt::Pending if is_muted || is_refused => {
                    lock.holds[index].receipt = Receipt::Lost
                }
                Receipt::Pending => lock.hear(index, scene),
                _ => {}
            }
            if is_doubted && lock.holds[index].receipt == Receipt::Heard {
                lock.holds[index].receipt =
                    Receipt::Doubted { at: scene.now(), seq: scene.moment.seq };
            }
        });
        // Redisson undoes a failed attempt too, with a release that finds nothing.
        for attempt in attempts.iter().filter(|attempt| is_doubted && attempt.grant.is_none()) {
            let crowd = self.locks.get_mut(&attempt.lock).and_then(|lock| lock.crowd.as_mut());
            if let Some(waiter) = crowd.and_then(|crowd| crowd.waiters.get_mut(&attempt.owner)) {
                waiter.will_compensate = true;
            }
        }
        if is_muted && !is_refused {
            scene.line().unheard.extend(attempts);
        }
    }

    pub fn set_muted(&mut self, is_muted: bool, scene: &mut Scene) {
        scene.line().is_muted = is_muted;
        let unheard = if is_muted { Vec::new() } else { std::mem::take(&mut scene.line().unheard) };
        self.each_grant(&unheard, |lock, index| {
            if lock.holds[index].receipt == Receipt::Lost {
                lock.hear(index, scene);
            }
        });
    }

    pub fn hang_up(&mut self, scene: &mut Scene) {
        let Some(line) = scene.ledger.lines.swap_remove(&scene.client) else { return };
        self.each_grant(&line.attempts, |lock, index| {
            if lock.holds[index].receipt == Receipt::Pending {
                lock.holds[index].receipt = Receipt::Lost;
            }
        });
    }
}
