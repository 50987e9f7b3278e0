//! What a scenario file says.

mod actor;
mod cluster;
mod read;
mod section;
mod step;
mod write;

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

pub(crate) use actor::{Actor, Client, Scripts, Tuning};
pub use cluster::ClusterSettings;
pub(crate) use cluster::{EPOCH, node_at};
use locksim_world::{Action, FindingKind, Millis, Span};
pub use section::ScenarioError;
pub use step::Step;
pub(crate) use step::{LockSpec, LockType};

use crate::nemesis::FaultKind;

#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: String,
    /// What to run when the command line names no seeds.
    pub seeds: Seeds,
    pub cluster: ClusterSettings,
    pub(crate) actors: Vec<Actor>,
    /// In order of time.
    pub faults: Vec<Fault>,
    /// The kinds of fault to draw. Even with none, latencies and interleavings are drawn.
    pub(crate) chaos: Option<Vec<FaultKind>>,
    pub expected: Vec<FindingKind>,
    /// The file's text, which a shrunk scenario is cut from.
    source: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub at: Millis,
    pub deed: Deed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Deed {
    Act(Action),
    /// Of an actor, or of all its copies.
    Pause(String, Millis),
    Crash(String),
}

/// A range of seeds that is not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seeds {
    pub first: u64,
    pub count: u64,
}

impl Scenario {
    pub fn has_actors(&self) -> bool {
        !self.actors.is_empty()
    }

    pub fn draws_faults(&self) -> bool {
        self.chaos.as_ref().is_some_and(|kinds| !kinds.is_empty())
    }

    pub fn step_count(&self) -> usize {
        self.actors.iter().map(|actor| actor.steps.len()).sum()
    }
}

impl Seeds {
    /// Files hold seeds as TOML's signed integers.
    pub const LAST: u64 = i64::MAX as u64;
    const MAX_COUNT: u64 = 1_000_000_000;

    pub fn one(seed: u64) -> Self {
        Self { first: seed, count: 1 }
    }
}

impl FromStr for Seeds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().ok().filter(|&seed| seed <= Self::LAST);
        let ends = || {
            let (first, end) = text.split_once("..")?;
            let end = end.strip_prefix('=').map_or(number(end), |last| Some(number(last)? + 1))?;
            Some((number(first)?, end))
        };
        match ends().ok_or("write a range such as 0..1000, which leaves out 1000, or 0..=999")? {
            (first, end) if end <= first => Err("the range holds no seed; A..B leaves out B"),
            (first, end) if end - first > Self::MAX_COUNT => Err("the limit is a billion seeds"),
            (first, end) => Ok(Self { first, count: end - first }),
        }
    }
}

impl Display for Deed {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Act(action) => action.fmt(f),
            Self::Pause(actor, span) => write!(f, "pause {actor} {}", Span(*span)),
            Self::Crash(actor) => write!(f, "crash {actor}"),
        }
    }
}
