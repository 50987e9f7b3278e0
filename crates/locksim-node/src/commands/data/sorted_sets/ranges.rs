//! Reading, counting, copying and removing runs of a sorted set's members.

use std::ops::Range;

use either::Either;

use super::bounds::{Bounds, By};
use super::listing;
use crate::commands::data::prelude::*;
use crate::commands::data::store_collection;
use crate::value::SortedSet;

pub(crate) fn commands() -> Vec<Command> {
    let reader = |name, handler| command(name, -4, READ, Keys::ONE, handler);
    let row = |name, flags, handler| command(name, 4, flags, Keys::ONE, handler);
    vec![
        reader("zrange", |cx, args| range(cx, args, None, None)),
        reader("zrevrange", |cx, args| range(cx, args, Some(By::Rank), Some(true))),
        reader("zrangebyscore", |cx, args| range(cx, args, Some(By::Score), Some(false))),
        reader("zrevrangebyscore", |cx, args| range(cx, args, Some(By::Score), Some(true))),
        reader("zrangebylex", |cx, args| range(cx, args, Some(By::Name), Some(false))),
        reader("zrevrangebylex", |cx, args| range(cx, args, Some(By::Name), Some(true))),
        command("zrangestore", -5, GROW, TWO_KEYS, store),
        row("zcount", FAST_READ, |cx, args| count(cx, args, By::Score)),
        row("zlexcount", FAST_READ, |cx, args| count(cx, args, By::Name)),
        row("zremrangebyrank", WRITE, |cx, args| remove(cx, args, By::Rank)),
        row("zremrangebyscore", WRITE, |cx, args| remove(cx, args, By::Score)),
        row("zremrangebylex", WRITE, |cx, args| remove(cx, args, By::Name)),
    ]
}

/// An option that the command's name has settled cannot be given.
#[derive(Default)]
struct Query {
    by: Option<By>,
    reversed: Option<bool>,
    stores: bool,
    with_scores: bool,
    limit: Option<(i64, i64)>,
}

impl Query {
    fn read<'a>(&mut self, mut args: Args<'a>) -> Result<Bounds<'a>> {
        let (from, to) = (args.word()?, args.word()?);
        while let Some(option) = args.keyword() {
            match option.folded() {
                b"withscores" if !self.stores => self.with_scores = true,
                b"limit" if args.len() >= 2 => self.limit = Some((args.int()?, args.int()?)),
                b"rev" if self.reversed.is_none() => self.reversed = Some(true),
                b"byscore" if self.by.is_none() => self.by = Some(By::Score),
                b"bylex" if self.by.is_none() => self.by = Some(By::Name),
                _ => return Err(SYNTAX),
            }
        }
        let by = self.by.unwrap_or(By::Rank);
        if by == By::Rank && self.limit.take().is_some_and(|(_, count)| count != -1) {
            return Err(Error::new(
                "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX",
            ));
        }
        if by == By::Name && self.with_scores {
            return Err(Error::new(
                "ERR syntax error, WITHSCORES not supported in combination with BYLEX",
            ));
        }
        Bounds::parse(by, from, to, self.reversed == Some(true))
    }

    fn select<'a>(
        &self,
        set: &'a SortedSet,
        bounds: &Bounds,
    ) -> impl Iterator<Item = (&'a [u8], f64)> + use<'a> {
        let Range { start, end } = bounds.ranks(set);
        // A negative offset skips everything, and a negative count takes everything.
        let at_most = |wanted: i64, most: usize| usize::try_from(wanted).unwrap_or(most).min(most);
        let (offset, count) = self.limit.unwrap_or((0, -1));
        let skipped = at_most(offset, end - start);
        let taken = at_most(count, end - start - skipped);
        if self.reversed == Some(true) {
            Either::Left(set.range(end - skipped - taken..end - skipped).rev())
        } else {
            Either::Right(set.range(start + skipped..start + skipped + taken))
        }
    }
}

fn range(cx: &Context, mut args: Args, by: Option<By>, reversed: Option<bool>) -> Result<Reply> {
    let mut query = Query { by, reversed, ..Query::default() };
    let (key, bounds) = (args.word()?, query.read(args)?);
    let Some(set) = cx.read(key)? else { return Ok(Reply::Array(Vec::new())) };
    Ok(listing(query.select(set, &bounds), query.with_scores))
}

fn store(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let mut query = Query { stores: true, ..Query::default() };
    let (target, source, bounds) = (args.word()?, args.word()?, query.read(args)?);
    let selected = cx.read(source)?.into_iter().flat_map(|set| query.select(set, &bounds));
    let set = SortedSet::of(selected, cx.limits().sorted_set);
    Ok(store_collection(cx, target, set))
}

fn count(cx: &Context, mut args: Args, by: By) -> Result<Reply> {
    let (key, bounds) = (args.word()?, Bounds::parse(by, args.word()?, args.word()?, false)?);
    Ok(Reply::count(cx.read(key)?.map_or(0, |set| bounds.ranks(set).len())))
}

fn remove(cx: &mut Context, mut args: Args, by: By) -> Result<Reply> {
    let (key, bounds) = (args.word()?, Bounds::parse(by, args.word()?, args.word()?, false)?);
    let remove_all = |set: &mut SortedSet| {
        let ranks = bounds.ranks(set);
        ranks.clone().rev().for_each(|rank| drop(set.remove_rank(rank)));
        ranks.len()
    };
    cx.shrink(key, cx.command.name, remove_all).map(Reply::count)
}
