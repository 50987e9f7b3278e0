//! Findings about several locks.

use itertools::Itertools;
use locksim_cluster::Text;

use super::source;
use crate::deadlock::Wait;
use crate::ledger::Scene;
use crate::order::Edge;
use crate::{Finding, FindingKind};

impl Scene<'_> {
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
