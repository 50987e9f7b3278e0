//! The machine's inputs, and the loop that settles after each.

use std::collections::VecDeque;
use std::net::SocketAddr;

use locksim_cluster::{Cluster, EventKind, History, Output, Process, Setup};
use locksim_locks::Observer;
use locksim_node::{ClientId, Millis, NodeId, StableMap};
use locksim_resp::{Protocol, Reply};

use crate::awaiting::{Asker, Awaited};
use crate::clock::{Alarm, Clock};
use crate::connection::{Connection, Hearing};
use crate::outbound::Outbox;
use crate::rules::Rules;
use crate::{Action, ActionError, Answer, ClientRef, ClockMode, Growth};

/// A panic that comes back at every try must not keep the world from its other clients.
const MAX_PANICS_IN_A_ROW: usize = 100;

pub struct World {
    pub(crate) cluster: Cluster,
    pub(crate) clock: Clock,
    pub(crate) history: History,
    pub(crate) observer: Observer,
    pub(crate) awaited: Vec<Awaited>,
    pub(crate) connections: StableMap<ClientId, Connection>,
    last_client: u64,
    /// Connections that may have a request to run.
    pub(crate) ready: VecDeque<ClientId>,
    /// The same for the control port, whose requests run only when all else has settled.
    pub(crate) ready_control: VecDeque<ClientId>,
    pub(crate) outbox: Outbox,
    pub(crate) growth: Growth,
    pub(crate) rules: Rules,
    /// Clients whose new connections are swallowed too.
    pub(crate) blackholes: Vec<ClientRef>,
    /// In real time; `None` without a data file.
    pub(crate) next_save: Option<Millis>,
}

impl World {
    pub fn new(setup: Setup, clock: ClockMode) -> Self {
        let cluster = Cluster::new(setup);
        Self {
            clock: Clock::new(clock, cluster.now()),
            observer: Observer::new(&cluster),
            awaited: Vec::new(),
            cluster,
            history: History::default(),
            connections: StableMap::default(),
            last_client: 0,
            ready: VecDeque::new(),
            ready_control: VecDeque::new(),
            outbox: Outbox::default(),
            growth: Growth::default(),
            rules: Rules::default(),
            blackholes: Vec::new(),
            next_save: None,
        }
    }

    pub fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    /// Virtual time, in Unix milliseconds.
    pub fn now(&self) -> Millis {
        self.cluster.now()
    }

    /// Opens a connection to a node or to the control port; `None` if the node is dead.
    /// One too many is told so and closed.
    pub fn connect(&mut self, node: NodeId, peer: SocketAddr) -> Option<ClientId> {
        if self.cluster.process(node) == Process::Dead {
            return None;
        }
        self.last_client += 1;
        let client = ClientId(self.last_client);
        if let Some(error) = self.cluster.with_node(node, |node, _| node.turn_away()) {
            let mut farewell = Vec::new();
            Reply::from(error).encode(Protocol::Resp2, &mut farewell);
            self.outbox.closed.push((client, farewell));
            return Some(client);
        }
        self.cluster.connect(node, client, peer);
        self.connections.insert(client, Connection::new(node));
        self.record_traffic(node, EventKind::Connected { node, client });
        self.settle();
        Some(client)
    }

    /// Takes bytes from a client. Those for a connection that has closed are ignored.
    pub fn receive(&mut self, id: ClientId, bytes: &[u8]) {
        let Some(connection) = self.connections.get_mut(&id) else { return };
        if connection.swallowed {
            connection.has_lost_bytes = true;
            return;
        }
        connection.reader.feed(bytes);
        self.buffers_grew(bytes.len());
        self.wake(id);
        self.settle();
        self.serve_control();
    }

