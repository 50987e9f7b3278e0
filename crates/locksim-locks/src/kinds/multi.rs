//! Redisson's faster multi lock: one hash for a group, with each member's owner, count and
//! deadline in fields. The deadlines follow the client's clock.

use locksim_node::{Brief, SMALLEST_TIMESTAMP};
use locksim_resp::number::parse_int;

use super::{LockKind, Operations, Presence, is_thread, owner_in_args};
use crate::operation::{Act, Mode, Operation};
use crate::trace::{Probe, Trace};

const COUNT: &[u8] = b":lock_count";
const DEADLINE: &[u8] = b":expire_time";

/// Splits `<member>:<owner><suffix>`.
fn member_and_owner<'a>(field: &'a [u8], suffix: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let field = field.strip_suffix(suffix)?;
    let colon = field.iter().enumerate().rev().filter(|&(_, &byte)| byte == b':').nth(1)?.0;
    Some((&field[..colon], &field[colon + 1..]))
}

pub(super) fn holders<'a>(fields: &[(&'a [u8], &'a [u8])]) -> Vec<Presence<'a>> {
    let current: std::collections::BTreeSet<_> = fields.iter().copied().collect();
    let holder = |&(field, count)| {
        let (member, owner) =
            member_and_owner(field, COUNT).filter(|pair| current.contains(pair))?;
        Some((owner, Mode::Member(member.into()), parse_int(count)?))
    };
    fields.iter().filter_map(holder).collect()
}

pub(super) fn recognise<'a>(trace: &Trace<'a>, found: &mut Operations<'a>) {
    let Some((&lock, owner)) = trace.keys().first().zip(owner_in_args(trace)) else { return };
    // One is the client's time, and a smaller one a lease.
    let numbers = || trace.args().filter_map(parse_int);
    let Some(first) = trace.on(lock).next().filter(|_| numbers().any(|n| n >= SMALLEST_TIMESTAMP))
    else {
        return;
    };
    let is_foreign = |step: &Probe| matches!(step.name, "lindex" | "hexists" | "zscore");
    if !matches!(first.name, "exists" | "hget") || trace.steps.iter().any(is_foreign) {
        return;
    }
    let lease = numbers().find(|number| (1..SMALLEST_TIMESTAMP).contains(number));
    let mut push = |member: &[u8], act| {
        let mode = Mode::Member(member.into());
        let is_sure = matches!(act, Act::Granted(_) | Act::Clashed);
        found.push(Operation {
            mode,
            lease,
            is_sure,
            ..Operation::new(LockKind::Multi, first, owner, act)
        });
    };
    let counted = trace.on(lock).filter(|step| step.name == "hincrby");
    let counted: Vec<(&[u8], &Probe)> =
        counted.filter_map(|step| Some((member_and_owner(step.second, COUNT)?.0, step))).collect();
    for &(member, step) in &counted {
        let count = step.int().unwrap_or_default();
        push(member, if step.third == b"-1" { Act::Released(count) } else { Act::Granted(count) });
    }
    if trace.checks_latch(lock) {
        let members = trace.args().skip(6).filter(|m| counted.iter().all(|(done, _)| done != m));
        members.for_each(|member| push(member, Act::ReleaseMissed { fresh: true }));
    } else if counted.is_empty() && lease.is_some() {
        attempt_or_renewal(trace, lock, owner)
            .into_iter()
            .for_each(|(member, act)| push(member, act));
    }
}

/// Both read each member's owner. An attempt then reads a rival's deadline, a renewal its own.
fn attempt_or_renewal<'a>(trace: &Trace<'a>, lock: &[u8], owner: &[u8]) -> Vec<(&'a [u8], Act)> {
    if let Some(probe) = trace.on(lock).find(|step| step.hit_wrong_type()) {
        return vec![(probe.second, Act::Clashed)];
    }
    let deadlines = trace.on(lock).filter(|step| step.name == "hget");
    let read: Vec<_> = deadlines.filter_map(|s| member_and_owner(s.second, DEADLINE)).collect();
    if let Some(&(member, _)) = read.iter().find(|(_, rival)| *rival != owner && is_thread(rival)) {
        let told = if let Brief::Int(ttl) = trace.reply() { ttl } else { 0 };
        return vec![(member, Act::Refused(Some(told).filter(|&ttl| ttl > 0)))];
    }
    let act = if trace.find("pttl", lock).is_some() { Act::Renewed } else { Act::RenewalMissed };
    trace.args().skip(3).map(|member| (member, act)).collect()
}
