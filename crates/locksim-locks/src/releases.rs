//! Holds that their owners end, or try to.

use std::hash::BuildHasher;

use locksim_node::Millis;

use crate::hold::{Detail, Hold, Loss, Receipt};
use crate::ledger::Scene;
use crate::lock::Lock;
use crate::operation::{Mode, Operation};
use crate::{Cause, Step};

/// A release this soon after `WAIT` gave 0 is the client undoing its grant.
const UNDO_WINDOW: Millis = 1000;
const MAX_RELEASERS: usize = 32;

pub(crate) fn fingerprint(owner: &[u8]) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(owner)
}

/// A failover since the `WAIT` shows that the client has had time to act on its grant.
fn is_undo(hold: &Hold, scene: &Scene) -> bool {
    let Receipt::Doubted { at, seq } = hold.receipt else { return false };
    scene.now() - at <= UNDO_WINDOW && scene.ledger.last_promotion < seq
}

impl Lock {
    pub fn release(
        &mut self,
        op: &Operation,
        count: i64,
        lease_end: Option<Millis>,
        scene: &mut Scene,
    ) {
        let Some(index) = self.position(op.owner, &op.mode) else { return };
        if is_undo(&self.holds[index], scene) {
            self.unhear(index, Receipt::Heard, scene);
            self.tally.acquisitions -= u64::from(count == 0).min(self.tally.acquisitions);
        } else {
            self.report_overlap(index, scene);
            let hold = &mut self.holds[index];
            (hold.known, hold.receipt) = ((hold.known - 1).max(0), Receipt::Heard);
        }
        let hold = &mut self.holds[index];
        // A release on a replaced master leaves the key on the true one.
        let is_void = scene.is_stale() && hold.is_on_server();
        if count > 0 || is_void {
            hold.count = if is_void { hold.count } else { count };
            if hold.known == 0 {
                (hold.has_watchdog, hold.renewed_at) = (false, None);
            }
            if hold.mode == Mode::Exclusive && count > 0 {
                hold.lease_end = lease_end;
            }
            return self.mark(Step::Leave, &self.holds[index].grant.owner, scene);
        }
        self.mark(Step::Release, &self.holds[index].grant.owner, scene);
        self.end_hold(index, scene);
        // The last live reader deletes the key, with whatever lapsed readers are left in it.
        if op.mode == Mode::Read && self.is_held() && !scene.is_stale() {
            self.reread(Cause::LeaseExpired, &Detail::None, scene);
        }
    }

    pub fn end_hold(&mut self, index: usize, scene: &mut Scene) {
        let hold = self.holds.remove(index);
        if hold.is_on_server() {
            self.tally.holds.add(scene.now() - hold.grant.moment.at);
            scene.ledger.drop_holding(hold.owner(), &self.id);
        }
        let releaser = fingerprint(hold.owner());
        if !self.releasers.contains(&releaser) {
            if self.releasers.len() == MAX_RELEASERS {
                self.releasers.remove(0);
            }
            self.releasers.push(releaser);
        }
    }

    pub fn miss_release(&mut self, op: &Operation, fresh: bool, scene: &mut Scene) {
        let waiter = self.crowd.as_mut().and_then(|crowd| crowd.waiters.get_mut(op.owner));
        if waiter.is_some_and(|waiter| std::mem::take(&mut waiter.will_compensate)) {
            return;
        }
        let is_own = |index: &usize| {
            let hold = &self.holds[*index];
            hold.owner() == op.owner && hold.mode == op.mode
        };
        let outer = (0..self.holds.len()).find(is_own).filter(|&i| self.holds[i].is_superseded());
        let unheard = self.position(op.owner, &op.mode);
        match (self.lost_hold(op, scene).or(outer.filter(|_| fresh && unheard.is_none())), unheard)
        {
            (Some(index), _) => self.release_lost(index, scene),
            (None, Some(index)) if !self.holds[index].is_on_server() => self.end_hold(index, scene),
            (None, Some(_)) => {}
            (None, None) if self.releasers.contains(&fingerprint(op.owner)) => {}
            (None, None) if self.has_forgotten_holds => {
                scene.ledger.findings.reach_limit("it keeps 64 lost holds for each lock");
            }
            (None, None) if scene.ledger.has_forgotten_locks && self.tally.acquisitions == 0 => {}
            (None, None) => {
                self.mark(Step::MissRelease, &op.owner.into(), scene);
                self.report_not_held(op, scene);
            }
        }
    }

    /// The release shows that the owner believed in a lost hold until now.
    pub fn release_lost(&mut self, index: usize, scene: &mut Scene) {
        self.mark(Step::MissRelease, &self.holds[index].grant.owner, scene);
        // The undoing of a replaced master's grant is redirected to a master that never had it.
        let is_stale = |loss: &Loss| matches!(loss.detail, Detail::StaleMaster);
        if is_undo(&self.holds[index], scene)
            && self.holds[index].loss.as_deref().is_some_and(is_stale)
        {
            self.unhear(index, Receipt::Heard, scene);
        } else {
            self.report_overlap(index, scene);
            self.report_loss(index, "release", scene);
            self.holds[index].known -= 1;
        }
        if self.holds[index].known <= 0 {
            self.end_hold(index, scene);
        }
    }
}
