use either::Either;

use self::Operation::{Difference, Intersection, Union};
use super::popping::read_count;
use super::prelude::*;
use super::sampling::{distinct, random_members};
use super::scan::{Target, scan_collection};
use super::{cardinality, store_collection};
use crate::StableSet;
use crate::value::Set;

pub(super) fn commands() -> Vec<Command> {
    let row = |name, arity, flags, handler| command(name, arity, flags, Keys::ONE, handler);
    let reader = |name, handler| command(name, -2, READ, Keys::ALL, handler).tips(UNORDERED);
    let writer = |name, handler| command(name, -3, GROW, Keys::ALL, handler);
    vec![
        row("sadd", -3, FAST_GROW, |cx, mut args| add(cx, args.word()?, args.rest())),
        row("srem", -3, FAST_WRITE, |cx, mut args| {
            remove(cx, args.word()?, args.rest(), "srem").map(Reply::count)
        }),
        row("spop", -2, FAST_WRITE, pop).tips(VARIES),
        command("smove", 4, FAST_WRITE, TWO_KEYS, move_member),
        row("scard", 2, FAST_READ, cardinality::<Set>),
        row("sismember", 3, FAST_READ, |cx, mut args| {
            Ok(has(cx.read(args.word()?)?, args.word()?))
        }),
        row("smismember", -3, FAST_READ, has_each),
        row("smembers", 2, READ, |cx, args| list(cx, args, Intersection)).tips(UNORDERED),
        row("srandmember", -2, READ, |cx, args| {
            random_members::<Set>(cx, args, None, |()| Reply::Null)
        })
        .tips(VARIES),
        row("sscan", -3, READ, scan).tips(VARIES),
        reader("sunion", |cx, args| list(cx, args, Union)),
        reader("sinter", |cx, args| list(cx, args, Intersection)),
        reader("sdiff", |cx, args| list(cx, args, Difference)),
        writer("sunionstore", |cx, args| store(cx, args, Union)),
        writer("sinterstore", |cx, args| store(cx, args, Intersection)),
        writer("sdiffstore", |cx, args| store(cx, args, Difference)),
        command("sintercard", -3, READ, Keys::NONE.counted_at(1, 1), count_common),
    ]
}

fn add(cx: &mut Context, key: &[u8], members: &[&[u8]]) -> Result<Reply> {
    let limits = cx.limits();
    let set = cx.write_or_create::<Set>(key)?;
    let added = members.iter().filter(|member| set.insert(member, &limits)).count();
    if added > 0 {
        cx.announce(key, "sadd");
    }
    Ok(Reply::count(added))
}

fn remove(cx: &mut Context, key: &[u8], members: &[&[u8]], event: &str) -> Result<usize> {
    cx.shrink(key, event, |set: &mut Set| {
        members.iter().filter(|member| set.remove(member)).count()
    })
}

fn pop(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, count, mut random) = (args.word()?, read_count(args)?, cx.env.random().fork());
    let picked = cx.read::<Set>(key)?.map(|set| distinct(&mut random, set, count.unwrap_or(1)));
    let mut picked: Vec<_> = picked.into_iter().flatten().map(|entry| entry.0.to_vec()).collect();
    let members: Vec<_> = picked.iter().map(Vec::as_slice).collect();
    if remove(cx, key, &members, "spop")? > 0 {
        cx.replicate_as(&[&[b"srem", key], &members[..]].concat());
    }
    Ok(match count {
        Some(_) => Reply::Set(picked.into_iter().map(Reply::Bulk).collect()),
        None => picked.pop().map_or(Reply::Null, Reply::Bulk),
    })
}

fn move_member(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (source, target, member) = (args.word()?, args.word()?, args.word()?);
    let Some(set) = cx.read::<Set>(source)? else { return Ok(Reply::Int(0)) };
    cx.read::<Set>(target)?;
    let found = set.contains(member);
    if found && source != target {
        remove(cx, source, &[member], "srem")?;
        add(cx, target, &[member])?;
    }
    Ok(Reply::count(found))
}

fn has(set: Option<&Set>, member: &[u8]) -> Reply {
    Reply::count(set.is_some_and(|set| set.contains(member)))
}

fn has_each(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let set = cx.read(args.word()?)?;
    Ok(Reply::Array(args.rest().iter().map(|member| has(set, member)).collect()))
}

fn scan(cx: &mut Context, args: Args) -> Result<Reply> {
    scan_collection::<Set>(cx, args, Target::Members, |()| None)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Union,
    Intersection,
    Difference,
}

/// Whether a difference should gather a set's members with those of other small ones, so that
/// many small sets cost their total size and not a pass over the first each.
pub(super) fn is_worth_pooling(len: usize, first_len: usize) -> bool {
    len < first_len / 4
}

/// The members of the result; a union's may repeat.
fn combine<'a>(
    cx: &'a Context,
    keys: &[&[u8]],
    operation: Operation,
) -> Result<impl Iterator<Item = &'a [u8]> + use<'a>> {
    let mut sets = keys.iter().map(|key| cx.read::<Set>(key)).collect::<Result<Vec<_>>>()?;
    match operation {
        Union => return Ok(Either::Left(sets.into_iter().flatten().flat_map(Set::members))),
        Intersection => sets.sort_by_key(|set| set.map_or(0, Set::len)),
        Difference => {}
    }
    let (first, wanted) = (sets.remove(0), operation == Intersection);
    let mut others: Vec<&Set> = sets.into_iter().flatten().collect();
    let mut pool = StableSet::default();
    if !wanted {
        let is_small = |other: &mut &Set| is_worth_pooling(other.len(), first.map_or(0, Set::len));
        pool.extend(others.extract_if(.., is_small).flat_map(Set::members));
    }
    Ok(Either::Right(first.into_iter().flat_map(Set::members).filter(move |member| {
        !pool.contains(member) && others.iter().all(|other| other.contains(member) == wanted)
    })))
}

fn list(cx: &Context, args: Args, operation: Operation) -> Result<Reply> {
    let members = combine(cx, args.rest(), operation)?;
    Ok(Reply::Set(match operation {
        Union => Set::of(members, &cx.limits()).members().map(Reply::bulk).collect(),
        Intersection | Difference => members.map(Reply::bulk).collect(),
    }))
}

fn store(cx: &mut Context, mut args: Args, operation: Operation) -> Result<Reply> {
    let target = args.word()?;
    let members = combine(cx, args.rest(), operation)?;
    let set = match operation {
        Intersection => Set::in_order(&members.collect::<Vec<_>>(), &cx.limits()),
        Union | Difference => Set::of(members, &cx.limits()),
    };
    Ok(store_collection(cx, target, set))
}

fn count_common(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let count = args.at_least(1, "ERR numkeys should be greater than 0")?;
    let keys = args.take(count);
    let keys = keys.ok_or(Error::new("ERR Number of keys can't be greater than number of args"))?;
    let mut limit = 0;
    while !args.is_empty() {
        args.choice(&[("limit", ())])?;
        limit = args.at_least(0, "ERR LIMIT can't be negative")?;
    }
    Ok(Reply::count(combine(cx, keys, Intersection)?.take(or_unlimited(limit)).count()))
}
