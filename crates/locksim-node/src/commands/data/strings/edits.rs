//! Parts of strings, and strings as counters. A change here keeps the key's deadline.

use locksim_resp::MAX_BULK_BYTES;
use locksim_resp::number::parse_int;

use super::string;
use crate::commands::data::float::{parse_long_double, sum_as_text};
use crate::commands::data::prelude::*;
use crate::errors::{NOT_AN_INTEGER, OVERFLOW};

pub(crate) fn commands() -> Vec<Command> {
    let row = |name, arity, flags, handler| command(name, arity, flags, Keys::ONE, handler);
    vec![
        row("strlen", 2, FAST_READ, |cx, mut args| length(cx, args.word()?).map(Reply::count)),
        row("getrange", 4, READ, get_range),
        row("substr", 4, READ, get_range),
        row("append", 3, FAST_GROW, append),
        row("setrange", 4, GROW, set_range),
        row("incr", 2, FAST_GROW, |cx, mut args| add(cx, args.word()?, 1)),
        row("decr", 2, FAST_GROW, |cx, mut args| add(cx, args.word()?, -1)),
        row("incrby", 3, FAST_GROW, |cx, mut args| add(cx, args.word()?, args.int()?)),
        row("decrby", 3, FAST_GROW, subtract),
        row("incrbyfloat", 3, FAST_GROW, add_float),
    ]
}

fn length(cx: &Context, key: &[u8]) -> Result<usize> {
    Ok(string(cx, key)?.map_or(0, <[u8]>::len))
}

/// Unlike a list's range, an end before the start of the string still takes the first byte.
fn get_range(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, first, last) = (args.word()?, args.int()?, args.int()?);
    let text = string(cx, key)?.unwrap_or_default();
    if first < 0 && last < first {
        return Ok(Reply::bulk(""));
    }
    let place = |index: i64| {
        usize::try_from(index).unwrap_or(text.len().saturating_add_signed(index as isize))
    };
    let end = text.len().min(place(last) + 1);
    Ok(Reply::bulk(text.get(place(first)..end).unwrap_or_default()))
}

fn append(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.word()?;
    overwrite(cx, key, length(cx, key)?, args.word()?)
}

fn set_range(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, offset, patch) = (args.word()?, args.int()?, args.word()?);
    let offset = usize::try_from(offset).map_err(|_| Error::new("ERR offset is out of range"))?;
    let length = length(cx, key)?;
    if patch.is_empty() { Ok(Reply::count(length)) } else { overwrite(cx, key, offset, patch) }
}

fn overwrite(cx: &mut Context, key: &[u8], offset: usize, patch: &[u8]) -> Result<Reply> {
    let end = offset.saturating_add(patch.len());
    if end > MAX_BULK_BYTES {
        return Err(Error::new("ERR string exceeds maximum allowed size (proto-max-bulk-len)"));
    }
    let text = cx.write_or_create::<Vec<u8>>(key)?;
    let length = text.len().max(end);
    text.resize(length, 0);
    text[offset..end].copy_from_slice(patch);
    cx.announce(key, cx.command.name);
    Ok(Reply::count(length))
}

fn subtract(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, amount) = (args.word()?, args.int()?);
    add(cx, key, amount.checked_neg().ok_or(Error::new("ERR decrement would overflow"))?)
}

fn add(cx: &mut Context, key: &[u8], amount: i64) -> Result<Reply> {
    let old = string(cx, key)?.map_or(Some(0), parse_int).ok_or(NOT_AN_INTEGER)?;
    let new = old.checked_add(amount).ok_or(OVERFLOW)?;
    replace(cx, key, itoa::Buffer::new().format(new), "incrby")?;
    Ok(Reply::Int(new))
}

fn add_float(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.word()?;
    let old = parse_long_double(string(cx, key)?.unwrap_or(b"0"))?;
    let new = sum_as_text(old, parse_long_double(args.word()?)?)?;
    replace(cx, key, &new, "incrbyfloat")?;
    Ok(Reply::Bulk(new.into()))
}

pub(super) fn replace(cx: &mut Context, key: &[u8], text: &str, event: &str) -> Result<()> {
    text.as_bytes().clone_into(cx.write_or_create(key)?);
    cx.announce(key, event);
    Ok(())
}
