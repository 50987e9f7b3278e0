//! The machine's inputs and outputs.

use std::collections::VecDeque;
use std::net::SocketAddr;

use locksim_node::{
    Address, ClientId, Environment, Identity, Millis, Node, NodeId, Order, Settings,
};
use locksim_resp::{Argv, Protocol, Reply};

use crate::host::{Host, Hosts};
use crate::saving::Saving;
use crate::seat::Seat;
use crate::timers::{Timer, Timers};
use crate::{Event, EventKind, Layout, Process, TimerId};

/// All that a cluster's behaviour depends on, besides its inputs.
#[derive(Clone)]
pub struct Setup {
    pub layout: Layout,
    /// One for each node, then the control port's.
    pub addresses: Vec<Address>,
    pub password: Option<String>,
    pub seed: u64,
    pub node_timeout: Millis,
    /// What the clock shows at first.
    pub start: Millis,
}

/// What the cluster asks of whoever holds its connections.
#[derive(Debug)]
pub enum Output {
    Send(ClientId, Protocol, Reply),
    Close(ClientId),
    /// Hold this client's requests. After the timeout, if any, call [`Cluster::time_out`].
    Suspend(ClientId, Option<Millis>),
    Resume(ClientId),
    Process(NodeId, Process),
    Alarm(TimerId),
}

pub struct Cluster {
    pub(crate) setup: Setup,
    pub(crate) identities: Vec<Identity>,
    pub(crate) hosts: Hosts,
    pub(crate) now: Millis,
    pub(crate) random: fastrand::Rng,
    pub(crate) timers: Timers,
    pub(crate) review: Option<TimerId>,
    /// The highest epoch that any node has claimed, so that no two claims tie.
    pub(crate) epoch: u64,
    pub(crate) orders: VecDeque<(NodeId, Order)>,
    pub(crate) outputs: VecDeque<Output>,
    /// The size of the pushes made since an output was last taken.
    pub(crate) pushed_bytes: usize,
    pub(crate) events: VecDeque<Event>,
    pub(crate) last_event: u64,
    /// The running node is a scratch copy, which must not reach the others.
    pub(crate) is_rehearsing: bool,
    pub(crate) saving: Saving,
}

