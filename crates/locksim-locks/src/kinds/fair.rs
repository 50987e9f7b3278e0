//! Redisson's fair lock: a reentrant hash beside a queue of waiters and their deadlines.

use locksim_node::Brief;

use super::{LockKind, Operations, owner_in_args, reentrant};
use crate::names::without_braces;
use crate::operation::{Act, Operation};
use crate::trace::{Probe, Trace};

const QUEUE_PREFIX: &[u8] = b"redisson_lock_queue:";

pub(super) fn recognise<'a>(trace: &Trace<'a>, found: &mut Operations<'a>) {
    let keys = trace.keys();
    let Some((&lock, owner)) = keys.first().zip(owner_in_args(trace)) else { return };
    let Some(exists) = trace.find("exists", lock) else {
        return found.extend(withdrawal(trace, owner));
    };
    if trace.wrote(lock) {
        reentrant::recognise(trace, found);
        return found.iter_mut().for_each(|operation| operation.kind = LockKind::Fair);
    }
    let fresh = trace.checks_latch(lock);
    let act = match (trace.find("hexists", lock), trace.reply()) {
        (Some(probe), _) if probe.hit_wrong_type() => Act::Clashed,
        (Some(_), Brief::Int(ttl)) => Act::Refused(Some(ttl)),
        (Some(_), Brief::Null) => Act::ReleaseMissed { fresh },
        // Unlocking a fair lock that has vanished answers as if it had worked.
        (None, _) if exists.missed() => Act::ReleaseMissed { fresh },
        _ => return,
    };
    found.push(Operation::new(LockKind::Fair, exists, owner, act));
}

/// A waiter that gives up touches only the queue, whose name holds the lock's.
fn withdrawal<'a>(trace: &Trace<'a>, owner: &'a [u8]) -> Option<Operation<'a>> {
    let removal = trace.steps.iter().find(|step| step.name == "lrem" && step.third == owner)?;
    let name = removal.key.strip_prefix(QUEUE_PREFIX)?;
    let key = without_braces(name).unwrap_or(name);
    Some(Operation::new(LockKind::Fair, &Probe { key, ..*removal }, owner, Act::Withdrew))
}
