//! Cutting a failure down to the fewest faults and steps that still give it.

use rayon::prelude::*;

use crate::scenario::{Actor, Deed, Step};
use crate::sweep::Signature;
use crate::{Group, Scenario, Seeds, Sight, run};

/// Shrinking finds a local minimum, so it starts from several seeds.
const STARTS: usize = 8;
/// The events that one start may simulate, which bounds its time without reading a clock.
const BUDGET: u64 = 3_000_000;
const COST_OF_A_RUN: u64 = 500;

/// A scenario with no drawn faults that fails by itself.
pub struct Shrunk {
    pub scenario: Scenario,
    /// Its file.
    pub text: String,
}

impl Group {
    pub fn shrink(&self, scenario: &Scenario) -> Shrunk {
        let starts = self.seeds.par_iter().take(STARTS);
        let shrunk: Vec<Scenario> =
            starts.map(|&seed| shrink_seed(scenario, seed, &self.signature)).collect();
        let size = |scenario: &Scenario| {
            (scenario.faults.len(), scenario.step_count(), scenario.chaos.is_some())
        };
        let mut scenario = shrunk.into_iter().min_by_key(size).expect("a group has a seed");
        scenario.name = format!("{} (shrunk to {})", scenario.name, self.title());
        Shrunk { text: scenario.to_toml(), scenario }
    }
}

fn shrink_seed(original: &Scenario, seed: u64, signature: &Signature) -> Scenario {
    let faults = run(original, seed, Sight::Told).faults;
    let chaos = original.chaos.as_ref().map(|_| Vec::new());
    let mut best =
        original.with(|s| (s.faults, s.chaos, s.seeds) = (faults, chaos, Seeds::one(seed)));
    let (mut spent, mut next, mut failures) = (0, 0, 0);
    // It goes round the list of cuts until a whole round has brought nothing.
    loop {
        let cuts = cuts(&best);
        if failures >= cuts.len() || spent >= BUDGET {
            return best;
        }
        let candidate = best.with(&cuts[next % cuts.len()]);
        let run = run(&candidate, seed, Sight::Told);
        spent += COST_OF_A_RUN + run.world.cluster().last_event();
        if run.signature() == *signature && names_only_its_actors(&candidate) {
            (best, failures) = (candidate, 0);
        } else {
            (next, failures) = (next + 1, failures + 1);
        }
    }
}

fn names_only_its_actors(scenario: &Scenario) -> bool {
    scenario.faults.iter().all(|fault| match &fault.deed {
        Deed::Pause(name, _) | Deed::Crash(name) => scenario
            .actors
            .iter()
            .any(|actor| actor.name == *name || actor.names().any(|own| own == *name)),
        Deed::Act(_) => true,
    })
}

impl Scenario {
    fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }
}

type Cut<T = Scenario> = Box<dyn Fn(&mut T)>;

/// Every way to make a scenario a little simpler, the most rewarding first.
fn cuts(scenario: &Scenario) -> Vec<Cut> {
    let mut cuts: Vec<Cut> = Vec::new();
    for index in 0..scenario.faults.len() {
        cuts.push(Box::new(move |s| _ = s.faults.remove(index)));
    }
    for (index, actor) in scenario.actors.iter().enumerate() {
        if scenario.actors.len() > 1 {
            cuts.push(Box::new(move |s| _ = s.actors.remove(index)));
        }
        cuts.extend(
            actor_cuts(actor)
                .into_iter()
                .map(|cut| Box::new(move |s: &mut Scenario| cut(&mut s.actors[index])) as Cut),
        );
    }
    if scenario.chaos.is_some() {
        cuts.push(Box::new(|s| s.chaos = None));
    }
    for (index, fault) in scenario.faults.iter().enumerate() {
        let roundness = |at: i64| [1000, 100, 10].iter().filter(|&&unit| at % unit == 0).count();
        let rounded = [1000, 100, 10]
            .into_iter()
            .flat_map(|unit| [fault.at / unit * unit, (fault.at / unit + 1) * unit]);
        for at in rounded.filter(|&at| roundness(at) > roundness(fault.at)) {
            cuts.push(Box::new(move |s| {
                s.faults[index].at = at;
                s.faults.sort_by_key(|fault| fault.at);
            }));
        }
    }
    cuts
}

fn actor_cuts(actor: &Actor) -> Vec<Cut<Actor>> {
    let mut cuts: Vec<Cut<Actor>> = Vec::new();
    let fewer =
        |count: u64| [1, count / 2, count - 1].into_iter().filter(move |&n| 0 < n && n < count);
    cuts.extend(
        fewer(actor.copies).map(|copies| Box::new(move |a: &mut Actor| a.copies = copies) as _),
    );
    cuts.extend(
        fewer(actor.repeat).map(|repeat| Box::new(move |a: &mut Actor| a.repeat = repeat) as _),
    );
    let is_fenced = actor.steps.iter().any(|step| matches!(step, Step::Write { fenced: true, .. }));
    for (index, step) in actor.steps.iter().enumerate() {
        // A lock goes with its unlock, or the program would have a fault that the user's has not.
        let unlock = Step::matching_unlock(&actor.steps, index);
        match step {
            Step::Unlock(_) => {}
            // A fenced write with no lock left to give it a token is not a valid file.
            Step::Lock(_) if is_fenced => {}
            _ => cuts.push(Box::new(move |a| {
                unlock.into_iter().chain([index]).for_each(|at| _ = a.steps.remove(at))
            })),
        }
    }
    cuts
}
