//! The world, the network between it and the actors, and what is due next.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::net::Ipv4Addr;
use std::rc::Rc;

use locksim_world::{Action, ClientId, Fact, Millis, NodeId, Signal, World};

use crate::Sight;
use crate::truth::Truth;

pub(crate) type Shared = Rc<RefCell<Stage>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cue {
    /// The next packet on a wire reaches its node.
    Request(usize),
    Reply(usize),
    Wake(usize),
}

/// Packets in one direction. `None` closes the connection.
#[derive(Default)]
struct Lane {
    packets: VecDeque<Option<Vec<u8>>>,
    last_arrival: Millis,
}

pub(crate) struct Wire {
    id: ClientId,
    actor: usize,
    up: Lane,
    down: Lane,
    pub received: Vec<u8>,
    pub is_closed: bool,
}

pub(crate) struct Stage {
    pub world: World,
    pub truth: Truth,
    pub wires: Vec<Wire>,
    /// By time, then by lot, then in the order of their making.
    agenda: BinaryHeap<Reverse<(Millis, u32, u64, Cue)>>,
    cues: u64,
    /// Draws latencies and the order of ties; without it there is no latency.
    weather: Option<fastrand::Rng>,
    /// The clients' own jitter.
    pub random: fastrand::Rng,
    pub paused_until: Vec<Millis>,
    /// Until when some actor is known to be getting on with its steps.
    pub busy_until: Millis,
    sight: Sight,
}

impl Stage {
    pub fn new(world: World, truth: Truth, seed: u64, has_weather: bool, sight: Sight) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self {
            wires: Vec::new(),
            agenda: BinaryHeap::new(),
            cues: 0,
            weather: Some(random.fork()).filter(|_| has_weather),
            random,
            paused_until: vec![0; truth.names.len()],
            busy_until: world.now(),
            world,
            truth,
            sight,
        }
    }

    pub fn now(&self) -> Millis {
        self.world.now()
    }

    pub fn schedule(&mut self, at: Millis, cue: Cue) {
        self.cues += 1;
        let lot = self.weather.as_mut().map_or(0, |weather| weather.u32(..));
        self.agenda.push(Reverse((at, lot, self.cues, cue)));
    }

    pub fn next_cue_at(&self) -> Option<Millis> {
        self.agenda.peek().map(|Reverse((at, ..))| *at)
    }

    /// Mostly a millisecond or two, and now and then a hiccup.
    pub fn latency(&mut self) -> Millis {
        self.weather.as_mut().map_or(0, |weather| match weather.u8(..100) {
            0 => weather.i64(5..50),
            _ => weather.i64(0..3),
        })
    }

    /// `None` if the node refuses.
    pub fn connect(&mut self, actor: usize, node: NodeId) -> Option<usize> {
        let id = self.world.connect(node, (Ipv4Addr::LOCALHOST, 0).into())?;
        let (up, down, received) = Default::default();
        self.wires.push(Wire { id, actor, up, down, received, is_closed: false });
        Some(self.wires.len() - 1)
    }

    pub fn send(&mut self, wire: usize, packet: Option<Vec<u8>>) {
        self.wires[wire].is_closed |= packet.is_none();
        self.dispatch(wire, Cue::Request(wire), packet);
    }

    /// A packet never overtakes another on its lane.
    fn dispatch(&mut self, wire: usize, cue: Cue, packet: Option<Vec<u8>>) {
        let (earliest, wire) = (self.now() + self.latency(), &mut self.wires[wire]);
        let lane = if matches!(cue, Cue::Request(_)) { &mut wire.up } else { &mut wire.down };
        lane.packets.push_back(packet);
        lane.last_arrival = lane.last_arrival.max(earliest);
        let at = lane.last_arrival;
        self.schedule(at, cue);
    }

    pub fn hang_up(&mut self, actor: usize) {
        for wire in 0..self.wires.len() {
            if self.wires[wire].actor == actor && !self.wires[wire].is_closed {
                self.send(wire, None);
            }
        }
    }

    /// Puts what the world has sent on its way.
    pub fn collect(&mut self) {
        let mut packets = Vec::new();
        self.world.flush(|signal| match signal {
            Signal::Send(id, bytes) => packets.push((id, Some(bytes.to_vec()))),
            Signal::Close(id) => packets.push((id, None)),
            Signal::Port { .. } | Signal::Log(_) => {}
        });
        for (id, packet) in packets {
            if let Ok(wire) = self.wires.binary_search_by_key(&id, |wire| wire.id) {
                self.dispatch(wire, Cue::Reply(wire), packet);
            }
        }
    }

    /// Plays the next cue, and returns the actor that must now look about it.
    pub fn play_cue(&mut self) -> Option<usize> {
        match self.agenda.pop()?.0.3 {
            Cue::Wake(actor) => Some(actor),
            Cue::Request(wire) => {
                let wire = &mut self.wires[wire];
                match wire.up.packets.pop_front()? {
                    Some(bytes) => self.world.receive(wire.id, &bytes),
                    None => self.world.disconnect(wire.id),
                }
                None
            }
            Cue::Reply(wire) => {
                let wire = &mut self.wires[wire];
                match wire.down.packets.pop_front()? {
                    Some(bytes) => wire.received.extend(bytes),
                    None => wire.is_closed = true,
                }
                Some(wire.actor)
            }
        }
    }

    pub fn pause(&mut self, actor: usize, span: Millis) {
        let until = self.paused_until[actor].max(self.now() + span);
        (self.paused_until[actor], self.busy_until) = (until, self.busy_until.max(until));
        self.schedule(until, Cue::Wake(actor));
        self.world.note(format!(
            "{} pauses for {}",
            self.truth.names[actor],
            locksim_world::Span(span)
        ));
    }

    /// Says what a harness would. Names alone do not change the observer's verdicts.
    pub fn tell(&mut self, owner: &str, fact: Fact) {
        if self.sight == Sight::Told || matches!(fact, Fact::Name(_)) {
            _ = self.world.act(Action::Tell { owner: owner.into(), fact });
        }
    }
}
