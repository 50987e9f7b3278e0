//! What really happened in the actors, which no server can see.

use std::collections::BTreeMap;

use locksim_world::{Finding, FindingKind, Millis, Span, Text};

/// From the return of a `lock` to the call of its `unlock`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrueHold {
    pub actor: String,
    pub lock: Vec<u8>,
    pub only_reads: bool,
    pub from: Millis,
    /// `Millis::MAX` while it lasts.
    pub until: Millis,
    pub ending: Ending,
    /// Its actor has ended the round without unlocking it.
    pub is_leaked: bool,
    pub token: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It was never unlocked.
    Kept,
    Crashed,
    /// The unlock had its answer at this time.
    Answered {
        at: Millis,
        was_held: bool,
    },
    Unanswered,
}

/// A step that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Throw {
    pub actor: String,
    pub at: Millis,
    pub step: String,
    pub cause: String,
}

#[derive(Default)]
struct Resource {
    highest_token: Option<i64>,
    /// The latest hold under which it was written.
    latest_writer: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Truth {
    pub origin: Millis,
    pub names: Vec<String>,
    /// In the order that they began.
    pub holds: Vec<TrueHold>,
    pub throws: Vec<Throw>,
    /// For each actor, the lock that it waits for without limit, and whether only to read.
    pub blocked_on: Vec<Option<(Vec<u8>, bool)>>,
    resources: BTreeMap<Vec<u8>, Resource>,
    pub stale_writes: Vec<Finding>,
}

impl TrueHold {
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.lock == other.lock
            && self.actor != other.actor
            && !(self.only_reads && other.only_reads)
    }
}

impl Truth {
    pub fn new(origin: Millis, names: Vec<String>) -> Self {
        Self { origin, blocked_on: vec![None; names.len()], names, ..Self::default() }
    }

    pub fn time(&self, at: Millis) -> Span {
        Span(at - self.origin)
    }

    /// Writes under these holds. A fenced resource refuses a token lower than one that it has seen.
    pub fn write(
        &mut self,
        name: &[u8],
        holds: &[usize],
        is_fenced: bool,
        now: Millis,
    ) -> Result<(), String> {
        let resource = self.resources.entry(name.to_vec()).or_default();
        let token = holds.iter().rev().find_map(|&hold| self.holds[hold].token);
        if is_fenced {
            let token = token.ok_or("the actor has no fencing token")?;
            if let Some(highest) = resource.highest_token.filter(|&highest| token < highest) {
                return Err(format!("the resource refused token {token}, having seen {highest}"));
            }
            resource.highest_token = Some(token);
        }
        let latest_writer = resource.latest_writer;
        resource.latest_writer = latest_writer.max(holds.last().copied());
        // Until the new holder has written, a fenced write is simply ordered before its writes.
        let overtaker = |&own: &usize| {
            let rivals = if is_fenced {
                latest_writer.map_or(0..0, |w| w..w + 1)
            } else {
                own..self.holds.len()
            };
            let rival = rivals
                .into_iter()
                .find(|&r| r > own && self.holds[r].conflicts_with(&self.holds[own]))?;
            Some((own, rival))
        };
        if let Some((own, rival)) = holds.iter().find_map(overtaker) {
            self.report_stale_write(name, own, rival, is_fenced, now);
        }
        Ok(())
    }

    fn report_stale_write(
        &mut self,
        name: &[u8],
        own: usize,
        rival: usize,
        is_fenced: bool,
        now: Millis,
    ) {
        let (own, rival) = (&self.holds[own], &self.holds[rival]);
        let remedy = match own.token.zip(rival.token).filter(|_| is_fenced) {
            Some((old, new)) => format!(
                "Their tokens were {old} and then {new}, so fencing did not help; tokens must come from a store that never loses one."
            ),
            None => {
                "Give each write the lock's fencing token, and let the resource refuse an old one."
                    .to_owned()
            }
        };
        let message = format!(
            "{} accepted a write from {} at {}, though {} had taken {} at {}. {remedy}",
            Text(name),
            own.actor,
            self.time(now),
            rival.actor,
            Text(&own.lock),
            self.time(rival.from)
        );
        let finding = Finding::new(FindingKind::StaleWrite, now, message);
        self.stale_writes
            .push(finding.about([&own.lock[..]], [own.actor.as_bytes(), rival.actor.as_bytes()]));
    }

    /// Each hold that another began within, with the first such other.
    pub fn overlaps(&self) -> impl Iterator<Item = (&TrueHold, &TrueHold)> {
        self.holds.iter().enumerate().filter_map(|(index, first)| {
            let mut during =
                self.holds[index + 1..].iter().take_while(|second| second.from < first.until);
            Some((first, during.find(|second| first.conflicts_with(second))?))
        })
    }

    /// The actors that hold, with no end in sight, what this one waits for without limit.
    pub fn blockers(&self, actor: usize) -> Vec<usize> {
        let Some((lock, only_reads)) = &self.blocked_on[actor] else { return Vec::new() };
        let blocks = |hold: &&TrueHold| {
            hold.until == Millis::MAX && hold.lock == *lock && !(hold.only_reads && *only_reads)
        };
        let holders = self.holds.iter().filter(blocks);
        holders.filter_map(|hold| self.names.iter().position(|name| *name == hold.actor)).collect()
    }
}
