//! Reading and editing lists by position or by value.

pub(super) mod ends;

use either::Either;

use super::prelude::*;
use super::ranks::{position, span};
use crate::errors::NO_SUCH_KEY;
use crate::value::List;

pub(super) fn commands() -> Vec<Command> {
    let row = |name, arity, flags, handler| command(name, arity, flags, Keys::ONE, handler);
    vec![
        row("llen", 2, FAST_READ, |cx, mut args| {
            Ok(Reply::count(cx.read(args.word()?)?.map_or(0, |list: &List| list.len())))
        }),
        row("lindex", 3, READ, get),
        row("lrange", 4, READ, range),
        row("lpos", -3, READ, find),
        row("lset", 4, GROW, set),
        row("linsert", 5, GROW, insert),
        row("lrem", 4, WRITE, remove),
        row("ltrim", 4, WRITE, trim),
    ]
}

fn get(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let Some(list) = cx.read::<List>(args.word()?)? else { return Ok(Reply::Null) };
    Ok(Reply::bulk_or_null(position(args.int()?, list.len()).map(|at| &list[at])))
}

fn range(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, first, last) = (args.word()?, args.int()?, args.int()?);
    let Some(list) = cx.read::<List>(key)? else { return Ok(Reply::Array(Vec::new())) };
    Ok(Reply::bulks(list.range(span(first, last, list.len()))))
}

/// The positions of `element` among the first `depth` from one end, nearest first.
fn occurrences(
    list: &List,
    element: &[u8],
    backwards: bool,
    depth: usize,
) -> impl Iterator<Item = usize> {
    let all = list.iter().enumerate();
    let all = if backwards { Either::Left(all.rev()) } else { Either::Right(all) };
    all.take(depth).filter(move |(_, other)| ***other == *element).map(|(at, _)| at)
}

fn find(cx: &mut Context, mut args: Args) -> Result<Reply> {
    const ZERO_RANK: Error = Error::new(
        "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... \
         or use negative to start from the end of the list",
    );
    let (key, element) = (args.word()?, args.word()?);
    let (mut rank, mut count, mut depth) = (1, None, 0);
    while let Some(option) = args.keyword() {
        match option.folded() {
            b"rank" => rank = args.int_between(-i64::MAX, i64::MAX)?,
            b"count" => count = Some(args.at_least(0, "ERR COUNT can't be negative")?),
            b"maxlen" => depth = args.at_least(0, "ERR MAXLEN can't be negative")?,
            _ => return Err(SYNTAX),
        }
        if rank == 0 {
            return Err(ZERO_RANK);
        }
    }
    let lists = cx.read::<List>(key)?.into_iter();
    let found = lists.flat_map(|list| occurrences(list, element, rank < 0, or_unlimited(depth)));
    let mut found = found.skip(rank.unsigned_abs() as usize - 1).map(Reply::count);
    Ok(match count {
        Some(count) => Reply::Array(found.take(or_unlimited(count)).collect()),
        None => found.next().unwrap_or(Reply::Null),
    })
}

fn set(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.word()?;
    let list = cx.write::<List>(key)?.ok_or(NO_SUCH_KEY)?;
    let at = position(args.int()?, list.len()).ok_or(Error::new("ERR index out of range"))?;
    list.replace(at, args.word()?);
    cx.announce(key, "lset");
    Ok(Reply::OK)
}

fn insert(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, offset) = (args.word()?, args.choice(&[("before", 0), ("after", 1)])?);
    let (pivot, element) = (args.word()?, args.word()?);
    let Some(list) = cx.write::<List>(key)? else { return Ok(Reply::Int(0)) };
    let Some(at) = list.iter().position(|other| **other == *pivot) else {
        return Ok(Reply::Int(-1));
    };
    list.insert(at + offset, element);
    let len = list.len();
    cx.announce(key, "linsert");
    Ok(Reply::count(len))
}

fn remove(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, count, element) =
        (args.word()?, args.int_between(-i64::MAX, i64::MAX)?, args.word()?);
    let limit = or_unlimited(count.unsigned_abs() as usize);
    cx.shrink(key, "lrem", |list| remove_nearest(list, element, count < 0, limit)).map(Reply::count)
}

/// Closes the gaps from the end that the search began at, so the rest of the list stays put.
fn remove_nearest(list: &mut List, element: &[u8], backwards: bool, limit: usize) -> usize {
    let len = list.len();
    let place = |depth: usize| if backwards { len - 1 - depth } else { depth };
    let Some(farthest) = occurrences(list, element, backwards, len).take(limit).last() else {
        return 0;
    };
    let mut removed = 0;
    for depth in (0..=place(farthest)).rev() {
        if *list[place(depth)] == *element {
            removed += 1;
        } else {
            list.swap(place(depth), place(depth + removed));
        }
    }
    list.remove(if backwards { len - removed..len } else { 0..removed });
    removed
}

fn trim(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, first, last) = (args.word()?, args.int()?, args.int()?);
    if let Some(list) = cx.write::<List>(key)? {
        let kept = span(first, last, list.len());
        list.remove(kept.end..list.len());
        list.remove(0..kept.start);
        cx.changed(key, "ltrim");
    }
    Ok(Reply::OK)
}
