//! Holds that begin, deepen or are renewed, and the overlaps that this reveals.

use locksim_node::{Key, Millis};

use crate::hold::{Detail, Grant, Hold, Receipt, Rival};
use crate::ledger::{Scene, needs_quorum};
use crate::lock::Lock;
use crate::operation::{Mode, Operation};
use crate::{Cause, FindingKind, Step};

impl Lock {
    pub fn grant(
        &mut self,
        op: &Operation,
        count: i64,
        lease_end: Option<Millis>,
        scene: &mut Scene,
    ) {
        let has_rival =
            |hold: &Hold| hold.owner() != op.owner && hold.mode.conflicts_with(&op.mode);
        if !scene.is_stale() && !needs_quorum(scene.cluster) {
            let cause = self.cause_of_absence(scene);
            (self.home, self.shard) = (scene.moment.node, op.shard);
            if self.holders().any(has_rival) {
                self.reread(cause, &Detail::None, scene);
            }
        }
        let index = match self.position(op.owner, &op.mode).filter(|_| count > 1) {
            Some(index) => self.reenter(index, scene),
            None => self.begin_hold(op, scene),
        };
        let is_heard = scene.note_attempt(&self.id, &self.holds[index].grant.owner, true);
        let hold = &mut self.holds[index];
        hold.lease_end = if hold.mode == Mode::Exclusive || count == 1 {
            lease_end
        } else {
            lease_end.max(hold.lease_end)
        };
        (hold.count, hold.last_grant, hold.client) = (count, scene.moment.seq, scene.client);
        hold.receipt = Receipt::Lost;
        if let Some(told) = scene.ledger.owners.get_mut(op.owner).and_then(|o| o.told.as_mut()) {
            hold.has_watchdog |= told.renews.take_if(|lock| *lock == self.id.name).is_some();
            told.wait = None;
        }
        if is_heard {
            self.hear(index, scene);
        }
    }

    fn reenter(&mut self, index: usize, scene: &mut Scene) -> usize {
        let hold = &self.holds[index];
        if hold.receipt == Receipt::Lost {
            self.report_double_acquire(hold, scene);
        }
        self.mark(Step::Reenter, &hold.grant.owner, scene);
        index
    }

    fn begin_hold(&mut self, op: &Operation, scene: &mut Scene) -> usize {
        self.supersede(op, scene);
        let record = scene.ledger.owners.get_key_value(op.owner);
        let owner: Key = record.map_or_else(|| op.owner.into(), |(owner, _)| owner.clone());
        let source = record.and_then(|(_, record)| record.told.as_ref()?.source.clone());
        // A token stands for one acquisition or a whole process, not for a thread.
        if self.kind.is_hash() && record.is_some_and(|(_, record)| record.holding > 0) {
            self.note_order(op, scene);
        }
        scene.ledger.add_holding(&owner, &self.id, op.mode == Mode::Read);
        self.tally.acquisitions += 1;
        let has_waited = self.end_wait(op.owner, scene);
        self.mark(Step::Acquire, &owner, scene);
        scene.ledger.trail.amend(|mark| mark.continues_wait = has_waited);
        let grant = Grant { owner, moment: scene.moment, source };
        self.holds.push(Hold::new(grant, op.mode.clone(), scene.client));
        if scene.is_stale() {
            self.lose(self.holds.len() - 1, Cause::Failover, Detail::StaleMaster, scene);
        }
        self.holds.len() - 1
    }

    /// An owner that starts afresh keeps one earlier hold, for the unlock of an outer level.
    fn supersede(&mut self, op: &Operation, scene: &mut Scene) {
        self.forget_old_holds(scene);
        let Some(index) = self.position(op.owner, &op.mode) else { return };
        if self.holds[index].is_on_server() {
            self.lose(index, Cause::Deleted, Detail::None, scene);
        }
        self.holds.retain(|hold| {
            let is_own = hold.owner() == op.owner && hold.mode == op.mode;
            let was_current = !hold.is_superseded();
            hold.loss.iter_mut().for_each(|loss| loss.is_superseded |= is_own);
            !is_own || (was_current && hold.known > 0)
        });
    }