    /// Tells the world that a client has closed its connection.
    pub fn disconnect(&mut self, id: ClientId) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.abandoned = true;
            // Requests that a fault keeps back still run later, but nobody hears their replies.
            if connection.held.is_some() || self.cluster.process(connection.node) == Process::Hung {
                self.mute(id, Hearing::Deaf);
            }
            self.wake(id);
            self.settle();
            self.serve_control();
        }
    }

    /// Performs an action, and returns once all that follows from it has happened.
    pub fn act(&mut self, action: Action) -> Result<Answer, ActionError> {
        let outcome = self.perform(action);
        self.settle();
        self.serve_control();
        outcome
    }

    /// As [`Self::act`], but `AWAIT` really waits: `then` gets the outcome when there is one.
    pub fn act_then(
        &mut self,
        action: Action,
        then: impl FnOnce(Result<Answer, ActionError>) + 'static,
    ) {
        match action {
            Action::Await(condition) => {
                self.begin_awaiting(condition, Asker::Callback(Box::new(then)))
            }
            action => then(self.act(action)),
        }
    }

    pub(crate) fn is_control(&self, node: NodeId) -> bool {
        node == self.cluster.layout().control()
    }

    /// The control port's comings and goings are no part of the story.
    pub(crate) fn record_traffic(&mut self, node: NodeId, kind: EventKind) {
        if !self.is_control(node) {
            self.cluster.record(kind);
        }
    }

    /// Gives a connection another look.
    pub(crate) fn wake(&mut self, id: ClientId) {
        match self.connections.get(&id) {
            Some(connection) if self.is_control(connection.node) => {
                self.ready_control.push_back(id)
            }
            Some(_) => self.ready.push_back(id),
            None => {}
        }
    }

    /// Runs requests and timers until time has reached its horizon and nothing is left to do.
    pub(crate) fn settle(&mut self) {
        for _ in 0..MAX_PANICS_IN_A_ROW {
            if self.contain("ran a timer or a rule", Self::run_to_horizon).is_ok() {
                return;
            }
        }
    }

    fn run_to_horizon(&mut self) {
        loop {
            self.drain_cluster();
            if let Some(id) = self.ready.pop_front() {
                self.serve(id);
            } else if !self.cluster.step(self.clock.horizon) && !self.announce_findings() {
                return;
            }
        }
    }

    pub(crate) fn drain_cluster(&mut self) {
        // The observer comes first: a rule that a message sets off may change what it reads.
        self.drain_events();
        while let Some(output) = self.cluster.next_output() {
            self.obey(output);
            self.drain_events();
        }
    }

    fn obey(&mut self, output: Output) {
        match output {
            Output::Send(id, protocol, frame) => self.send_frame(id, protocol, &frame),
            Output::Close(id) => self.close(id),
            Output::Suspend(id, span) if self.connections.contains_key(&id) => {
                let timeout = span.map(|span| self.arm_timeout(id, span));
                let connection = &mut self.connections[&id];
                (connection.suspended, connection.timeout) = (true, timeout);
                let node = connection.node;
                if self.cluster.node(node).awaits_replicas(id) {
                    self.cluster.record(EventKind::AwaitsReplicas { node, client: id });
                }
            }
            Output::Resume(id) if self.connections.contains_key(&id) => {
                self.disarm_timeout(id);
                let connection = &mut self.connections[&id];
                (connection.suspended, connection.overdue) = (false, false);
                self.wake(id);
            }
            Output::Suspend(..) | Output::Resume(_) => {}
            Output::Process(node, process) => {
                self.outbox.ports.push((node, process != Process::Dead));
                let own = self.connections.iter().filter(|(_, c)| c.node == node);
                self.ready.extend(own.map(|(&id, _)| id));
            }
            Output::Alarm(timer) => match self.clock.alarms.remove(&timer) {
                Some(Alarm::Timeout(id)) => self.time_out(id),
                Some(Alarm::ReleaseRequest(id)) => self.release_request(id),
                Some(Alarm::ReleaseReplies(id)) => self.release_replies(id),
                Some(Alarm::WakeUp) => self.wake_sleepers(),
                None => {}
            },
        }
    }
}
