//! How a silent node comes to be suspected, then failed, and when a node stops serving.

use locksim_node::{Health, Millis, NodeId};

use crate::{Cluster, EventKind, Process, Topology};

/// The longest that suspicions take to reach the other voters.
const REPORT_DELAY: Millis = 500;

/// One node's record of hearing from another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contact {
    lost_at: Option<Millis>,
    /// A failed master that comes back is not believed before this, to let an election finish.
    distrusted_until: Option<Millis>,
}

/// The spans of silence that a node's timeout implies.
struct Patience {
    disconnect: Millis,
    suspect: Millis,
    report: Millis,
}

impl Cluster {
    pub(crate) fn node_timeout(&self, node: NodeId) -> Millis {
        self.node(node).settings.node_timeout
    }

    fn patience(&self, node: NodeId) -> Patience {
        let suspect = self.node_timeout(node);
        let report = suspect.saturating_add(REPORT_DELAY.min(suspect / 2));
        Patience { disconnect: suspect / 2, suspect, report }
    }

    /// Those whose majority decides, as `node` knows them.
    pub(crate) fn voters(&self, node: NodeId) -> Vec<NodeId> {
        let layout = self.layout();
        match layout.topology {
            Topology::Sentinel => layout.nodes().filter(|&n| !layout.holds_data(n)).collect(),
            _ => self.hosts[node].view.voters().collect(),
        }
    }

    pub(crate) fn has_majority(&self, node: NodeId, agrees: impl Fn(NodeId) -> bool) -> bool {
        let voters = self.voters(node);
        2 * voters.iter().filter(|&&voter| agrees(voter)).count() > voters.len()
    }

    pub(crate) fn detect_failures(&mut self, group: &[NodeId]) {
        if !self.layout().detects_failures() {
            return;
        }
        for peer in self.layout().nodes() {
            let worst = |cluster: &Self| {
                group.iter().map(|&node| cluster.hosts[node].view.member(peer).health).max()
            };
            let before = worst(self);
            group.iter().for_each(|&node| self.listen(node, peer));
            if !group.contains(&peer) && self.is_reported(group, peer) {
                group.iter().for_each(|&node| self.condemn(node, peer));
            }
            if let Some(health) = worst(self).filter(|&health| Some(health) != before) {
                self.record(EventKind::Health { node: peer, health, seen_by: group.to_vec() });
            }
        }
        if self.layout().topology == Topology::Cluster {
            self.review_service(group);
        }
    }

    fn listen(&mut self, node: NodeId, peer: NodeId) {
        let (now, patience, is_heard) = (self.now, self.patience(node), self.reaches(node, peer));
        let is_refused = self.hosts[peer].process == Process::Dead
            && self.hosts[peer].faults.side == self.hosts[node].faults.side;
        let host = &mut self.hosts[node];
        let (contact, has_slots) = (&mut host.contacts[peer.0], host.view.slots.serves_any(peer));
        let member = &mut host.view.members[peer.0];
        if is_heard {
            (contact.lost_at, member.connected) = (None, true);
            contact.distrusted_until.take_if(|until| *until <= now || !has_slots);
            if contact.distrusted_until.is_none() {
                member.health = Health::Ok;
            }
        } else {
            let silence = now - *contact.lost_at.get_or_insert(now);
            member.connected &= !is_refused && silence < patience.disconnect;
            if silence >= patience.suspect {
                member.health = member.health.max(Health::Suspected);
            }
        }
    }

    fn is_reported(&self, group: &[NodeId], peer: NodeId) -> bool {
        self.has_majority(group[0], |voter| {
            let lost_at = self.hosts[voter].contacts[peer.0].lost_at;
            group.contains(&voter)
                && lost_at.is_some_and(|lost_at| self.now - lost_at >= self.patience(voter).report)
        })
    }

    fn condemn(&mut self, node: NodeId, peer: NodeId) {
        let until = self.now.saturating_add(self.node_timeout(node).saturating_mul(2));
        let is_cluster = self.layout().topology == Topology::Cluster;
        let host = &mut self.hosts[node];
        let health = std::mem::replace(&mut host.view.members[peer.0].health, Health::Failed);
        if health != Health::Failed && is_cluster {
            host.contacts[peer.0].distrusted_until = Some(until);
        }
    }

    fn review_service(&mut self, group: &[NodeId]) {
        for serving in [false, true] {
            let turns = |&node: &NodeId| {
                self.hosts[node].view.serving != serving && self.may_serve(node) == serving
            };
            let nodes: Vec<NodeId> = group.iter().copied().filter(turns).collect();
            nodes.iter().for_each(|&node| self.hosts[node].view.serving = serving);
            if !nodes.is_empty() {
                self.record(EventKind::Serving { nodes, serving });
            }
        }
    }

    fn may_serve(&self, node: NodeId) -> bool {
        let view = &self.hosts[node].view;
        let has_gap = view.slots.claims().any(|c| view.member(c.owner).health == Health::Failed);
        !(has_gap && self.node(node).settings.require_full_coverage)
            && self.has_majority(node, |voter| view.member(voter).health == Health::Ok)
    }

    /// The times at which a node may change its mind about another.
    pub(crate) fn detection_deadlines(&self, node: NodeId) -> impl Iterator<Item = Millis> {
        let Patience { disconnect, suspect, report } = self.patience(node);
        let host = &self.hosts[node];
        host.contacts.iter().filter(|_| host.is_running()).flat_map(move |contact| {
            let after = |span| contact.lost_at.map(|lost_at| lost_at.saturating_add(span));
            [after(disconnect), after(suspect), after(report), contact.distrusted_until]
                .into_iter()
                .flatten()
        })
    }

    /// Starts a node's count of every silence afresh, and ends its distrust.
    pub(crate) fn forget_contacts(&mut self, node: NodeId) {
        self.hosts[node].contacts.fill(Contact::default());
    }
}
