//! Playing actors and faults in the order of their times.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::task::{Context, Waker};

use locksim_world::{Action, Fact, Millis, World};

use crate::Sight;
use crate::actors::{Exit, Process, QUEUE_PATIENCE, spawn};
use crate::nemesis::Nemesis;
use crate::scenario::{Actor, Deed, Fault, Scenario, Step};
use crate::stage::{Cue, Shared, Stage};
use crate::truth::{Ending, Truth};

/// How long actors may get nowhere, beyond the longest lease and failover, before the faults are
/// healed; and as long again before they count as stuck.
const PATIENCE: Millis = 60_000;
/// Ends a run that would take minutes of real time.
const MAX_CUES: u64 = 20_000_000;

pub(crate) struct Performance {
    pub world: World,
    pub truth: Truth,
    pub fired: Vec<Fault>,
    /// The scheduled faults whose time did not come.
    pub unreached: BTreeSet<usize>,
    /// For each scheduled fault, why it was refused.
    pub misfires: Vec<Option<String>>,
    pub is_cut_short: bool,
}

struct Member<'a> {
    actor: &'a Actor,
    process: Option<Process<'a>>,
    exit: &'a Cell<Option<Exit>>,
}

struct Director<'a> {
    stage: Shared,
    origin: Millis,
    cast: Vec<Member<'a>>,
    unfinished: usize,
    nemesis: Nemesis<'a>,
    /// Latest first, each with its place in the scenario unless it was drawn.
    pending: Vec<(Fault, Option<usize>)>,
    fired: Vec<Fault>,
    misfires: Vec<Option<String>>,
    patience: Millis,
}

/// `exits` has a place for each actor.
pub(crate) fn perform(
    scenario: &Scenario,
    world: World,
    exits: &[Cell<Option<Exit>>],
    seed: u64,
    sight: Sight,
) -> Performance {
    let cast = scenario.actors.iter().flat_map(|actor| actor.names().map(move |it| (actor, it)));
    let (actors, names): (Vec<&Actor>, Vec<String>) = cast.unzip();
    let (origin, has_weather) = (world.now(), scenario.chaos.is_some());
    let stage = Stage::new(world, Truth::new(origin, names.clone()), seed, has_weather, sight);
    let stage = Rc::new(RefCell::new(stage));
    let member = |(index, (actor, exit))| {
        stage.borrow_mut().schedule(origin, Cue::Wake(index));
        Member { actor, exit, process: Some(spawn(stage.clone(), index, actor, exit)) }
    };
    let faults = scenario.faults.iter().enumerate().rev();
    let mut director = Director {
        cast: actors.into_iter().zip(exits).enumerate().map(member).collect(),
        stage,
        origin,
        unfinished: names.len(),
        nemesis: Nemesis::new(scenario, &names, seed),
        pending: faults.map(|(index, fault)| (fault.clone(), Some(index))).collect(),
        fired: Vec::new(),
        misfires: vec![None; scenario.faults.len()],
        patience: patience(scenario),
    };
    let is_cut_short = director.play();
    let Director { fired, misfires, pending, cast, stage, .. } = director;
    drop(cast);
    let Stage { world, truth, .. } = Rc::into_inner(stage).expect("no actor is left").into_inner();
    let unreached = pending.into_iter().filter_map(|(_, index)| index).collect();
    Performance { world, truth, fired, unreached, misfires, is_cut_short }
}

fn patience(scenario: &Scenario) -> Millis {
    let longest_wait = |actor: &Actor| {
        let locks = actor.steps.iter().filter_map(Step::lock);
        let queue = |kind| if kind == crate::scenario::LockType::Fair { QUEUE_PATIENCE } else { 0 };
        locks
            .map(|spec| {
                spec.lease.unwrap_or(actor.tuning.watchdog) + queue(spec.kind.unwrap_or(actor.kind))
            })
            .max()
    };
    PATIENCE
        + scenario.cluster.node_timeout
        + scenario.actors.iter().filter_map(longest_wait).max().unwrap_or(0)
}

