//! How nodes come to agree. Those that reach each other share what they know at once; no
//! heartbeat is simulated, so an idle cluster has no timers.

use locksim_node::{Member, NodeId};

use crate::replication::Link;
use crate::timers::Timer;
use crate::{Cluster, EventKind, Topology};

impl Cluster {
    /// Draws every consequence of a fault, a command or the passing of a deadline.
    pub(crate) fn reconcile(&mut self) {
        loop {
            for group in self.groups() {
                self.share_slots(&group);
                group.iter().for_each(|&node| self.learn_role(node));
                self.share_roles(&group);
                group.iter().for_each(|&node| self.skip_to_master(node));
                self.share_roles(&group);
                self.detect_failures(&group);
                group.iter().for_each(|&node| self.enact_view(node));
            }
            for node in self.layout().nodes() {
                self.tend_link(node);
                self.expire_due_keys(node);
            }
            if !self.hold_elections() {
                break;
            }
        }
        let deadlines = self.layout().nodes().flat_map(|node| {
            let host = &self.hosts[node];
            let link = host.link.as_ref().and_then(Link::deadline);
            self.detection_deadlines(node).chain(link).chain(host.candidacy.deadline())
        });
        let next = deadlines.filter(|&at| at > self.now).min();
        self.timers.rearm(&mut self.review, next, Timer::Review);
    }

    /// The sets of nodes that reach each other.
    fn groups(&self) -> Vec<Vec<NodeId>> {
        let side = |node: &NodeId| self.hosts[*node].faults.side;
        let running = self.layout().nodes().filter(|&node| self.hosts[node].is_running());
        let mut running: Vec<NodeId> = running.collect();
        running.sort_by_key(side);
        running.chunk_by(|a, b| side(a) == side(b)).map(<[NodeId]>::to_vec).collect()
    }

    fn share_slots(&mut self, group: &[NodeId]) {
        let mut best = self.hosts[group[0]].view.slots.clone();
        group.iter().for_each(|&node| best.absorb(&self.hosts[node].view.slots));
        let epoch = group.iter().map(|&node| self.hosts[node].view.current_epoch).max();
        for &node in group {
            let view = &mut self.hosts[node].view;
            view.slots.absorb(&best);
            view.current_epoch = epoch.unwrap_or_default();
            let slots = &view.slots;
            view.migrating.retain(|&slot, _| slots.owner(slot) == node);
            view.importing.retain(|&slot, _| slots.owner(slot) != node);
        }
    }

    /// A shard that has lost its last slot follows the master that took it.
    fn learn_role(&mut self, node: NodeId) {
        let host = &mut self.hosts[node];
        let (view, leader) = (&mut host.view, host.enacted.leader_of(node));
        if view.slots.serves_any(node) {
            view.members[node.0].master = None;
        } else if !view.slots.serves_any(leader)
            && let Some(lost) = host.enacted.slots.first_of(leader)
        {
            view.members[node.0].master = Some(view.slots.owner(lost));
        }
    }

    /// Replicas do not chain: one whose master has become a replica follows that one's master.
    fn skip_to_master(&mut self, node: NodeId) {
        let view = &mut self.hosts[node].view;
        let Some(master) = view.member(node).master else { return };
        let is_deposed = !view.slots.serves_any(master);
        let above = view.member(master).master.filter(|&above| is_deposed && above != node);
        let master = above.unwrap_or(master);
        let Member { founder, config_epoch, .. } = *view.member(master);
        let own = &mut view.members[node.0];
        (own.master, own.founder, own.config_epoch) = (Some(master), founder, config_epoch);
        view.importing.clear();
    }

    /// Each node is the authority on its own role.
    fn share_roles(&mut self, group: &[NodeId]) {
        for &speaker in group {
            let Member { master, config_epoch, founder, .. } =
                *self.hosts[speaker].view.member(speaker);
            for &listener in group {
                let known = &mut self.hosts[listener].view.members[speaker.0];
                *known = Member { master, config_epoch, founder, ..*known };
            }
        }
    }

    fn enact_view(&mut self, id: NodeId) {
        let master = self.hosts[id].view.member(id).master;
        if master != self.hosts[id].master() {
            self.change_role(id, master);
        }
        let host = &mut self.hosts[id];
        if host.view != host.enacted {
            let old = std::mem::replace(&mut host.enacted, host.view.clone());
            self.with_node(id, |node, env| node.view_changed(env, &old));
        }
    }

    pub(crate) fn change_role(&mut self, id: NodeId, master: Option<NodeId>) {
        let was_master = self.hosts[id].link.is_none();
        self.close_link(id);
        self.hosts[id].replicas.clone().into_iter().for_each(|replica| self.close_link(replica));
        self.hosts[id].link = master.map(|master| Link::to(master, self.now));
        if let Some(master) = master {
            self.record(EventKind::Follows { node: id, master, was_master });
        }
        if was_master {
            self.with_node(id, |node, env| node.step_down(env));
        }
        // A sentinel ends a reconfigured node's connections, so that clients ask it again.
        if self.layout().topology == Topology::Sentinel {
            self.with_node(id, |node, env| node.evict_all(env));
        }
    }
}
