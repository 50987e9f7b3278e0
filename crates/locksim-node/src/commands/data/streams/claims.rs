//! `XCLAIM` and `XAUTOCLAIM`.

use super::ids::{self, show, show_entry};
use super::{Member, Workplace, find_group, no_group};
use crate::Millis;
use crate::commands::budget::Budget;
use crate::commands::data::prelude::*;
use crate::value::stream::Id;

struct Claim<'a> {
    member: Member<'a>,
    now: Millis,
    min_idle: Millis,
    delivered_at: Millis,
    deliveries: Option<i64>,
    force: bool,
    only_ids: bool,
}

enum Outcome {
    Claimed(Reply),
    /// It was pending, but its entry had been deleted.
    Gone,
    Left,
}

fn read_number(cx: &Context, args: &mut Args, name: &str) -> Result<i64> {
    let invalid = || format!("ERR Invalid {name} argument for {}", cx.command.name.to_uppercase());
    args.int().map_err(|_| invalid().into())
}

impl<'a> Claim<'a> {
    fn read(cx: &Context, args: &mut Args<'a>) -> Result<Self> {
        Ok(Self {
            member: Member { key: args.word()?, group: args.word()?, consumer: args.word()? },
            now: cx.now,
            min_idle: read_number(cx, args, "min-idle-time")?,
            delivered_at: cx.now,
            deliveries: None,
            force: false,
            only_ids: false,
        })
    }

    /// Gives the id that `LASTID` names.
    fn read_options(&mut self, cx: &Context, mut args: Args) -> Result<Id> {
        let (mut last, mut time) = (Id::ZERO, cx.now);
        while let Some(option) = args.keyword() {
            match (option.folded(), args.len()) {
                (b"force", _) => self.force = true,
                (b"justid", _) => self.only_ids = true,
                (b"idle", 1..) => {
                    time = cx.now.wrapping_sub(read_number(cx, &mut args, "IDLE option")?)
                }
                (b"time", 1..) => time = read_number(cx, &mut args, "TIME option")?,
                (b"retrycount", 1..) => {
                    let count = read_number(cx, &mut args, "RETRYCOUNT option")?;
                    self.deliveries = (count >= 0).then_some(count);
                }
                (b"lastid", 1..) => last = ids::parse(args.word()?)?,
                _ => {
                    return Err(Error::quoting(
                        "ERR Unrecognized XCLAIM option '",
                        option.raw,
                        "'",
                    ));
                }
            }
        }
        self.delivered_at = if (0..=cx.now).contains(&time) { time } else { cx.now };
        Ok(last)
    }

    fn attempt(&self, Workplace { entries, group, .. }: &mut Workplace, id: Id) -> Outcome {
        let Some(entry) = entries.get(id) else {
            return if group.acknowledge(id) { Outcome::Gone } else { Outcome::Left };
        };
        let old = match group.pending().get(&id) {
            Some(pending) if pending.claimable_at(self.min_idle) <= self.now => pending.deliveries,
            None if self.force => 1,
            _ => return Outcome::Left,
        };
        let deliveries = self.deliveries.unwrap_or(old.saturating_add((!self.only_ids).into()));
        group.assign(id, Some(self.member.consumer), self.delivered_at, deliveries);
        group.mark_active(self.member.consumer, self.now);
        Outcome::Claimed(if self.only_ids { show(id) } else { show_entry(entry) })
    }
}

pub(super) fn claim(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name) = (args.rest()[0], args.rest()[1]);
    find_group(cx, key, name)?.ok_or_else(|| no_group(key, name, ""))?;
    let mut claim = Claim::read(cx, &mut args)?;
    let ids: Vec<Id> = args.rest().iter().map_while(|text| ids::parse(text).ok()).collect();
    args.take(ids.len());
    let last = claim.read_options(cx, args)?;
    let mut place = claim.member.arrive(cx)?;
    place.group.last_delivered = place.group.last_delivered.max(last);
    let claimed = ids.into_iter().filter_map(|id| match claim.attempt(&mut place, id) {
        Outcome::Claimed(reply) => Some(reply),
        Outcome::Gone | Outcome::Left => None,
    });
    let mut budget = Budget::new();
    let claimed = claimed.map(|reply| budget.spend_on(&reply).and(Ok(reply)));
    claimed.collect::<Result<_>>().map(Reply::Array)
}

pub(super) fn claim_idle(cx: &mut Context, mut args: Args) -> Result<Reply> {
    /// How many pending entries it looks at for each that it may claim.
    const EFFORT: usize = 10;
    let mut claim = Claim::read(cx, &mut args)?;
    let (start, mut count) = (ids::parse_start(args.word()?)?, 100);
    while let Some(option) = args.keyword() {
        match (option.folded(), args.len()) {
            (b"justid", _) => claim.only_ids = true,
            (b"count", 1..) => {
                let given = args.int_between(1, i64::MAX / 16);
                count = given.map_err(|_| Error::new("ERR COUNT must be > 0"))? as usize;
            }
            _ => return Err(SYNTAX),
        }
    }
    Ok(sweep(&claim, claim.member.arrive(cx)?, start, count, count * EFFORT))
}

fn sweep(claim: &Claim, mut place: Workplace, start: Id, count: usize, attempts: usize) -> Reply {
    let seek = |place: &Workplace, from: Id| Some(*place.group.pending().range(from..).next()?.0);
    let (mut claimed, mut gone, mut cursor) = (Vec::new(), Vec::new(), seek(&place, start));
    for _ in 0..attempts {
        let Some(id) = cursor.filter(|_| claimed.len() + gone.len() < count) else { break };
        match claim.attempt(&mut place, id) {
            Outcome::Claimed(reply) => claimed.push(reply),
            Outcome::Gone => gone.push(show(id)),
            Outcome::Left => {}
        }
        cursor = id.next().and_then(|next| seek(&place, next));
    }
    Reply::Array(vec![show(cursor.unwrap_or(Id::ZERO)), Reply::Array(claimed), Reply::Array(gone)])
}
