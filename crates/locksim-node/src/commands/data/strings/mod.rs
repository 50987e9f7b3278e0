//! Reading and replacing whole strings.

mod bounded;
pub(super) mod edits;
mod options;
mod subsequence;

use options::{Comparison, Grammar, Options, digest};

use super::expiry::{Form, persist};
use super::prelude::*;
use crate::commands::budget::bulks_or_nulls;
use crate::errors::wrong_arity;
use crate::value::Value;

pub(super) fn commands() -> Vec<Command> {
    let row = |name, arity, flags, handler| command(name, arity, flags, Keys::ONE, handler);
    let alternate = Keys::range(1, -1, 2);
    let split = "request_policy:multi_shard response_policy:all_succeeded";
    vec![
        row("get", 2, FAST_READ, |cx, mut args| get(cx, args.word()?)),
        row("getdel", 2, FAST_WRITE, get_and_delete),
        row("getex", -2, FAST_WRITE, get_and_expire),
        row("digest", 2, FAST_READ, |cx, mut args| {
            Ok(Reply::bulk_or_null(string(cx, args.word()?)?.map(digest)))
        }),
        row("delex", -2, FAST_WRITE, delete_if),
        row("set", -3, GROW, set),
        row("setnx", 3, FAST_GROW, set_all_if_absent),
        row("setex", 4, GROW, |cx, args| set_expiring(cx, args, Form::EX)),
        row("psetex", 4, GROW, |cx, args| set_expiring(cx, args, Form::PX)),
        row("getset", 3, FAST_GROW, get_and_set),
        row("increx", -2, FAST_GROW, bounded::increment),
        command("lcs", -3, READ, TWO_KEYS, subsequence::longest_common),
        command("mget", -2, FAST_READ, Keys::ALL, get_many).tips("request_policy:multi_shard"),
        command("mset", -3, GROW, alternate, |cx, args| {
            set_all(cx, read_pairs(cx, args)?, &Options::default()).and(Ok(Reply::OK))
        })
        .tips(split),
        command("msetnx", -3, GROW, alternate, set_all_if_absent),
        command("msetex", -4, GROW, Keys::NONE.counted_at(1, 2), set_counted).tips(split),
    ]
}

pub(super) fn string<'a>(cx: &'a Context, key: &[u8]) -> Result<Option<&'a [u8]>> {
    Ok(cx.read(key)?.map(Vec::as_slice))
}

fn get(cx: &Context, key: &[u8]) -> Result<Reply> {
    string(cx, key).map(Reply::bulk_or_null)
}

fn get_many(cx: &mut Context, args: Args) -> Result<Reply> {
    bulks_or_nulls(args.rest().iter().map(|key| string(cx, key).unwrap_or(None)))
}

fn get_and_delete(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.word()?;
    let old = get(cx, key)?;
    cx.remove(key);
    Ok(old)
}

fn get_and_expire(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.word()?;
    let options = Options::read(args, Grammar::GetEx)?;
    let Some(value) = string(cx, key)?.map(Reply::bulk) else { return Ok(Reply::Null) };
    if let Some(deadline) = options.deadline(cx)? {
        cx.set_deadline(key, Some(deadline));
    } else if options.persists() {
        persist(cx, key);
    }
    Ok(value)
}

fn get_and_set(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.word()?;
    let old = get(cx, key)?;
    cx.store(key, Value::String(args.word()?.to_vec()), None, "set");
    Ok(old)
}

fn delete_if(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.word()?;
    if !matches!(args.len(), 0 | 2) {
        return Err(wrong_arity(cx.command.name));
    }
    if let Some(name) = args.keyword() {
        let held = string(cx, key).map_err(|_| {
            Error::new("ERR Key should be of string type if conditions are specified")
        })?;
        let Some(held) = held else { return Ok(Reply::Int(0)) };
        let comparison = Comparison::named(name.folded())
            .ok_or(Error::new("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE"))?;
        if !comparison.holds(Some(held), args.word()?)? {
            return Ok(Reply::Int(0));
        }
    }
    Ok(Reply::count(cx.remove(key).is_some()))
}

fn set(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, value) = (args.word()?, args.word()?);
    let options = Options::read(args, Grammar::Set)?;
    options.deadline(cx)?;
    let old = options.get.then(|| get(cx, key)).transpose()?;
    let stored = set_all(cx, &[[key, value]], &options)?;
    Ok(old.unwrap_or(if stored { Reply::OK } else { Reply::Null }))
}

fn set_expiring(cx: &mut Context, mut args: Args, form: Form) -> Result<Reply> {
    let (key, amount, value) = (args.word()?, args.word()?, args.word()?);
    set_all(cx, &[[key, value]], &Options::expiring(form, amount)).and(Ok(Reply::OK))
}

fn set_all_if_absent(cx: &mut Context, args: Args) -> Result<Reply> {
    set_all(cx, read_pairs(cx, args)?, &Options::if_absent()).map(Reply::count)
}

fn set_counted(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let count = args.small_count("ERR invalid numkeys value")?;
    let words = args.take(2 * count);
    let words = words.ok_or(Error::new("ERR wrong number of key-value pairs"))?;
    set_all(cx, words.as_chunks().0, &Options::read(args, Grammar::MSetEx)?).map(Reply::count)
}

fn read_pairs<'a>(cx: &Context, args: Args<'a>) -> Result<&'a [[&'a [u8]; 2]]> {
    args.pairs().ok_or_else(|| wrong_arity(cx.command.name))
}

/// Sets every key or none, and tells which.
fn set_all(cx: &mut Context, pairs: &[[&[u8]; 2]], options: &Options) -> Result<bool> {
    let deadline = options.deadline(cx)?;
    for [key, _] in pairs {
        if !options.allow(cx, key)? {
            return Ok(false);
        }
    }
    for [key, value] in pairs {
        let kept = options.keeps_deadline().then(|| cx.entry(key)?.deadline()).flatten();
        let events: &[&str] = match deadline {
            None => &["set"],
            Some(_) if cx.command.name == "msetex" => &["expire", "set"],
            Some(_) => &["set", "expire"],
        };
        if cx.store(key, Value::String(value.to_vec()), deadline.or(kept), events[0]) {
            events[1..].iter().for_each(|event| cx.notify(key, event));
        }
    }
    Ok(true)
}
