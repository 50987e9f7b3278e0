//! Redisson's semaphores: a counter whose permits have no owners. It looks like any other counter
//! until a script publishes on its channel.

use locksim_resp::number::parse_int;

use super::{LockKind, Operations};
use crate::operation::{Act, Operation};
use crate::trace::{Probe, Trace};

const CHANNEL_PREFIX: &[u8] = b"redisson_sc:";

pub(super) fn recognise<'a>(trace: &Trace<'a>, found: &mut Operations<'a>) {
    let Some(&counter) = trace.keys().first() else { return };
    let Some(first) = trace.on(counter).next() else { return };
    let is_sure = trace.steps.iter().any(|s| s.publishes() && s.key.starts_with(CHANNEL_PREFIX));
    let change = |step: &Probe| match step.name {
        "decrby" => parse_int(step.second),
        "incrby" => parse_int(step.second)?.checked_neg(),
        _ => None,
    };
    let mut acts: Vec<Act> = trace.on(counter).filter_map(change).map(Act::Permits).collect();
    if acts.is_empty() && is_sure {
        acts.push(Act::Permits(0));
    }
    let operation =
        |act| Operation { is_sure, ..Operation::new(LockKind::Semaphore, first, b"", act) };
    found.extend(acts.into_iter().map(operation));
}
