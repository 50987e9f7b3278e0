//! Commands on keys of any type.

use super::prelude::*;
use crate::commands::connection::database;
use crate::errors::NO_SUCH_KEY;
use crate::value::Value;
use crate::{Millis, Shard};

const SAME_OBJECT: Error = Error::new("ERR source and destination objects are the same");

pub(super) fn commands() -> Vec<Command> {
    let summed = "request_policy:multi_shard response_policy:agg_sum";
    vec![
        command("del", -2, WRITE, Keys::ALL, delete).tips(summed),
        command("unlink", -2, FAST_WRITE, Keys::ALL, delete).tips(summed),
        command("exists", -2, FAST_READ, Keys::ALL, exists).tips(summed),
        command("touch", -2, FAST_READ, Keys::ALL, touch).tips(summed),
        command("type", 2, FAST_READ, Keys::ONE, type_name),
        command("rename", 3, WRITE, TWO_KEYS, |cx, args| rename(cx, args, true).and(Ok(Reply::OK))),
        command("renamenx", 3, FAST_WRITE, TWO_KEYS, |cx, args| {
            rename(cx, args, false).map(Reply::count)
        }),
        command("copy", -3, GROW, TWO_KEYS, copy),
        command("move", 3, FAST_WRITE, Keys::ONE, move_to_database),
    ]
}

fn delete(cx: &mut Context, args: Args) -> Result<Reply> {
    Ok(Reply::count(args.rest().iter().filter_map(|key| cx.remove(key)).count()))
}

fn exists(cx: &mut Context, args: Args) -> Result<Reply> {
    Ok(Reply::count(args.rest().iter().filter(|key| cx.exists(key)).count()))
}

fn touch(cx: &mut Context, args: Args) -> Result<Reply> {
    Ok(Reply::count(args.rest().iter().filter_map(|key| cx.value(key)).count()))
}

fn type_name(cx: &mut Context, mut args: Args) -> Result<Reply> {
    Ok(Reply::status(cx.entry(args.word()?).map_or("none", |entry| entry.value.type_name())))
}

fn rename(cx: &mut Context, mut args: Args, replace: bool) -> Result<bool> {
    let (from, to) = (args.word()?, args.word()?);
    cx.entry(from).ok_or(NO_SUCH_KEY)?;
    Ok(from != to
        && (replace || !cx.exists(to))
        && transfer(cx, from, cx.shard, to, ["rename_from", "rename_to"]))
}

fn move_to_database(cx: &mut Context, mut args: Args) -> Result<Reply> {
    if cx.in_cluster() {
        return Err(Error::new("ERR MOVE is not allowed in cluster mode"));
    }
    let (key, shard) = (args.word()?, read_database(&mut args)?);
    if shard == cx.shard {
        return Err(SAME_OBJECT);
    }
    let is_free = !within(cx, shard, |cx| cx.exists(key));
    Ok(Reply::count(is_free && transfer(cx, key, shard, key, ["move_from", "move_to"])))
}

/// Tells whether there was a key to move. `events` are those of the source and of the target.
fn transfer(cx: &mut Context, from: &[u8], shard: Shard, to: &[u8], events: [&str; 2]) -> bool {
    let Some(entry) = cx.take(from) else { return false };
    let (source, deadline) = (cx.shard, entry.deadline());
    let notify = |cx: &mut Context| {
        within(cx, source, |cx| cx.notify(from, events[0]));
        cx.notify(to, events[1]);
    };
    within(cx, shard, |cx| land(cx, to, entry.value, deadline, notify));
    true
}

/// Stores a value that comes from elsewhere. Redis announces it as new even if it displaces one.
pub(super) fn land(
    cx: &mut Context,
    key: &[u8],
    value: Value,
    deadline: Option<Millis>,
    notify: impl FnOnce(&mut Context),
) {
    let displaced = cx.displaced_by(key, &value);
    cx.put(key, value, deadline);
    cx.notify(key, "new");
    notify(cx);
    displaced.into_iter().flatten().for_each(|event| cx.notify(key, event));
}

fn copy(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (from, to) = (args.word()?, args.word()?);
    let (mut database, mut replace) = (None, false);
    while let Some(option) = args.keyword() {
        match option.folded() {
            b"replace" => replace = true,
            b"db" => match read_database(&mut args)? {
                1.. if cx.in_cluster() => return Err(Error::new("ERR DB index is out of range")),
                chosen => database = Some(chosen),
            },
            _ => return Err(SYNTAX),
        }
    }
    let shard = database.filter(|_| !cx.in_cluster()).unwrap_or(cx.shard);
    if shard == cx.shard && from == to {
        return Err(SAME_OBJECT);
    }
    let is_free = replace || !within(cx, shard, |cx| cx.exists(to));
    let Some(entry) = cx.entry(from).filter(|_| is_free) else { return Ok(Reply::Int(0)) };
    let (value, deadline) = (entry.value.clone(), entry.deadline());
    within(cx, shard, |cx| land(cx, to, value, deadline, |cx| cx.notify(to, "copy_to")));
    Ok(Reply::Int(1))
}

fn read_database(args: &mut Args) -> Result<Shard> {
    database(args.int_between(i32::MIN.into(), i32::MAX.into())?)
}

fn within<T>(cx: &mut Context, shard: Shard, act: impl FnOnce(&mut Context) -> T) -> T {
    let selected = std::mem::replace(&mut cx.shard, shard);
    let outcome = act(cx);
    cx.shard = selected;
    outcome
}
