//! Redisson's read/write lock: a hash with a `mode`, readers, and an owner marked `:write`.

use itertools::Itertools;
use locksim_node::Brief;
use locksim_resp::number::parse_int;

use super::{LockKind, Operations, Presence, is_thread, without_write_mark};
use crate::operation::{Act, Mode, Operation};
use crate::trace::{Probe, Trace};

const MODE: &[u8] = b"mode";

fn owner_and_mode(field: &[u8]) -> (&[u8], Mode) {
    let owner = without_write_mark(field);
    (owner, if owner == field { Mode::Read } else { Mode::Exclusive })
}

pub(super) fn holders<'a>(fields: &[(&'a [u8], &'a [u8])]) -> Vec<Presence<'a>> {
    let holder = |&(field, count)| {
        let (owner, mode) = owner_and_mode(field);
        Some((owner, mode, parse_int(count)?))
    };
    fields.iter().filter_map(holder).collect()
}

pub(super) fn recognise<'a>(trace: &Trace<'a>, found: &mut Operations<'a>) {
    let Some(first) = trace.steps.iter().find(|step| step.name == "hget") else { return };
    if first.second == MODE {
        found.extend(acquire_or_release(trace, first));
    } else if is_thread(first.second) && trace.has_number_arg() {
        found.extend(read_renewals(trace));
    }
}

fn operation<'a>(step: &Probe<'a>, field: &'a [u8], act: Act) -> Operation<'a> {
    let (owner, mode) = owner_and_mode(field);
    Operation { mode, ..Operation::new(LockKind::ReadWrite, step, owner, act) }
}

fn acquire_or_release<'a>(trace: &Trace<'a>, mode: &Probe<'a>) -> Option<Operation<'a>> {
    let lock = mode.key;
    // A writer that readers block names itself in no command.
    let field = trace.args().find(|arg| is_thread(arg))?;
    let is_count = |step: &&Probe| matches!(step.name, "hset" | "hincrby") && step.second == field;
    let act = match trace.on(lock).find(is_count) {
        _ if mode.hit_wrong_type() => Act::Clashed,
        Some(write) if write.third == b"-1" => Act::Released(write.int()?),
        Some(write) if write.name == "hset" => Act::Granted(1),
        Some(write) => Act::Granted(write.int()?),
        None => match (trace.find("pttl", lock), trace.reply()) {
            (Some(ttl), Brief::Int(_)) => Act::Refused(ttl.int()),
            _ => Act::ReleaseMissed { fresh: trace.checks_latch(lock) },
        },
    };
    // Each read hold has a key of its own for its lease; the hash lives as long as the longest.
    let own_expiry = trace.steps.iter().find(|step| step.name == "pexpire" && step.key != lock);
    let lease = own_expiry.and_then(|step| parse_int(step.second));
    Some(Operation { lease, ..operation(mode, field, act) })
}

/// A renewal reads the count of each owner that it was given, and then extends the hash.
fn read_renewals<'a>(trace: &Trace<'a>) -> Vec<Operation<'a>> {
    let asked: Vec<&[u8]> = trace.args().filter(|arg| is_thread(arg)).collect();
    let is_asked = |step: &&Probe| step.name == "hget" && asked.contains(&step.second);
    let renewal = |probe: &Probe<'a>| {
        let act = match probe.missed() {
            true => Act::RenewalMissed,
            false => trace.on(probe.key).any(Probe::sets_expiry).then_some(Act::Renewed)?,
        };
        Some(Operation { is_sure: false, ..operation(probe, probe.second, act) })
    };
    let probes = trace.steps.iter().filter(is_asked).unique_by(|step| (step.key, step.second));
    probes.filter_map(renewal).collect()
}
