//! The findings of a run: the runner's where it knows the truth, and otherwise the observer's.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use itertools::Itertools;
use locksim_world::{Cause, Finding, FindingKind, Millis, Step, Text, World};

use crate::truth::{Ending, Throw, TrueHold, Truth};

const MAX_PER_KIND: usize = locksim_world::Findings::MAX_PER_KIND;

pub(crate) struct Ends {
    /// For each actor.
    pub finished: Vec<bool>,
    pub is_cut_short: bool,
}

/// An owner is an actor's name, a colon and a thread or token.
fn actor_of(owner: &str) -> &str {
    owner.split(':').next().unwrap_or(owner)
}

pub(crate) fn judge(world: &mut World, truth: &Truth, ends: &Ends) -> Vec<Finding> {
    let mut seen = world.verify();
    seen.iter_mut()
        .flat_map(|finding| &mut finding.owners)
        .for_each(|owner| *owner = actor_of(owner).to_owned());
    let overlaps = truth
        .overlaps()
        .take(MAX_PER_KIND)
        .map(|(first, second)| overlap(first, second, &seen, world, truth));
    let mut own: Vec<Finding> =
        overlaps.chain(truth.stale_writes.iter().take(MAX_PER_KIND).cloned()).collect();
    own.extend(unseen_losses(&seen, world, truth));
    own.extend(broken_script(truth));
    own.extend(stalls(&seen, world.now(), truth, ends));
    // An actor that never finished has leaked nothing: it has not had the chance to unlock.
    let is_unfinished = |name: &String| {
        truth.names.iter().zip(&ends.finished).any(|(own, done)| own == name && !done)
    };
    // A lock whose unlock failed is no leak either, for its watchdog has stopped.
    let is_kept = |leak: &Finding| {
        let kept = |hold: &TrueHold| hold.until == Millis::MAX && leak.owners.contains(&hold.actor);
        let has_no_expiry = |name: &String| {
            world
                .observer()
                .lock(name.as_bytes(), world.cluster())
                .is_some_and(|lock| lock.ttl_ms.is_none())
        };
        truth.holds.iter().any(kept) || leak.locks.iter().any(has_no_expiry)
    };
    seen.retain(|finding| match finding.kind {
        FindingKind::TwoHolders | FindingKind::SuspectedDeadlock | FindingKind::UnfiredRule => {
            false
        }
        FindingKind::LeakedLock => !finding.owners.iter().any(is_unfinished) && is_kept(finding),
        _ => true,
    });
    own.into_iter().chain(seen).sorted_by_key(|finding| (finding.at_ms, finding.kind)).collect()
}

/// How the server lost a hold, if the observer saw it.
fn cause_of_loss(hold: &TrueHold, world: &World) -> Option<(Cause, Millis, u64)> {
    let trail = world.observer().trail();
    let own = trail.iter().filter(|mark| {
        *mark.lock == *hold.lock && actor_of(&String::from_utf8_lossy(&mark.owner)) == hold.actor
    });
    let own: Vec<_> = own.take_while(|mark| mark.at <= hold.until).collect();
    let start = own.iter().rposition(|mark| mark.step == Step::Acquire && mark.at <= hold.from)?;
    own[start..].iter().find_map(|mark| {
        if let Step::Lose(cause) = mark.step { Some((cause, mark.at, mark.seq)) } else { None }
    })
}

fn overlap(
    first: &TrueHold,
    second: &TrueHold,
    seen: &[Finding],
    world: &World,
    truth: &Truth,
) -> Finding {
    let message = String::new();
    let plain = Finding::new(FindingKind::TwoHolders, second.from, message)
        .about([&first.lock[..]], [first.actor.as_bytes(), second.actor.as_bytes()]);
    let is_same = |finding: &&Finding| {
        (finding.kind, &finding.locks) == (plain.kind, &plain.locks)
            && plain.owners.iter().all(|owner| finding.owners.contains(owner))
            && (first.from.min(second.from - 5000)..=second.from).contains(&finding.at_ms)
    };
    if let Some(told) = seen.iter().filter(is_same).max_by_key(|finding| finding.at_ms) {
        return told.clone();
    }
    let loss = cause_of_loss(first, world).or_else(|| cause_of_loss(second, world));
    let lost =
        loss.map(|(cause, at, _)| format!("; the lock was lost at {} ({cause})", truth.time(at)));
    let message = format!(
        "{} had two holders from {}. {} acquired it at {} and still held it when {} acquired it{}. \
         The server could not tell, so only a fenced resource is safe.",
        Text(&first.lock),
        truth.time(second.from),
        first.actor,
        truth.time(first.from),
        second.actor,
        lost.unwrap_or_default()
    );
    Finding {
        message,
        cause: loss.map(|(cause, ..)| cause),
        events: loss.iter().map(|&(.., seq)| seq).collect(),
        ..plain
    }
}

