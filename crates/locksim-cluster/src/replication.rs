//! The link from a master to each replica. A write is lost in a failover only because it was
//! still on this link, or never got onto it.

use std::collections::VecDeque;

use locksim_node::{Change, Keyspace, Millis, NodeId, ReplicaStatus, Upstream};

use crate::timers::Timer;
use crate::{Cluster, EventKind, Process, TimerId};

/// Redis's `repl-timeout`: a link whose other end is silent for this long is closed.
const SILENCE_LIMIT: Millis = 60_000;
/// Redis's output buffer limit for replicas. Past it, the queue gives way to a full copy.
const BACKLOG_LIMIT: u64 = 256 * 1024 * 1024;

/// How long something is kept back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delay {
    For(Millis),
    /// Until it is released.
    Hold,
}

/// How far a node's data has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub offset: u64,
    /// The last event that changed it. Nodes that agree on this hold the same data.
    pub event: u64,
}

enum Cargo {
    Change(Change),
    FullCopy(Keyspace),
}

struct Shipment {
    sent_at: Millis,
    cargo: Cargo,
    position: Position,
}

pub(crate) struct Link {
    pub master: NodeId,
    pub connected: bool,
    /// Whether the replica has ever held this master's data.
    pub has_synced: bool,
    /// Since when nothing gets through.
    pub silent_since: Option<Millis>,
    /// Since when the other end is not even there.
    unreachable_since: Option<Millis>,
    acknowledged: u64,
    queue: VecDeque<Shipment>,
    delivery: Option<TimerId>,
}

impl Link {
    pub fn to(master: NodeId, now: Millis) -> Self {
        Self {
            master,
            connected: false,
            has_synced: false,
            silent_since: Some(now),
            unreachable_since: None,
            acknowledged: 0,
            queue: VecDeque::new(),
            delivery: None,
        }
    }

    pub fn silent_for(&self, now: Millis) -> Millis {
        self.silent_since.map_or(0, |since| now - since)
    }

    pub fn upstream(&self, now: Millis) -> Upstream {
        Upstream {
            master: self.master,
            connected: self.connected,
            silent_for: self.silent_for(now),
        }
    }

    pub fn status(&self, node: NodeId, now: Millis) -> ReplicaStatus {
        ReplicaStatus { node, acknowledged: self.acknowledged, silent_for: self.silent_for(now) }
    }

    /// When silence will close it.
    pub fn deadline(&self) -> Option<Millis> {
        self.unreachable_since.filter(|_| self.connected).map(|since| since + SILENCE_LIMIT)
    }
}

impl Cluster {
    fn link(&mut self, replica: NodeId) -> &mut Link {
        self.hosts[replica].link.as_mut().expect("it is a replica")
    }

    pub(crate) fn link_first_replicas(&mut self) {
        for node in self.layout().nodes() {
            if let Some(master) = self.hosts[node].view.member(node).master {
                let link = Link::to(master, self.now);
                let link = Link { connected: true, has_synced: true, silent_since: None, ..link };
                self.hosts[node].link = Some(link);
                self.hosts[master].replicas.push(node);
            }
        }
    }

    /// Ships the change that is about to be recorded.
    pub(crate) fn replicate(&mut self, master: NodeId, change: &Change) {
        let size = change.replicated_size() as u64;
        if size == 0 || self.is_rehearsing || self.hosts[master].link.is_some() {
            return;
        }
        let offset = self.hosts[master].position.offset + size;
        let position = Position { offset, event: self.last_event + 1 };
        self.hosts[master].position = position;
        for index in 0..self.hosts[master].replicas.len() {
            let replica = self.hosts[master].replicas[index];
            let is_lagged = self.hosts[replica].faults.lag.is_some();
            let link = self.link(replica);
            if is_lagged || link.silent_since.is_some() || !link.queue.is_empty() {
                self.enqueue(replica, Cargo::Change(change.clone()), position);
            } else {
                self.with_node(replica, |node, env| node.apply(env, change));
                self.acknowledge(replica, position);
            }
        }
    }

    fn acknowledge(&mut self, replica: NodeId, position: Position) {
        self.hosts[replica].position = position;
        let link = self.link(replica);
        (link.acknowledged, link.has_synced) = (position.offset, true);
    }

