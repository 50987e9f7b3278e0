//! The `SET NX PX` family: a string that holds its owner's token, and is renewed or deleted only
//! after the token is compared.

use locksim_node::Brief;
use locksim_resp::number::parse_int;

use super::{LockKind, Operations};
use crate::operation::{Act, Operation};
use crate::trace::{Probe, Trace};

pub(super) fn recognise<'a>(trace: &Trace<'a>, found: &mut Operations<'a>) {
    found.extend(trace.steps.iter().filter_map(conditional_command));
    // A script that touches other types is no lock of this kind.
    let is_plain = |step: &Probe| {
        matches!(step.name, "get" | "exists" | "set" | "psetex" | "setex" | "pttl" | "ttl" | "incr")
            || step.sets_expiry()
            || step.deletes()
            || step.publishes()
    };
    if trace.is_script && found.is_empty() && trace.steps.iter().all(is_plain) {
        let probes = trace.steps.iter().filter(|step| matches!(step.name, "get" | "exists"));
        found.extend(probes.filter_map(|probe| comparison(trace, probe)));
    }
}

/// A cache is filled with `SET NX` too, so only a comparison of tokens shows a lock for sure.
fn operation<'a>(step: &Probe<'a>, token: &'a [u8], act: Act) -> Operation<'a> {
    let is_sure = matches!(act, Act::Released(_) | Act::Renewed);
    Operation { is_sure, ..Operation::new(LockKind::Setnx, step, token, act) }
}

fn conditional_command<'a>(step: &Probe<'a>) -> Option<Operation<'a>> {
    let worked = step.call.replicated;
    let (token, act) = match step.name {
        "set" | "setnx" if step.hit_wrong_type() => (step.second, Act::Clashed),
        "set" | "setnx" if matches!(step.call.reply(), Brief::Error(_)) => return None,
        "set" if step.option("nx").is_none() => {
            let token = step.option("ifeq").filter(|&token| token == step.second)?;
            (token, if worked { Act::Renewed } else { Act::RenewalMissed })
        }
        "set" | "setnx" => (step.second, if worked { Act::Granted(1) } else { Act::Refused(None) }),
        "delex" => {
            let missed = Act::ReleaseMissed { fresh: false };
            (step.option("ifeq")?, if worked { Act::Released(0) } else { missed })
        }
        _ => return None,
    };
    Some(operation(step, token, act))
}

/// A script that reads the key, and acts on what it finds.
fn comparison<'a>(trace: &Trace<'a>, probe: &Probe<'a>) -> Option<Operation<'a>> {
    let own = probe.text().filter(|token| trace.args().any(|arg| arg == *token));
    let word = || trace.args().find(|arg| parse_int(arg).is_none());
    // Where every argument is a number, the token comes first.
    let named = || word().or(trace.args().next());
    let has_lease = trace.args().any(|arg| parse_int(arg).is_some() && Some(arg) != named());
    let (token, act) = match (trace.on(probe.key).find(|step| step.call.replicated), own) {
        _ if probe.hit_wrong_type() => (named()?, Act::Clashed),
        (Some(write), Some(token)) if write.deletes() => (token, Act::Released(0)),
        (Some(write), Some(token)) if write.sets_expiry() || stored(write) == Some(token) => {
            (token, Act::Renewed)
        }
        (Some(write), None) if probe.missed() => {
            (stored(write).filter(|&token| Some(token) == word())?, Act::Granted(1))
        }
        (None, None) if probe.name == "exists" && probe.missed() => return None,
        (None, None) if probe.name == "exists" => (named()?, Act::Refused(None)),
        (None, None) if !has_lease => (named()?, Act::ReleaseMissed { fresh: false }),
        // Either an attempt that finds a rival or a renewal; false is the usual answer of the first.
        (None, None) if trace.reply() == Brief::Null && !probe.missed() => {
            (named()?, Act::Refused(None))
        }
        (None, None) => (named()?, Act::RenewalMissed),
        _ => return None,
    };
    let reads_first = matches!(act, Act::Granted(_)) || !probe.missed();
    Some(Operation { reads_first, ..operation(probe, token, act) })
}

fn stored<'a>(write: &Probe<'a>) -> Option<&'a [u8]> {
    match write.name {
        "set" => Some(write.second),
        "setex" | "psetex" => Some(write.third),
        _ => None,
    }
}
