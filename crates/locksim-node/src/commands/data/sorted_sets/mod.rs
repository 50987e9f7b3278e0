//! Single members of sorted sets, and their ends.

pub(super) mod add;
pub(super) mod algebra;
mod bounds;
pub(super) mod ranges;

use super::cardinality;
use super::popping::End::{self, Back, Front};
use super::popping::{
    self, KEYS_THEN_TIMEOUT, Poppable, blocking_pop, flatten, multi_pop, read_count,
};
use super::prelude::*;
use super::sampling::random_members;
use super::scan::{Target, scan_collection};
use crate::errors::wrong_arity;
use crate::value::SortedSet;
use locksim_resp::number::format_double;

pub(super) fn commands() -> Vec<Command> {
    let row = |name, arity, flags, handler| command(name, arity, flags, Keys::ONE, handler);
    let waiter =
        |name, handler| command(name, -3, FAST_WRITE | F::BLOCKING, KEYS_THEN_TIMEOUT, handler);
    let counted = |position| Keys::NONE.counted_at(position, 1);
    vec![
        row("zadd", -4, FAST_GROW, |cx, args| add::add(cx, args, false)),
        row("zincrby", 4, FAST_GROW, |cx, args| add::add(cx, args, true)),
        row("zrem", -3, FAST_WRITE, remove),
        row("zcard", 2, FAST_READ, cardinality::<SortedSet>),
        row("zscore", 3, FAST_READ, |cx, mut args| Ok(score(cx.read(args.word()?)?, args.word()?))),
        row("zmscore", -3, FAST_READ, scores),
        row("zrank", -3, FAST_READ, |cx, args| rank(cx, args, Front)),
        row("zrevrank", -3, FAST_READ, |cx, args| rank(cx, args, Back)),
        row("zpopmin", -2, FAST_WRITE, |cx, args| pop(cx, args, Front)),
        row("zpopmax", -2, FAST_WRITE, |cx, args| pop(cx, args, Back)),
        waiter("bzpopmin", |cx, args| blocking_pop::<SortedSet>(cx, args, Front)),
        waiter("bzpopmax", |cx, args| blocking_pop::<SortedSet>(cx, args, Back)),
        command("zmpop", -4, WRITE, counted(1), multi_pop::<SortedSet>),
        command("bzmpop", -5, WRITE | F::BLOCKING, counted(2), multi_pop::<SortedSet>),
        row("zrandmember", -2, READ, |cx, args| {
            random_members::<SortedSet>(cx, args, Some("withscores"), Reply::Double)
        })
        .tips(VARIES),
        row("zscan", -3, READ, scan).tips(VARIES),
    ]
}

fn listing<'a>(entries: impl Iterator<Item = (&'a [u8], f64)>, with_scores: bool) -> Reply {
    if !with_scores {
        return Reply::bulks(entries.map(|(member, _)| member));
    }
    Reply::Pairs(entries.map(|(name, score)| (Reply::bulk(name), Reply::Double(score))).collect())
}

fn remove(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, members) = (args.word()?, args.rest().iter());
    cx.shrink(key, "zrem", |set: &mut SortedSet| {
        members.filter(|member| set.remove(member)).count()
    })
    .map(Reply::count)
}

fn score(set: Option<&SortedSet>, member: &[u8]) -> Reply {
    set.and_then(|set| set.score(member)).map_or(Reply::Null, Reply::Double)
}

fn scores(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let set = cx.read(args.word()?)?;
    Ok(Reply::Array(args.rest().iter().map(|member| score(set, member)).collect()))
}

fn rank(cx: &mut Context, mut args: Args, from: End) -> Result<Reply> {
    let (key, member) = (args.word()?, args.word()?);
    let with_score = match args.len() {
        0 => false,
        1 => args.choice(&[("withscore", true)])?,
        _ => return Err(wrong_arity(cx.command.name)),
    };
    let set = cx.read::<SortedSet>(key)?;
    let rank = set.and_then(|set| {
        set.rank(member).map(|rank| if from == Front { rank } else { set.len() - 1 - rank })
    });
    Ok(match (rank.map(Reply::count), with_score) {
        (Some(rank), true) => Reply::Array(vec![rank, score(set, member)]),
        (None, true) => Reply::NullArray,
        (rank, false) => rank.unwrap_or(Reply::Null),
    })
}

impl Poppable for SortedSet {
    const ENDS: [(&str, End); 2] = [("min", Front), ("max", Back)];
    const EVENTS: [&str; 2] = ["zpopmin", "zpopmax"];

    fn pop(&mut self, end: End, count: usize) -> Vec<Reply> {
        let popped = (0..count.min(self.len())).map(|_| {
            let (member, score) = self.remove_rank(if end == Front { 0 } else { self.len() - 1 });
            Reply::Array(vec![Reply::bulk(member), Reply::Double(score)])
        });
        popped.collect()
    }
}

fn pop(cx: &mut Context, mut args: Args, end: End) -> Result<Reply> {
    let (key, count) = (args.word()?, read_count(args)?);
    let popped = popping::pop::<SortedSet>(cx, key, end, count.unwrap_or(1))?;
    let mut parts = flatten(popped.unwrap_or_default());
    Ok(match count {
        Some(_) => Reply::Pairs(std::iter::from_fn(|| parts.next().zip(parts.next())).collect()),
        None => Reply::Array(parts.collect()),
    })
}

fn scan(cx: &mut Context, args: Args) -> Result<Reply> {
    let show = |score| Some(Reply::Bulk(format_double(score).into()));
    scan_collection::<SortedSet>(cx, args, Target::Members, show)
}
