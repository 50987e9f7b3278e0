//! A hash from owner to count, with an expiry: Redisson's plain, spin and fenced locks.

use locksim_node::Brief;

use super::{LockKind, Operations, is_thread, without_write_mark};
use crate::operation::{Act, Operation};
use crate::trace::{Probe, Trace};

pub(super) fn recognise<'a>(trace: &Trace<'a>, found: &mut Operations<'a>) {
    match trace
        .steps
        .iter()
        .find(|step| matches!(step.name, "hincrby" | "hset" | "hsetnx" | "hmset"))
    {
        Some(write) => found.extend(count_change(trace, write)),
        None => {
            let probes =
                trace.steps.iter().enumerate().filter(|(_, step)| seeks_owner(trace, step));
            found.extend(probes.filter_map(|(at, probe)| after_probe(trace, probe, at)));
        }
    }
}

/// `HGET` reads all sorts of fields, so it counts only where an argument names the field.
fn seeks_owner(trace: &Trace, step: &Probe) -> bool {
    step.name == "hexists" || (step.name == "hget" && trace.args().any(|arg| arg == step.second))
}

/// What the script learnt about whether anyone holds the lock; only an acquire needs to know.
fn is_taken(trace: &Trace, lock: &[u8]) -> Option<bool> {
    trace.on(lock).find(|step| matches!(step.name, "exists" | "hlen")).map(|step| !step.missed())
}

fn count_change<'a>(trace: &Trace<'a>, write: &Probe<'a>) -> Option<Operation<'a>> {
    let (lock, owner) = (write.key, write.second);
    let is_own =
        || trace.on(lock).any(|s| seeks_owner(trace, s) && s.second == owner && !s.missed());
    let was_free = || is_taken(trace, lock) == Some(false);
    let count = if write.name == "hincrby" { write.int()? } else { 1 };
    let (act, kind) = match write.third {
        b"1" if trace.on(lock).any(Probe::sets_expiry) && (was_free() || is_own()) => {
            let is_fenced = trace.steps.iter().any(|step| step.name == "incr");
            (Act::Granted(count), if is_fenced { LockKind::Fenced } else { LockKind::Plain })
        }
        b"-1" if write.name == "hincrby" && is_own() => {
            let is_silent = count == 0 && !trace.steps.iter().any(Probe::publishes);
            let is_spin = is_silent && trace.checks_latch(lock);
            (Act::Released(count), if is_spin { LockKind::Spin } else { LockKind::Plain })
        }
        _ => return None,
    };
    let is_sure = matches!(act, Act::Granted(_)) || is_thread(owner);
    Some(Operation { is_sure, ..Operation::new(kind, write, owner, act) })
}

/// A script that looks for an owner and leaves the count alone.
fn after_probe<'a>(trace: &Trace<'a>, probe: &Probe<'a>, at: usize) -> Option<Operation<'a>> {
    let (lock, next) = (probe.key, trace.steps.get(at + 1).filter(|step| step.key == probe.key));
    let act = match next {
        _ if probe.hit_wrong_type() => Act::Clashed,
        Some(next) if !probe.missed() && next.sets_expiry() => Act::Renewed,
        _ if !probe.missed() || (probe.name == "hget" && trace.wrote(lock)) => return None,
        Some(next) if matches!(next.name, "pttl" | "ttl") => {
            Act::Refused(next.int().filter(|_| next.name == "pttl"))
        }
        _ if trace.checks_latch(lock) => Act::ReleaseMissed { fresh: true },
        _ if is_taken(trace, lock) == Some(true) && trace.has_number_arg() => Act::Refused(None),
        _ if trace.has_number_arg() && trace.reply() != Brief::Null => Act::RenewalMissed,
        _ => Act::ReleaseMissed { fresh: false },
    };
    // A write lock is renewed by the same script as a plain one.
    let owner = without_write_mark(probe.second);
    Some(Operation {
        is_sure: is_thread(owner),
        ..Operation::new(LockKind::Plain, probe, owner, act)
    })
}