    /// The reply to a hold's latest grant has reached its owner.
    pub fn hear(&mut self, index: usize, scene: &mut Scene) {
        let hold = &mut self.holds[index];
        (hold.known, hold.receipt) = (hold.known + 1, Receipt::Heard);
        if hold.known == 1 && self.holds.len() > 1 {
            (0..self.holds.len()).for_each(|other| self.compare(other, index, scene));
        }
    }

    /// A grant turns out not to have counted, so far.
    pub fn unhear(&mut self, index: usize, receipt: Receipt, scene: &mut Scene) {
        let hold = &mut self.holds[index];
        (hold.known, hold.receipt) = ((hold.known - 1).max(0), receipt);
        if hold.known > 0 {
            return;
        }
        let seq = hold.grant.moment.seq;
        hold.rival = None;
        for other in &mut self.holds {
            other.rival.take_if(|rival| rival.grant.moment.seq == seq);
        }
        let findings = &mut scene.ledger.findings;
        findings
            .withdraw(|found| found.kind == FindingKind::TwoHolders && found.events.contains(&seq));
    }

    /// The one of two conflicting holds that the server has lost remembers the other.
    fn compare(&mut self, old: usize, new: usize, scene: &mut Scene) {
        let (now, holds) = (scene.now(), &self.holds);
        let (lost, kept) = if holds[old].is_on_server() { (new, old) } else { (old, new) };
        if holds[old].known > 0
            && holds[lost].rival.is_none()
            && holds[lost].conflicts_with(&holds[kept])
            && holds[kept].is_believed(now)
        {
            let rival = Rival { grant: holds[kept].grant.clone(), is_reported: false };
            self.holds[lost].rival = Some(Box::new(rival));
            if self.holds[lost].is_believed(now) {
                self.report_overlap(lost, scene);
            }
        }
    }

    pub fn renew(&mut self, op: &Operation, lease_end: Option<Millis>, scene: &mut Scene) {
        let Some(index) = self.position(op.owner, &op.mode) else { return };
        let hold = &mut self.holds[index];
        // An owner that shortens its lease is leaving.
        let is_shorter = lease_end.zip(hold.lease_end).is_some_and(|(new, old)| new < old);
        hold.renewed_at = Some(scene.now()).filter(|_| !is_shorter || hold.has_watchdog);
        (hold.lease_end, hold.client) = (lease_end, scene.client);
        hold.lost_renewal = scene.is_stale();
        self.tally.renewals += 1;
        self.mark(Step::Renew, &self.holds[index].grant.owner, scene);
        self.report_overlap(index, scene);
    }

    pub fn miss_renewal(&mut self, op: &Operation, scene: &mut Scene) {
        let Some(index) = self.lost_hold(op, scene) else { return };
        self.mark(Step::MissRenewal, &self.holds[index].grant.owner, scene);
        self.report_loss(index, "renew", scene);
        // A watchdog goes on after a forced unlock; that does not show that anyone is at work.
        if self.holds[index].loss.as_ref().is_some_and(|loss| loss.cause != Cause::Forced) {
            self.report_overlap(index, scene);
        }
    }

    /// The hold that an owner failed to find, if it had reason to expect one.
    pub fn lost_hold(&mut self, op: &Operation, scene: &mut Scene) -> Option<usize> {
        let index = self.position(op.owner, &op.mode).filter(|&i| self.holds[i].known > 0)?;
        if self.holds[index].is_on_server() {
            self.lose(index, self.cause_of_absence(scene), Detail::None, scene);
        }
        Some(index)
    }

    /// Why a script did not find a hold that no event has removed: another master has the key, or
    /// it lapsed by a deadline that only the script knows.
    fn cause_of_absence(&self, scene: &Scene) -> Cause {
        if scene.moment.node == self.home { Cause::LeaseExpired } else { Cause::Failover }
    }
}
