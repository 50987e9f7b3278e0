//! Breaking things, and mending them.

use locksim_node::{Millis, NodeId, Settings};

use crate::host::{Faults, Host};
use crate::replication::Position;
use crate::timers::Timer;
use crate::{Cluster, Delay, EventKind, Output, Process, Refusal};

impl Cluster {
    pub fn kill(&mut self, node: NodeId) {
        self.set_process(node, Process::Dead);
        self.reconcile();
    }

    pub fn hang(&mut self, node: NodeId) -> Result<(), Refusal> {
        if self.process(node) == Process::Dead {
            return self.require_running(node);
        }
        self.set_process(node, Process::Hung);
        self.reconcile();
        Ok(())
    }

    /// Kills the node if it lives, and starts it again.
    pub fn restart(&mut self, node: NodeId, empty: bool) {
        self.kill(node);
        if empty {
            self.hosts[node].node_mut().load(Default::default());
            let event = self.record(EventKind::Wiped { node });
            let host = &mut self.hosts[node];
            host.position = Position { offset: 0, event };
            host.link.iter_mut().for_each(|link| link.has_synced = false);
        }
        self.set_process(node, Process::Running);
        self.reconcile();
    }

    fn set_process(&mut self, id: NodeId, process: Process) {
        let old = std::mem::replace(&mut self.hosts[id].process, process);
        if old == process {
            return;
        }
        self.record(EventKind::Process { node: id, old, process });
        self.outputs.push_back(Output::Process(id, process));
        self.forget_contacts(id);
        if process == Process::Dead {
            self.with_node(id, |node, env| node.crash(env));
        } else if old == Process::Dead {
            self.with_node(id, |node, env| node.boot(env.now()));
        }
    }

    /// Cuts these nodes off from all others. They still reach each other.
    pub fn partition(&mut self, nodes: &[NodeId]) {
        let sides = self.layout().nodes().map(|node| self.hosts[node].faults.side);
        let side = sides.max().unwrap_or_default() + 1;
        nodes.iter().for_each(|&node| self.hosts[node].faults.side = side);
        self.reconcile();
    }

    /// Sets how far a node's wall clock is from the true one.
    pub fn skew(&mut self, node: NodeId, skew: Millis) {
        let host = &mut self.hosts[node];
        host.faults.skew = skew;
        self.timers.rearm(&mut host.expiry, None, Timer::Expiry(node));
        self.expire_due_keys(node);
    }

    /// Slows the link to a replica, or every link from a master.
    pub fn lag(&mut self, node: NodeId, delay: Delay) -> Result<(), Refusal> {
        self.fault_links(node, |faults| faults.lag = Some(delay).filter(|&d| d != Delay::For(0)))
    }

    pub fn unlink(&mut self, node: NodeId) -> Result<(), Refusal> {
        self.fault_links(node, |faults| faults.unlinked = true)
    }

    fn fault_links(&mut self, node: NodeId, fault: impl Fn(&mut Faults)) -> Result<(), Refusal> {
        let is_replica = self.hosts[node].link.is_some();
        let replicas = if is_replica { vec![node] } else { self.require_followers(node)? };
        replicas.into_iter().for_each(|replica| fault(&mut self.hosts[replica].faults));
        self.reconcile();
        Ok(())
    }

    /// Undoes every fault at once. Roles stay as the faults left them.
    pub fn heal(&mut self) {
        for node in self.layout().nodes() {
            self.hosts[node].faults = Faults::default();
            self.timers.rearm(&mut self.hosts[node].expiry, None, Timer::Expiry(node));
            self.forget_contacts(node);
            if self.process(node) == Process::Dead {
                self.set_process(node, Process::Running);
            }
        }
        self.reconcile();
        self.resume_hung_nodes();
        self.finish_migrations();
    }

    /// A stopped process answers its waiting clients before it hears what it has missed, so a
    /// master that was replaced meanwhile still takes their writes. The review is a timer, which
    /// runs after those requests.
    fn resume_hung_nodes(&mut self) {
        for node in self.layout().nodes() {
            if self.process(node) == Process::Hung {
                self.set_process(node, Process::Running);
                self.timers.rearm(&mut self.review, Some(self.now), Timer::Review);
            }
        }
    }

    /// Heals, then goes back to the first roles and settings with no data. The clock goes on, and
    /// clients keep their connections and scripts.
    pub fn reset(&mut self) {
        self.heal();
        self.reconcile();
        let view = self.layout().first_view();
        for id in self.layout().nodes() {
            let was_master = self.hosts[id].link.is_none();
            self.close_link(id);
            self.timers.rearm(&mut self.hosts[id].expiry, None, Timer::Expiry(id));
            if was_master && view.member(id).master.is_some() {
                self.with_node(id, |node, env| node.step_down(env));
            }
        }
        for id in self.layout().nodes() {
            let mut node = self.hosts[id].node.take().expect("no node is running");
            node.load(Default::default());
            node.settings = Settings::new(self.setup.node_timeout);
            let enacted = self.hosts[id].enacted.clone();
            self.hosts[id] = Host { enacted, ..Host::new(node, &view) };
        }
        self.epoch = view.current_epoch;
        self.link_first_replicas();
        for id in self.layout().nodes() {
            let old = std::mem::replace(&mut self.hosts[id].enacted, view.clone());
            self.with_node(id, |node, env| node.reset_administration(env));
            self.with_node(id, |node, env| node.view_changed(env, &old));
        }
    }
}