/// Failed unlocks of a lock whose layout the observer does not know.
fn unseen_losses(seen: &[Finding], world: &World, truth: &Truth) -> Vec<Finding> {
    let lost = truth
        .holds
        .iter()
        .filter(|hold| matches!(hold.ending, Ending::Answered { was_held: false, .. }));
    let is_unknown = |hold: &&TrueHold| {
        world.observer().trail().iter().all(|mark| *mark.lock != *hold.lock)
            && seen.iter().all(|f| f.kind != FindingKind::LostLock)
    };
    let finding = |hold: &TrueHold| {
        let (from, until) = (truth.time(hold.from), truth.time(hold.until));
        let message = format!(
            "{} tried to release {} at {until}, but had lost it since acquiring it at {from}.",
            hold.actor,
            Text(&hold.lock)
        );
        Finding::new(FindingKind::LostLock, hold.until, message)
            .about([&hold.lock[..]], [hold.actor.as_bytes()])
    };
    lost.take(MAX_PER_KIND).filter(is_unknown).map(finding).collect()
}

/// A mistake in a user's script makes every step throw, which must not look like a pass.
fn broken_script(truth: &Truth) -> Option<Finding> {
    let is_broken = |throw: &&Throw| {
        throw.cause.starts_with("ERR")
            && throw.cause.contains("@user_script")
            && !throw.cause.contains("Script attempted to access a")
    };
    let Throw { actor, at, step, cause } = truth.throws.iter().find(is_broken)?;
    let message = format!("{actor} could not {step}, because its script failed: {cause}");
    Some(Finding::new(FindingKind::Stuck, *at, message).about([], [actor.as_bytes()]))
}

/// The shortest cycle of waits from an actor back to itself.
fn cycle_through(start: usize, blockers: &[Vec<usize>]) -> Option<Vec<usize>> {
    let (mut reached_from, mut frontier) = (BTreeMap::new(), VecDeque::from([start]));
    while let Some(actor) = frontier.pop_front() {
        for &next in &blockers[actor] {
            if next == start {
                let path =
                    std::iter::successors(Some(actor), |actor| reached_from.get(actor).copied());
                return Some(path.collect::<Vec<_>>().into_iter().rev().collect());
            } else if *reached_from.entry(next).or_insert(actor) == actor
                && !frontier.contains(&next)
            {
                frontier.push_back(next);
            }
        }
    }
    None
}

/// Deadlocks, and the actors that never finished for some other reason.
fn stalls(seen: &[Finding], now: Millis, truth: &Truth, ends: &Ends) -> Vec<Finding> {
    let unfinished: Vec<usize> = ends.finished.iter().positions(|done| !done).collect();
    let blockers: Vec<Vec<usize>> = (0..truth.names.len())
        .map(|actor| truth.blockers(actor).into_iter().dedup().collect())
        .collect();
    let (mut findings, mut deadlocked) = (Vec::new(), BTreeSet::new());
    for &actor in &unfinished {
        if let Some(cycle) =
            (!deadlocked.contains(&actor)).then(|| cycle_through(actor, &blockers)).flatten()
        {
            let is_told = |f: &Finding| {
                f.kind == FindingKind::Deadlock && f.owners.contains(&truth.names[actor])
            };
            findings.extend((!seen.iter().any(is_told)).then(|| deadlock(&cycle, now, truth)));
            deadlocked.extend(cycle);
        }
    }
    // Whoever waits for a deadlocked actor is part of the same fault.
    while let Some(&behind) = unfinished
        .iter()
        .find(|a| !deadlocked.contains(a) && blockers[**a].iter().any(|b| deadlocked.contains(b)))
    {
        deadlocked.insert(behind);
    }
    let stuck = unfinished.iter().filter(|actor| !deadlocked.contains(actor)).take(MAX_PER_KIND);
    findings.extend(stuck.map(|&actor| self::stuck(actor, &blockers[actor], now, truth, ends)));
    findings
}

fn awaited(actor: usize, truth: &Truth) -> Option<&[u8]> {
    truth.blocked_on[actor].as_ref().map(|(lock, _)| &lock[..])
}

fn deadlock(cycle: &[usize], now: Millis, truth: &Truth) -> Finding {
    let waits = cycle.iter().circular_tuple_windows().map(|(&actor, &next)| {
        let lock = Text(awaited(actor, truth).unwrap_or_default());
        format!("{} waits for {lock}, which {} holds", truth.names[actor], truth.names[next])
    });
    let message =
        format!("Deadlock: {}. Take locks in one agreed order, or merge them.", waits.format("; "));
    let (locks, owners) = (
        cycle.iter().filter_map(|&a| awaited(a, truth)),
        cycle.iter().map(|&a| truth.names[a].as_bytes()),
    );
    Finding::new(FindingKind::Deadlock, now, message).about(locks, owners)
}

fn stuck(actor: usize, blockers: &[usize], now: Millis, truth: &Truth, ends: &Ends) -> Finding {
    let (name, at, lock) = (&truth.names[actor], truth.time(now), awaited(actor, truth));
    let holder = blockers.first().map(|&holder| format!(", which {} holds", truth.names[holder]));
    let waits =
        lock.map(|lock| format!(" It waits for {}{}.", Text(lock), holder.unwrap_or_default()));
    let when = if ends.is_cut_short {
        "when the run reached its limit of 20 million events"
    } else {
        "long after every fault was healed"
    };
    let message = format!("{name} had not finished at {at}, {when}.{}", waits.unwrap_or_default());
    Finding::new(FindingKind::Stuck, now, message).about(lock, [name.as_bytes()])
}
