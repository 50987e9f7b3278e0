//! Findings about one lock.

use itertools::Itertools;
use locksim_cluster::Text;

use super::remedy;
use crate::hold::Hold;
use crate::ledger::Scene;
use crate::lock::Lock;
use crate::operation::Operation;
use crate::{Cause, Finding, FindingKind, Severity};

impl Lock {
    fn finding(
        &self,
        kind: FindingKind,
        owners: &[&[u8]],
        message: String,
        scene: &Scene,
    ) -> Finding {
        let finding =
            Finding::new(kind, scene.now(), message).about([self.name()], owners.iter().copied());
        Finding { events: vec![scene.moment.seq], ..finding }
    }

    /// Reports a hold's overlap with its rival, if it has one, now that it is known to last.
    pub fn report_overlap(&mut self, index: usize, scene: &mut Scene) {
        let Some(rival) = self.holds[index].rival.as_mut().filter(|rival| !rival.is_reported)
        else {
            return;
        };
        rival.is_reported = true;
        let (rival, hold, tell) = (rival.grant.clone(), &self.holds[index], scene.teller());
        let from = rival.moment.at.max(hold.grant.moment.at);
        let mut parts = vec![
            (hold.grant.moment.seq, tell.acquired(&hold.grant)),
            (rival.moment.seq, tell.acquired(&rival)),
        ];
        parts.extend(hold.loss.as_ref().map(|loss| (loss.moment.seq, tell.lost(loss))));
        parts.sort_by_key(|&(seq, _)| seq);
        let cause = hold.loss.as_ref().map(|loss| loss.cause);
        let message = format!(
            "{} had two holders from {}. {}. {}",
            Text(self.name()),
            tell.time(from),
            parts.iter().map(|(_, part)| part).format("; "),
            remedy(hold.loss.as_deref())
        );
        let owners = [&hold.grant, &rival].into_iter().sorted_by_key(|grant| grant.moment.seq);
        let owners: Vec<&[u8]> = owners.map(|grant| &*grant.owner).collect();
        let events =
            parts.iter().map(|&(seq, _)| seq).chain([scene.moment.seq]).sorted().dedup().collect();
        let finding = self.finding(FindingKind::TwoHolders, &owners, message, scene);
        scene.ledger.findings.push(Finding { cause, at_ms: from, events, ..finding });
    }

    pub fn report_loss(&mut self, index: usize, verb: &str, scene: &mut Scene) {
        let Some(loss) = self.holds[index].loss.as_mut().filter(|loss| !loss.is_reported) else {
            return;
        };
        loss.is_reported = true;
        let (hold, tell) = (&self.holds[index], scene.teller());
        let Some(loss) = &hold.loss else { return };
        let (who, lock, at) =
            (tell.who_now(hold.owner()), Text(self.name()), tell.time(scene.now()));
        let (acquired, lost, remedy) =
            (tell.acquired(&hold.grant), tell.lost(loss), remedy(Some(loss)));
        let message = format!(
            "{who} tried to {verb} {lock} at {at}, but had lost it. {acquired}; {lost}. {remedy}"
        );
        let severity =
            if loss.cause == Cause::Forced { Severity::Warning } else { Severity::Error };
        let events = [hold.grant.moment.seq, loss.moment.seq, scene.moment.seq]
            .into_iter()
            .dedup()
            .collect();
        let finding = self.finding(FindingKind::LostLock, &[hold.owner()], message, scene);
        scene.ledger.findings.push(Finding {
            severity,
            cause: Some(loss.cause),
            events,
            ..finding
        });
    }

    pub fn report_double_acquire(&self, hold: &Hold, scene: &mut Scene) {
        let tell = scene.teller();
        let message = format!(
            "{} acquired {} twice with one call: the first reply never reached it, and the request \
             that it sent again at {} counted as re-entry. One unlock will leave the lock held until \
             its lease ends. Do not resend an acquire whose fate is unknown.",
            tell.who_now(hold.owner()),
            Text(self.name()),
            tell.time(scene.now())
        );
        let finding = self.finding(FindingKind::DoubleAcquire, &[hold.owner()], message, scene);
        scene
            .ledger
            .findings
            .push(Finding { events: vec![hold.last_grant, scene.moment.seq], ..finding });
    }

    pub fn report_foreign_release(&self, thief: usize, victim: usize, scene: &mut Scene) {
        let (thief, victim, tell) = (&self.holds[thief], &self.holds[victim], scene.teller());
        let message = format!(
            "{} released {} at {}, when it was no longer its own: {}. {}",
            tell.who_now(thief.owner()),
            Text(self.name()),
            tell.time(scene.now()),
            tell.acquired(&victim.grant),
            remedy(victim.loss.as_deref())
        );
        let finding = self.finding(
            FindingKind::ForeignRelease,
            &[thief.owner(), victim.owner()],
            message,
            scene,
        );
        let events = vec![thief.grant.moment.seq, victim.grant.moment.seq, scene.moment.seq];
        scene.ledger.findings.push(Finding { events, ..finding });
    }

    pub fn report_not_held(&self, op: &Operation, scene: &mut Scene) {
        let tell = scene.teller();
        let (who, lock, at) = (tell.who_now(op.owner), Text(self.name()), tell.time(scene.now()));
        let message = format!(
            "{who} tried to release {lock} at {at} without holding it. Unlock only after an acquire that succeeded."
        );
        let finding = self.finding(FindingKind::UnlockNotHeld, &[op.owner], message, scene);
        scene.ledger.findings.push_once(finding);
    }

    pub fn report_clash(&self, op: &Operation, scene: &mut Scene) {
        let (tell, holder) = (scene.teller(), self.holders().next());
        let layout = |is_hash| if is_hash { "a hash lock, as Redisson's" } else { "a SET NX lock" };
        let held = holder.map_or("it holds another type (WRONGTYPE)".to_owned(), |hold| {
            format!(
                "{} holds it as {} (WRONGTYPE)",
                tell.who(hold.owner()),
                layout(self.kind.is_hash())
            )
        });
        let message = format!(
            "{} used {} at {} as {}, but {held}. Use one implementation for each name.",
            tell.who_now(op.owner),
            Text(self.name()),
            tell.time(scene.now()),
            layout(op.kind.is_hash())
        );
        let owners: Vec<&[u8]> = holder.map(Hold::owner).into_iter().chain([op.owner]).collect();
        let events = holder
            .map(|hold| hold.grant.moment.seq)
            .into_iter()
            .chain([scene.moment.seq])
            .collect();
        let finding = self.finding(FindingKind::TypeClash, &owners, message, scene);
        scene.ledger.findings.push_once(Finding { events, ..finding });
    }
}
