//! Drawing faults from a seed. They aim at the nodes that hold the scenario's locks, and at the
//! moments that matter: before the first acquire, and just after one.

use locksim_world::{
    Action, ClientRef, Delay, Effect, Millis, NodeRef, Phase, Rule, SlotRef, Stage, Topology,
    Trigger,
};

use crate::actors::connection_name;
use crate::scenario::{Deed, Fault, Scenario, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum FaultKind {
    Kill,
    Failover,
    Partition,
    Lag,
    Unlink,
    Migrate,
    Skew,
    Cut,
    DropReply,
    Pause,
    /// A restart without data.
    Restart,
    Hang,
    Crash,
}

impl FaultKind {
    pub const USUAL: &[Self] = <Self as strum::VariantArray>::VARIANTS.split_at(10).0;
}

pub(crate) struct Nemesis<'a> {
    scenario: &'a Scenario,
    names: &'a [String],
    keys: Vec<&'a [u8]>,
    random: fastrand::Rng,
    /// The faults that wait for the acquire with this number.
    ambushes: Vec<(usize, FaultKind)>,
}

impl<'a> Nemesis<'a> {
    /// It has a generator of its own, so that its faults can be replayed without it.
    pub fn new(scenario: &'a Scenario, names: &'a [String], seed: u64) -> Self {
        let locks = scenario.actors.iter().flat_map(|actor| &actor.steps).filter_map(Step::lock);
        let keys = locks.map(|spec| &spec.key[..]).collect();
        Self {
            scenario,
            names,
            keys,
            random: fastrand::Rng::with_seed(!seed),
            ambushes: Vec::new(),
        }
    }

    /// Unlike the library's own, this draws the same on every platform.
    fn pick<'b, T>(&mut self, choices: &'b [T]) -> &'b T {
        &choices[self.random.u64(..choices.len() as u64) as usize]
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    /// From a moment to well past a lease, with each scale about as likely.
    fn span(&mut self) -> Millis {
        let longest = *self.pick(&[5, 200, 2000, 20_000, 60_000]);
        self.random.i64(1..=longest)
    }

    pub fn opening(&mut self) -> Vec<Fault> {
        let (actors, mut faults) = (&self.scenario.actors, Vec::new());
        let Some(kinds) =
            self.scenario.chaos.as_ref().filter(|kinds| !kinds.is_empty() && !self.keys.is_empty())
        else {
            return faults;
        };
        let rounds = actors.iter().map(|actor| {
            actor.copies * actor.repeat * actor.steps.iter().filter_map(Step::lock).count() as u64
        });
        let acquires: u64 = rounds.sum();
        let length = actors
            .iter()
            .map(|actor| actor.start.saturating_add(actor.busy_time()))
            .max()
            .unwrap_or(0);
        for _ in 0..*self.pick(&[1, 2, 2, 3, 3, 4]) {
            let kind = *self.pick(kinds);
            let at = match self.random.u8(..10) {
                0..2 => self.pick(actors).start,
                2..4 => self.random.i64(0..=length.min(Millis::from(u32::MAX))),
                4..7 => {
                    self.ambushes.push((1, kind));
                    continue;
                }
                _ => {
                    self.ambushes.push((self.random.u64(1..=acquires) as usize, kind));
                    continue;
                }
            };
            faults.extend(self.draw(kind, at));
        }
        faults
    }

    /// The faults that were waiting for the first `count` acquires. All lie ahead of `now`.
    pub fn after_acquires(&mut self, count: usize, now: Millis) -> Vec<Fault> {
        let sprung: Vec<_> =
            self.ambushes.extract_if(.., |(awaited, _)| *awaited <= count).collect();
        let draw = |(_, kind)| {
            let at = now + self.span();
            self.draw(kind, at)
        };
        sprung.into_iter().flat_map(draw).collect()
    }

    fn node(&mut self, key: &[u8], replica_percent: u8) -> NodeRef {
        let layout = self.scenario.cluster.layout;
        if layout.topology == Topology::Redlock || self.chance(15) {
            return NodeRef::Named(layout.name(*self.pick(&layout.nodes().collect::<Vec<_>>())));
        }
        if self.chance(replica_percent) {
            NodeRef::replica_of(key)
        } else {
            NodeRef::master_of(key)
        }
    }

    /// A fault, and often its undoing.
    fn draw(&mut self, kind: FaultKind, at: Millis) -> Vec<Fault> {
        let (key, actor) = (*self.pick(&self.keys.clone()), self.pick(self.names).clone());
        let (node, span) =
            (self.node(key, if kind == FaultKind::Failover { 0 } else { 30 }), self.span());
        let client = ClientRef::Named(connection_name(&actor));
        let action = match kind {
            FaultKind::Pause => return vec![Fault { at, deed: Deed::Pause(actor, span) }],
            FaultKind::Crash => return vec![Fault { at, deed: Deed::Crash(actor) }],
            FaultKind::Kill => Action::Kill(node),
            FaultKind::Restart => Action::Restart { node, empty: true },
            FaultKind::Hang => Action::Hang(node),
            FaultKind::Failover => {
                Action::Failover { master: node, to: None, force: self.chance(70) }
            }
            FaultKind::Partition => Action::Partition(vec![node]),
            FaultKind::Lag => {
                Action::Lag(node, if self.chance(40) { Delay::Hold } else { Delay::For(span) })
            }
            FaultKind::Unlink => Action::Unlink(node),
            FaultKind::Skew => Action::Skew(node, if self.chance(70) { span } else { -span }),
            FaultKind::Cut => Action::Cut(client),
            FaultKind::Migrate => {
                let layout = self.scenario.cluster.layout;
                let to =
                    NodeRef::Named(layout.name(
                        *self.pick(&layout.nodes().take(layout.masters()).collect::<Vec<_>>()),
                    ));
                let stage = *self.pick(&[Stage::Begin, Stage::Keys, Stage::Finish]);
                Action::Migrate { slot: SlotRef::OfKey(key.to_vec()), to, stage }
            }
            FaultKind::DropReply => {
                let trigger =
                    Trigger::Lock(*self.pick(&[Phase::Acquire, Phase::Renew, Phase::Release]));
                Action::On(Box::new(Rule {
                    client: Some(client),
                    ..Rule::new(trigger, Effect::DropReply)
                }))
            }
        };
        let lasts = !matches!(
            kind,
            FaultKind::Restart | FaultKind::Failover | FaultKind::Cut | FaultKind::DropReply
        );
        let heal = (lasts && self.chance(50))
            .then(|| Fault { at: at + self.span(), deed: Deed::Act(Action::Heal) });
        [Fault { at, deed: Deed::Act(action) }].into_iter().chain(heal).collect()
    }
}