impl Cluster {
    pub fn new(setup: Setup) -> Self {
        let (layout, view) = (setup.layout, setup.layout.first_view());
        let mut random = fastrand::Rng::with_seed(setup.seed);
        let mut new_id = || format!("{:032x}{:08x}", random.u128(..), random.u32(..));
        let everyone = || layout.nodes().chain([layout.control()]);
        let identity = |(node, address): (NodeId, &Address)| Identity {
            name: layout.name(node),
            run_id: new_id(),
            shard_id: new_id(),
            mode: layout.mode(node),
            address: address.clone(),
        };
        let host = |id| {
            let settings = Settings::new(setup.node_timeout);
            let node = Node::new(layout.mode(id), setup.password.clone(), settings, setup.start);
            Host::new(Box::new(node), &view)
        };
        let mut cluster = Self {
            identities: everyone().zip(&setup.addresses).map(identity).collect(),
            hosts: Hosts(everyone().map(host).collect()),
            now: setup.start,
            random,
            timers: Timers::default(),
            review: None,
            epoch: view.current_epoch,
            orders: VecDeque::new(),
            outputs: VecDeque::new(),
            pushed_bytes: 0,
            events: VecDeque::new(),
            last_event: 0,
            is_rehearsing: false,
            saving: Saving::default(),
            setup,
        };
        cluster.link_first_replicas();
        cluster
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn layout(&self) -> Layout {
        self.setup.layout
    }

    pub fn now(&self) -> Millis {
        self.now
    }

    pub fn node(&self, node: NodeId) -> &Node {
        self.hosts[node].node()
    }

    pub fn process(&self, node: NodeId) -> Process {
        self.hosts[node].process
    }

    pub fn connect(&mut self, node: NodeId, client: ClientId, peer: SocketAddr) {
        self.with_node(node, |node, env| node.connect(client, peer, env.now()));
    }

    pub fn disconnect(&mut self, node: NodeId, client: ClientId) {
        self.hosts[node].node_mut().disconnect(client);
    }

    /// Handles a request of a client that is connected to a running node and not suspended.
    pub fn execute(&mut self, node: NodeId, client: ClientId, argv: Argv) {
        self.serve(node, |node, env| node.execute(env, client, argv));
    }

    /// Ends a client's suspension. Requests that a pause held back may run.
    pub fn time_out(&mut self, node: NodeId, client: ClientId) {
        self.serve(node, |node, env| _ = node.time_out(env, client));
    }

    fn serve(&mut self, node: NodeId, work: impl FnOnce(&mut Node, &mut dyn Environment)) {
        let host = &self.hosts[node];
        if host.node().next_expiry().is_some_and(|at| at <= self.now + host.faults.skew) {
            self.expire_due_keys(node);
        }
        self.with_node(node, work);
        while let Some((node, order)) = self.orders.pop_front() {
            self.obey(node, order);
            self.reconcile();
        }
    }

    /// Lends a node its surroundings.
    pub fn with_node<T>(
        &mut self,
        id: NodeId,
        work: impl FnOnce(&mut Node, &mut dyn Environment) -> T,
    ) -> T {
        let result = Seat::lend(self, id, work);
        self.arm_expiry(id);
        result
    }

    fn obey(&mut self, node: NodeId, order: Order) {
        match order {
            Order::Review => {}
            Order::SetSlot(slot, state) => self.set_slot(node, slot, state),
            Order::TakeOver(consent) => self.take_over(node, consent),
            Order::Promote(replica) => self.promote_for_sentinel(replica),
        }
    }

    /// Appends to the history, and returns the event's number.
    pub fn record(&mut self, kind: EventKind) -> u64 {
        self.last_event += 1;
        self.events.push_back(Event { seq: self.last_event, at: self.now, kind });
        self.last_event
    }

    pub fn last_event(&self) -> u64 {
        self.last_event
    }

    /// Takes back an event that nothing has followed or read.
    pub fn retract(&mut self, seq: u64) {
        if self.events.pop_back_if(|event| event.seq == seq).is_some() {
            self.last_event -= 1;
        }
    }

    pub fn next_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    pub fn next_output(&mut self) -> Option<Output> {
        self.pushed_bytes = 0;
        self.outputs.pop_front()
    }

    /// Asks for an [`Output::Alarm`] when the clock reaches `at`.
    pub fn set_alarm(&mut self, at: Millis) -> TimerId {
        self.timers.set(at, Timer::Alarm)
    }

    pub fn cancel_alarm(&mut self, alarm: TimerId) {
        self.timers.cancel(alarm);
    }

    pub fn next_deadline(&self) -> Option<Millis> {
        self.timers.next_deadline()
    }

    /// Runs the next timer that is due by `until` and returns true, or moves the clock there.
    pub fn step(&mut self, until: Millis) -> bool {
        let due = self.timers.pop_due(until);
        self.now = self.now.max(due.map_or(until, |(id, _)| id.at));
        match due {
            None => return false,
            Some((_, Timer::Expiry(node))) => {
                self.hosts[node].expiry = None;
                self.expire_due_keys(node);
            }
            Some((_, Timer::Delivery(replica))) => self.deliver(replica, self.now),
            Some((_, Timer::Review)) => self.reconcile(),
            Some((id, Timer::Alarm)) => self.outputs.push_back(Output::Alarm(id)),
        }
        true
    }

    pub(crate) fn reaches(&self, from: NodeId, to: NodeId) -> bool {
        let (from, to) = (&self.hosts[from], &self.hosts[to]);
        !self.is_rehearsing
            && from.is_running()
            && to.is_running()
            && from.faults.side == to.faults.side
    }
}
