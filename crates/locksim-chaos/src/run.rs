//! One run of a scenario with one seed, and what came of it.

use std::cell::{Cell, RefCell};

use locksim_world::{Action, Finding, Span, World};

use crate::director::{Performance, perform};
use crate::judge::{Ends, judge};
use crate::scenario::{Deed, EPOCH, Fault, Scenario};
use crate::truth::{Throw, TrueHold};

/// What the observer is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    /// The actors tell it of their waits, watchdogs and deaths, as a harness does.
    Told,
    ServerOnly,
}

pub struct Run {
    pub seed: u64,
    /// The runner's own, where it knows better than the observer, and the observer's others.
    pub findings: Vec<Finding>,
    /// Every fault that took effect, scheduled or drawn.
    pub faults: Vec<Fault>,
    /// For each scheduled fault, why it did not fire.
    pub misfires: Vec<Option<String>>,
    pub holds: Vec<TrueHold>,
    pub throws: Vec<Throw>,
    pub world: World,
}

pub fn run(scenario: &Scenario, seed: u64, sight: Sight) -> Run {
    let mut world = scenario.cluster.world(seed);
    swap_engines(scenario, &mut world);
    let exits = vec![Cell::new(None); scenario.actors.iter().flat_map(|it| it.names()).count()];
    let Performance { mut world, truth, fired: faults, unreached, mut misfires, is_cut_short } =
        perform(scenario, world, &exits, seed, sight);
    swap_engines(scenario, &mut world);
    for (index, fault) in scenario.faults.iter().enumerate() {
        match &fault.deed {
            Deed::Act(action) if action.is_cure() && unreached.contains(&index) => {}
            _ if unreached.contains(&index) => {
                let end = Span(world.now() - EPOCH);
                misfires[index] = Some(format!("the actors had finished at {end}"));
            }
            Deed::Act(Action::On(rule)) if world.has_not_fired(rule) => {
                let cause = "nothing matched it, or its action was refused";
                misfires[index].get_or_insert(cause.to_owned());
            }
            _ => {}
        }
    }
    let finished = exits.iter().map(|exit| exit.get().is_some()).collect();
    let findings = judge(&mut world, &truth, &Ends { finished, is_cut_short });
    Run { seed, findings, faults, misfires, holds: truth.holds, throws: truth.throws, world }
}

/// Each thread reuses its Lua states from run to run, unless a user's script might notice.
fn swap_engines(scenario: &Scenario, world: &mut World) {
    thread_local!(static SPARES: RefCell<Vec<locksim_node::SpareEngine>> = RefCell::default());
    if scenario.actors.iter().all(|actor| actor.scripts.is_none()) {
        SPARES.with_borrow_mut(|spares| world.swap_engines(spares));
    }
}
