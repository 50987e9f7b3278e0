//! Findings as short stories: who, which lock, when, why, and the usual remedy.

use itertools::Itertools;
use locksim_cluster::{Cluster, Span, Text};
use locksim_node::{Millis, NodeId};

use crate::deadlock::Wait;
use crate::hold::{Detail, Grant, Hold, Loss};
use crate::ledger::{Ledger, Scene, needs_quorum};
use crate::lock::Lock;
use crate::operation::Operation;
use crate::order::Edge;
use crate::{Cause, Finding, FindingKind, Severity};

/// Puts names and times into words.
#[derive(Clone, Copy)]
pub(crate) struct Teller<'a>(pub &'a Ledger, pub &'a Cluster);

impl Teller<'_> {
    pub fn time(self, at: Millis) -> Span {
        Span(at - self.0.origin)
    }

    fn node(self, node: NodeId) -> String {
        self.1.layout().name(node)
    }

    pub fn who(self, owner: &[u8]) -> String {
        let name = self.0.told(owner).and_then(|told| told.name.as_ref());
        Text(name.map_or(owner, |name| name.as_bytes())).to_string()
    }

    /// With the line of source that it is at now.
    fn who_now(self, owner: &[u8]) -> String {
        format!(
            "{}{}",
            self.who(owner),
            source(self.0.told(owner).and_then(|t| t.source.as_deref()))
        )
    }

    pub fn acquired(self, Grant { owner, moment, source: line }: &Grant) -> String {
        let place =
            if needs_quorum(self.1) { "a majority".to_owned() } else { self.node(moment.node) };
        format!(
            "{} acquired it on {place} at {}{}",
            self.who(owner),
            self.time(moment.at),
            source(line.as_deref())
        )
    }

    fn lost(self, Loss { cause, moment, detail, .. }: &Loss) -> String {
        let (node, at) = (self.node(moment.node), self.time(moment.at));
        match (cause, detail) {
            (_, &Detail::Unreplicated { from, died_at: Some(died_at) }) => {
                let (from, died_at) = (self.node(from), self.time(died_at));
                format!(
                    "{from} died at {died_at} before replicating it, and {node} took over at {at}"
                )
            }
            (_, &Detail::Unreplicated { from, .. }) => {
                format!("{node} replaced {} at {at} without having received it", self.node(from))
            }
            (_, Detail::StaleMaster) => {
                format!("{node} had been replaced as master and did not know")
            }
            (_, Detail::LostRenewal) => {
                format!("it expired on {node} at {at}, since a failover had lost its renewal")
            }
            (_, Detail::Early) => {
                format!("it expired early on {node} at {at}, by a clock that was ahead")
            }
            (Cause::Forced, Detail::By(client)) => {
                format!("client {client} forced it open at {at}")
            }
            (_, Detail::By(client)) => format!("client {client} deleted it at {at}"),
            (Cause::LeaseExpired, _) => format!("its lease ended at {at}"),
            (Cause::Restart, _) => format!("{node} restarted without its data at {at}"),
            (Cause::Failover, _) => format!("it was not on {node} at {at}, after a failover"),
            (Cause::Deleted | Cause::Forced, _) => format!("it was deleted at {at}"),
        }
    }
}

fn source(line: Option<&str>) -> String {
    line.map(|line| format!(" ({})", Text(line.as_bytes()))).unwrap_or_default()
}

fn remedy(loss: Option<&Loss>) -> &'static str {
    if matches!(loss, Some(Loss { detail: Detail::Early, .. })) {
        return "Keep clocks from jumping, and fence the resource.";
    }
    match loss.map_or(Cause::Failover, |loss| loss.cause) {
        Cause::LeaseExpired => {
            "Make the lease longer than the work or renew it, and fence the resource."
        }
        Cause::Failover => {
            "Require a replica's acknowledgement (WAIT, min-replicas-to-write), and fence the resource."
        }
        Cause::Restart => {
            "Keep data across restarts, or keep a restarted node out for a whole lease."
        }
        Cause::Deleted => "Delete a lock's key only after comparing its owner.",
        Cause::Forced => "Force a lock open only when its owner is known to be gone.",
    }
}

impl Scene<'_> {
    fn teller(&self) -> Teller<'_> {
        Teller(self.ledger, self.cluster)
    }

    pub fn report_deadlock(&mut self, cycle: &[Wait]) {
        let (tell, is_sure) = (self.teller(), cycle.iter().all(|wait| wait.is_endless));
        let waits = cycle.iter().map(|Wait { owner, lock, blocker, .. }| {
            let held = source(blocker.grant.source.as_deref());
            format!(
                "{} waits for {}, which {} holds{held}",
                tell.who_now(owner),
                Text(lock.name()),
                tell.who(blocker.owner())
            )
        });
        let (kind, verdict, doubt) = match is_sure {
            true => (FindingKind::Deadlock, "Deadlock", ""),
            false => (
                FindingKind::SuspectedDeadlock,
                "Possible deadlock",
                " It ends if a waiter gives up or a lease runs out.",
            ),
        };
        let (at, waits) = (tell.time(self.now()), waits.format("; "));
        let message = format!(
            "{verdict} at {at}: {waits}.{doubt} Take locks in one agreed order, or merge them."
        );
        let events = cycle
            .iter()
            .flat_map(|wait| [wait.blocker.grant.moment.seq, wait.seq])
            .sorted()
            .collect();
        let finding = Finding { events, ..Finding::new(kind, self.now(), message) }.about(
            cycle.iter().map(|wait| wait.lock.name()),
            cycle.iter().map(|wait| &**wait.owner),
        );
        let findings = &mut self.ledger.findings;
        let is_weaker = |known: &Finding| {
            matches!(known.kind, FindingKind::SuspectedDeadlock | FindingKind::LockOrder)
        };
        if is_sure {
            findings.withdraw(|known| is_weaker(known) && known.has_same_locks(&finding));
        }
        if !findings.has(FindingKind::Deadlock, &finding) {
            findings.push_once(finding);
        }
    }

    pub fn report_order(&mut self, cycle: &[Edge]) {
        let tell = self.teller();
        let steps = cycle.iter().map(|Edge { from, to, owner, moment, .. }| {
            let (from, to, at) = (Text(&from.name), Text(&to.name), tell.time(moment.at));
            format!("{} took {to} at {at} while holding {from}", tell.who(owner))
        });
        let message = format!(
            "Locks were taken in opposite orders, which can deadlock: {}. Take them in one agreed order, or merge them.",
            steps.format("; ")
        );
        let events = cycle.iter().map(|edge| edge.moment.seq).sorted().collect();
        let finding =
            Finding { events, ..Finding::new(FindingKind::LockOrder, self.now(), message) }.about(
                cycle.iter().map(|edge| &*edge.from.name),
                cycle.iter().map(|edge| &*edge.owner).dedup(),
            );
        if !self.ledger.findings.has(FindingKind::Deadlock, &finding) {
            self.ledger.findings.push_once(finding);
        }
    }
}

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