    fn enqueue(&mut self, replica: NodeId, cargo: Cargo, position: Position) {
        let sent_at = self.now;
        let queue = &mut self.link(replica).queue;
        queue.push_back(Shipment { sent_at, cargo, position });
        let backlog = position.offset - queue[0].position.offset;
        if queue.len() == 1 {
            self.arm_delivery(replica);
        } else if backlog > BACKLOG_LIMIT {
            // The master is busy now, so the copy is made once its command has ended.
            self.timers.rearm(&mut self.review, Some(self.now), Timer::Review);
        }
    }

    /// When the first shipment in the queue arrives, if it is moving.
    fn next_arrival(&self, replica: NodeId) -> Option<Millis> {
        let host = &self.hosts[replica];
        let link = host.link.as_ref().filter(|link| link.silent_since.is_none())?;
        let lag = if let Some(Delay::For(lag)) = host.faults.lag { lag } else { 0 };
        Some(link.queue.front()?.sent_at.saturating_add(lag))
    }

    fn arm_delivery(&mut self, replica: NodeId) {
        let at = self.next_arrival(replica);
        if let Some(link) = &mut self.hosts[replica].link {
            self.timers.rearm(&mut link.delivery, at, Timer::Delivery(replica));
        }
    }

    /// Hands a replica what would reach it by `until`.
    pub(crate) fn deliver(&mut self, replica: NodeId, until: Millis) {
        while self.next_arrival(replica).is_some_and(|at| at <= until)
            && let Some(Shipment { cargo, position, .. }) = self.link(replica).queue.pop_front()
        {
            self.with_node(replica, |node, env| match cargo {
                Cargo::Change(change) => node.apply(env, &change),
                Cargo::FullCopy(keyspace) => node.load(keyspace),
            });
            self.acknowledge(replica, position);
        }
        self.arm_delivery(replica);
        if let Some(master) = self.hosts[replica].master().filter(|&m| self.reaches(replica, m)) {
            self.with_node(master, |node, env| node.replicas_advanced(env));
        }
    }

    /// Delivers what a master's replicas would get within `span`, without moving the clock.
    pub fn hasten_replication(&mut self, master: NodeId, span: Millis) {
        for replica in self.hosts[master].replicas.clone() {
            self.deliver(replica, self.now.saturating_add(span));
        }
    }

    /// Opens, stalls or closes a replica's link, as the state of its two ends requires.
    pub(crate) fn tend_link(&mut self, replica: NodeId) {
        let Some(master) = self.hosts[replica].master() else { return };
        let (now, faults) = (self.now, self.hosts[replica].faults);
        let is_reachable = self.reaches(replica, master);
        let is_broken = faults.unlinked
            || self.hosts[master].link.is_some()
            || [master, replica].iter().any(|&end| self.hosts[end].process == Process::Dead);
        let link = self.link(replica);
        link.unreachable_since = link.unreachable_since.or(Some(now)).filter(|_| !is_reachable);
        let ends = link.queue.front().zip(link.queue.back());
        let overflows =
            ends.is_some_and(|(a, z)| z.position.offset - a.position.offset > BACKLOG_LIMIT);
        if is_broken || overflows || link.deadline().is_some_and(|deadline| deadline <= now) {
            self.close_link(replica);
        }
        if !is_broken && is_reachable && !self.link(replica).connected {
            self.open_link(replica, master);
        }
        let link = self.link(replica);
        let flows = link.connected && is_reachable && faults.lag != Some(Delay::Hold);
        link.silent_since = link.silent_since.or(Some(now)).filter(|_| !flows);
        self.deliver(replica, now);
    }

    fn open_link(&mut self, replica: NodeId, master: NodeId) {
        let position = self.hosts[master].position;
        self.link(replica).connected = true;
        self.hosts[master].replicas.push(replica);
        self.record(EventKind::Link { node: replica, master, up: true });
        if self.hosts[replica].position == position {
            self.acknowledge(replica, position);
        } else {
            let copy = self.node(master).keyspace().clone();
            self.enqueue(replica, Cargo::FullCopy(copy), position);
        }
    }

    /// What was on its way is lost.
    pub(crate) fn close_link(&mut self, replica: NodeId) {
        let Some(link) = self.hosts[replica].link.as_mut().filter(|link| link.connected) else {
            return;
        };
        (link.connected, link.acknowledged) = (false, 0);
        link.silent_since.get_or_insert(self.now);
        link.queue.clear();
        let master = link.master;
        self.arm_delivery(replica);
        self.hosts[master].replicas.retain(|&other| other != replica);
        self.record(EventKind::Link { node: replica, master, up: false });
    }
}
