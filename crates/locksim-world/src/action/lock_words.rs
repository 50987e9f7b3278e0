//! The actions that speak to the lock observer.

use std::fmt::{self, Display, Formatter};

use locksim_cluster::Span;
use locksim_locks::{Fact, Scope};
use locksim_node::Millis;
use strum::VariantArray;

use super::words::{Parsed, Quoted, Words};

/// How long `AWAIT` waits, in real time, unless told.
const PATIENCE: Millis = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum LockState {
    Held,
    Free,
    Waiting,
}

/// What `AWAIT` waits for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub state: LockState,
    pub lock: Vec<u8>,
    /// At least this many holds, re-entries included, or this many waiters.
    pub count: u64,
    /// In real time.
    pub within: Millis,
}

impl Condition {
    pub fn new(state: LockState, lock: impl AsRef<[u8]>, count: u64) -> Self {
        Self { state, lock: lock.as_ref().to_vec(), count, within: PATIENCE }
    }

    pub(super) fn read(words: &mut Words) -> Parsed<Self> {
        let mut condition =
            Self::new(words.choice("state", LockState::VARIANTS)?, words.word("key")?, 1);
        let mut within = words.option("within", Words::span)?;
        if within.is_none() && !words.is_empty() {
            condition.count = words.count("the count")?;
            within = words.option("within", Words::span)?;
        }
        Ok(Self { within: within.unwrap_or(PATIENCE), ..condition })
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { state, lock, count, within } = self;
        write!(f, "{state} {} {count} WITHIN {}", Quoted(lock), Span(*within))
    }
}

pub(super) fn read_fact(words: &mut Words) -> Parsed<Fact> {
    let text = |words: &mut Words| {
        let all = [vec![words.word("text")?], words.rest()].concat();
        Ok(String::from_utf8_lossy(&all.join(&b' ')).into_owned())
    };
    Ok(match words.choice("fact", &["NAME", "AT", "WAITS", "STOPS", "RENEWS", "DIED"])? {
        "NAME" => Fact::Name(text(words)?),
        "AT" => Fact::At(text(words)?),
        "WAITS" => Fact::Waits(
            words.word("key")?,
            (!words.flag("forever")).then(|| words.span()).transpose()?,
        ),
        "STOPS" => Fact::Stops,
        "RENEWS" => Fact::Renews(words.word("key")?),
        _ => Fact::Died,
    })
}

pub(super) fn write_fact(f: &mut Formatter<'_>, fact: &Fact) -> fmt::Result {
    match fact {
        Fact::Name(name) => write!(f, "NAME {}", Quoted(name.as_bytes())),
        Fact::At(source) => write!(f, "AT {}", Quoted(source.as_bytes())),
        Fact::Waits(lock, None) => write!(f, "WAITS {} forever", Quoted(lock)),
        Fact::Waits(lock, Some(limit)) => write!(f, "WAITS {} {}", Quoted(lock), Span(*limit)),
        Fact::Stops => f.write_str("STOPS"),
        Fact::Renews(lock) => write!(f, "RENEWS {}", Quoted(lock)),
        Fact::Died => f.write_str("DIED"),
    }
}

pub(super) fn read_scope(words: &mut Words) -> Parsed<Scope> {
    Ok(match words.choice("scope", &["ON", "OFF", "INCLUDE", "EXCLUDE"])? {
        "ON" => Scope::On,
        "OFF" => Scope::Off,
        "INCLUDE" => Scope::Include(words.word("pattern")?),
        _ => Scope::Exclude(words.word("pattern")?),
    })
}

pub(super) fn write_scope(f: &mut Formatter<'_>, scope: &Scope) -> fmt::Result {
    match scope {
        Scope::On => f.write_str("ON"),
        Scope::Off => f.write_str("OFF"),
        Scope::Include(glob) => write!(f, "INCLUDE {}", Quoted(glob)),
        Scope::Exclude(glob) => write!(f, "EXCLUDE {}", Quoted(glob)),
    }
}