impl Director<'_> {
    /// Tells whether the run had to be cut short.
    fn play(&mut self) -> bool {
        let opening = self.nemesis.opening();
        self.add_faults(opening);
        let (mut healed_at, mut acquires) = (None, 0);
        for _ in 0..MAX_CUES {
            let fault_at = self.pending.last().map(|(fault, _)| self.origin + fault.at);
            if self.unfinished == 0 && (!self.cast.is_empty() || fault_at.is_none()) {
                return false;
            }
            let mut stage = self.stage.borrow_mut();
            let despair_at = fault_at.is_none().then(|| stage.busy_until + self.patience);
            let times =
                [fault_at, stage.next_cue_at(), stage.world.cluster().next_deadline(), despair_at];
            stage.world.run_until(
                times.into_iter().flatten().min().expect("a fault or despair lies ahead"),
            );
            stage.collect();
            let (now, busy_until) = (stage.now(), stage.busy_until);
            let is_due = |at: Option<Millis>| at.is_some_and(|at| at <= now);
            let woken =
                (!is_due(fault_at) && is_due(stage.next_cue_at())).then(|| stage.play_cue());
            drop(stage);
            match woken {
                Some(actor) => actor.into_iter().for_each(|actor| self.poll(actor)),
                None if is_due(fault_at) => self.strike(),
                None if !is_due(despair_at) => {}
                None if healed_at == Some(busy_until) => return false,
                None => {
                    let mut stage = self.stage.borrow_mut();
                    _ = stage.world.act(Action::Heal);
                    (healed_at, stage.busy_until) = (Some(now), now);
                }
            }
            self.stage.borrow_mut().collect();
            let count = self.stage.borrow().truth.holds.len();
            if std::mem::replace(&mut acquires, count) < count {
                let faults = self.nemesis.after_acquires(count, now - self.origin);
                self.add_faults(faults);
            }
        }
        true
    }

    fn add_faults(&mut self, faults: Vec<Fault>) {
        for fault in faults {
            let place = self.pending.partition_point(|(later, _)| later.at > fault.at);
            self.pending.insert(place, (fault, None));
        }
    }

    fn poll(&mut self, index: usize) {
        let stage = self.stage.borrow();
        let is_paused = stage.now() < stage.paused_until[index];
        drop(stage);
        let Member { process: Some(process), exit, .. } = &mut self.cast[index] else { return };
        let before = exit.get();
        if !is_paused {
            _ = process.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        }
        self.unfinished -= usize::from(before != exit.get());
        if exit.get() == Some(Exit::Crashed) {
            self.crash(index);
        }
    }

    fn crash(&mut self, index: usize) {
        let member = &mut self.cast[index];
        member.process = None;
        self.unfinished -= usize::from(member.exit.replace(Some(Exit::Crashed)).is_none());
        let mut stage = self.stage.borrow_mut();
        let (name, now) = (stage.truth.names[index].clone(), stage.now());
        for hold in
            stage.truth.holds.iter_mut().filter(|hold| hold.actor == name && hold.until > now)
        {
            (hold.until, hold.ending) = (now, Ending::Crashed);
        }
        (stage.truth.blocked_on[index], stage.busy_until) = (None, stage.busy_until.max(now));
        stage.hang_up(index);
        stage.world.note(format!("{name} crashes"));
        stage.tell(&name, Fact::Died);
    }

    fn strike(&mut self) {
        let Some((fault, index)) = self.pending.pop() else { return };
        let outcome = match &fault.deed {
            Deed::Act(action) => self
                .stage
                .borrow_mut()
                .world
                .act(action.clone())
                .map(drop)
                .map_err(|error| error.to_string()),
            Deed::Pause(name, span) => {
                self.each_named(name, |this, actor| this.stage.borrow_mut().pause(actor, *span))
            }
            Deed::Crash(name) => self.each_named(name, Self::crash),
        };
        match (outcome, index) {
            (Ok(()), _) => {
                let mut stage = self.stage.borrow_mut();
                stage.busy_until = stage.busy_until.max(stage.now());
                self.fired.push(fault);
            }
            (Err(cause), Some(index)) => self.misfires[index] = Some(cause),
            (Err(_), None) => {}
        }
    }

    fn each_named(&mut self, name: &str, deed: impl Fn(&mut Self, usize)) -> Result<(), String> {
        let is_named = |&index: &usize| {
            let member = &self.cast[index];
            member.process.is_some()
                && (member.actor.name == name || self.stage.borrow().truth.names[index] == name)
        };
        let named: Vec<usize> = (0..self.cast.len()).filter(is_named).collect();
        named.iter().for_each(|&actor| deed(self, actor));
        named.first().map(drop).ok_or_else(|| format!("{name} had crashed"))
    }
}
