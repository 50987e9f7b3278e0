//! How the replicas of a failed master compete to replace it.

use locksim_node::{Health, Millis, NodeId};

use crate::{Cluster, EventKind, Succession};

/// A replica waits this long, up to as long again by chance, and longer for each better rival.
const BASE_DELAY: Millis = 500;
const DELAY_PER_RANK: Millis = 1000;
/// Redis's `repl-ping-replica-period`, which counts toward how old a replica's data may be.
const PING_PERIOD: Millis = 10_000;

/// Why a replica cannot replace its failed master.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Bar {
    #[error("cluster-replica-no-failover is set")]
    Forbidden,
    #[error("it has never had its master's data")]
    NeverSynced,
    #[error("its data is too old (cluster-replica-validity-factor)")]
    Stale,
    #[error("it does not reach a majority of voters")]
    NoMajority,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Candidacy {
    None,
    Barred(Bar),
    /// It asks for votes at this time.
    Standing(Millis),
}

impl Candidacy {
    pub fn deadline(self) -> Option<Millis> {
        if let Self::Standing(at) = self { Some(at) } else { None }
    }
}

impl Cluster {
    /// Tells whether a replica was promoted.
    pub(crate) fn hold_elections(&mut self) -> bool {
        let nodes = self.layout().nodes();
        nodes.clone().for_each(|node| self.tend_candidacy(node));
        let due = nodes.filter_map(|node| Some((self.hosts[node].candidacy.deadline()?, node)));
        let winner = due.filter(|&(at, _)| at <= self.now).min();
        winner.map(|(_, node)| self.promote(node, Succession::Elected)).is_some()
    }

    fn tend_candidacy(&mut self, node: NodeId) {
        let host = &self.hosts[node];
        let has_failed = |&master: &NodeId| {
            host.view.member(master).health == Health::Failed && host.view.slots.serves_any(master)
        };
        let Some(master) = host.master().filter(|_| host.is_running()).filter(has_failed) else {
            return self.hosts[node].candidacy = Candidacy::None;
        };
        match (self.bar(node, master), host.candidacy) {
            (None, Candidacy::Standing(_)) => {}
            (Some(bar), old) if old == Candidacy::Barred(bar) => {}
            (Some(bar), _) => {
                self.hosts[node].candidacy = Candidacy::Barred(bar);
                self.record(EventKind::Unelectable { node, master, bar });
            }
            (None, _) => self.stand(node, master),
        }
    }

    fn bar(&self, node: NodeId, master: NodeId) -> Option<Bar> {
        let (settings, link) = (self.node(node).settings, self.hosts[node].link.as_ref()?);
        let factor = settings.replica_validity_factor;
        let tolerated = settings.node_timeout.saturating_mul(factor.saturating_add(1));
        let votes = |voter| {
            self.reaches(node, voter)
                && self.hosts[voter].view.member(master).health == Health::Failed
        };
        let bars = [
            (settings.replica_no_failover, Bar::Forbidden),
            (!link.has_synced && factor > 0, Bar::NeverSynced),
            (factor > 0 && link.silent_for(self.now) - PING_PERIOD > tolerated, Bar::Stale),
            (!self.has_majority(node, votes), Bar::NoMajority),
        ];
        bars.into_iter().find_map(|(applies, bar)| applies.then_some(bar))
    }

    fn stand(&mut self, node: NodeId, master: NodeId) {
        let offset = |node| self.hosts[node].position.offset;
        let rivals = self.followers(master).filter(|&rival| self.reaches(node, rival));
        let rank = rivals.filter(|&rival| offset(rival) > offset(node)).count();
        let delay = BASE_DELAY + self.random.i64(0..BASE_DELAY) + rank as Millis * DELAY_PER_RANK;
        self.hosts[node].candidacy = Candidacy::Standing(self.now + delay);
        self.record(EventKind::Stands { node, master, rank, delay });
    }
}
