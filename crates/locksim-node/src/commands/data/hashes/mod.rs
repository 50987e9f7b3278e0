pub(super) mod expiry;
mod fields;
pub(super) mod reaping;

use locksim_resp::number::parse_int;
use rustc_apfloat::Float;

use super::cardinality;
use super::float::{parse_long_double, sum_as_text};
use super::prelude::*;
use super::sampling::random_members;
use super::scan::{Target, scan_collection};
use crate::commands::budget::bulks_or_nulls;
use crate::errors::{OVERFLOW, wrong_arity};
use crate::value::Hash;

pub(super) fn commands() -> Vec<Command> {
    let row = |name, arity, flags, handler| command(name, arity, flags, Keys::ONE, handler);
    vec![
        row("hset", -4, FAST_GROW, |cx, args| set(cx, args).map(Reply::count)),
        row("hmset", -4, FAST_GROW, |cx, args| set(cx, args).and(Ok(Reply::OK))),
        row("hsetnx", 4, FAST_GROW, set_if_absent),
        row("hincrby", 4, FAST_GROW, increment),
        row("hincrbyfloat", 4, FAST_GROW, increment_by_float),
        row("hdel", -3, FAST_WRITE, delete),
        row("hget", 3, FAST_READ, |cx, args| lookup(cx, args).map(Reply::bulk_or_null)),
        row("hexists", 3, FAST_READ, |cx, args| Ok(Reply::count(lookup(cx, args)?.is_some()))),
        row("hstrlen", 3, FAST_READ, |cx, args| {
            Ok(Reply::count(lookup(cx, args)?.map_or(0, <[u8]>::len)))
        }),
        row("hmget", -3, FAST_READ, get_many),
        row("hlen", 2, FAST_READ, cardinality::<Hash>),
        row("hkeys", 2, READ, |cx, args| Ok(Reply::bulks(entries(cx, args)?.map(|pair| pair.0))))
            .tips(UNORDERED),
        row("hvals", 2, READ, |cx, args| Ok(Reply::bulks(entries(cx, args)?.map(|pair| pair.1))))
            .tips(UNORDERED),
        row("hgetall", 2, READ, get_all).tips(UNORDERED),
        row("hrandfield", -2, READ, |cx, args| {
            random_members::<Hash>(cx, args, Some("withvalues"), |value| Reply::bulk(value))
        })
        .tips(VARIES),
        row("hscan", -3, READ, |cx, args| {
            scan_collection::<Hash>(cx, args, Target::Fields, |value| Some(Reply::bulk(value)))
        })
        .tips(VARIES),
    ]
}

fn field_value<'a>(cx: &'a Context, key: &[u8], field: &[u8]) -> Result<Option<&'a [u8]>> {
    Ok(cx.read::<Hash>(key)?.and_then(|hash| visible(cx, hash, field)))
}

fn visible<'a>(cx: &Context, hash: &'a Hash, field: &[u8]) -> Option<&'a [u8]> {
    hash.get(field).filter(|_| cx.shows(hash, field))
}

fn lookup<'a>(cx: &'a Context, mut args: Args) -> Result<Option<&'a [u8]>> {
    field_value(cx, args.word()?, args.word()?)
}

fn entries<'a>(
    cx: &'a Context,
    mut args: Args,
) -> Result<impl Iterator<Item = (&'a [u8], &'a [u8])>> {
    let hash = cx.read::<Hash>(args.word()?)?.into_iter();
    Ok(hash.flat_map(move |hash| hash.entries().filter(move |pair| cx.shows(hash, pair.0))))
}

fn get_all(cx: &mut Context, args: Args) -> Result<Reply> {
    let pairs = entries(cx, args)?.map(|(field, value)| (Reply::bulk(field), Reply::bulk(value)));
    Ok(Reply::Map(pairs.collect()))
}

fn get_many(cx: &mut Context, mut args: Args) -> Result<Reply> {
    bulks_or_nulls(values(cx, args.word()?, args.rest())?)
}

fn values<'a>(
    cx: &'a Context,
    key: &[u8],
    fields: &[&[u8]],
) -> Result<impl Iterator<Item = Option<&'a [u8]>>> {
    let hash = cx.read(key)?;
    Ok(fields.iter().map(move |field| visible(cx, hash?, field)))
}

/// Tells how many of the fields are new.
fn put(
    cx: &mut Context,
    key: &[u8],
    pairs: &[[&[u8]; 2]],
    keep_deadlines: bool,
    event: &str,
) -> Result<usize> {
    let packing = cx.limits().hash;
    let hash = cx.write_or_create::<Hash>(key)?;
    let mut added = 0;
    for [field, value] in pairs {
        added += usize::from(hash.insert(field, value, packing));
        if !keep_deadlines {
            hash.persist(field);
        }
    }
    cx.announce(key, event);
    Ok(added)
}

fn set(cx: &mut Context, mut args: Args) -> Result<usize> {
    let key = args.word()?;
    put(cx, key, args.pairs().ok_or_else(|| wrong_arity(cx.command.name))?, false, "hset")
}

fn set_if_absent(cx: &mut Context, args: Args) -> Result<Reply> {
    if lookup(cx, args)?.is_some() { Ok(Reply::Int(0)) } else { set(cx, args).map(Reply::count) }
}

fn increment(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, field, increment) = (args.word()?, args.word()?, args.int()?);
    let old = field_value(cx, key, field)?.map_or(Some(0), parse_int);
    let old = old.ok_or(Error::new("ERR hash value is not an integer"))?;
    let new = old.checked_add(increment).ok_or(OVERFLOW)?;
    put(cx, key, &[[field, itoa::Buffer::new().format(new).as_bytes()]], true, "hincrby")?;
    Ok(Reply::Int(new))
}

fn increment_by_float(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, field, increment) = (args.word()?, args.word()?, parse_long_double(args.word()?)?);
    if increment.is_infinite() {
        return Err(Error::new("ERR value is NaN or Infinity"));
    }
    let old = parse_long_double(field_value(cx, key, field)?.unwrap_or(b"0"))
        .map_err(|_| Error::new("ERR hash value is not a float"))?;
    let new = sum_as_text(old, increment)?;
    put(cx, key, &[[field, new.as_bytes()]], true, "hincrbyfloat")?;
    Ok(Reply::Bulk(new.into()))
}

fn delete(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, fields) = (args.word()?, args.rest().iter());
    cx.shrink(key, "hdel", |hash: &mut Hash| fields.filter(|field| hash.remove(field)).count())
        .map(Reply::count)
}
