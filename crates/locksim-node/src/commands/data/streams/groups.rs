//! `XGROUP`.

use super::{Member, find_group, ids, open_group, unknown_group};
use crate::commands::data::prelude::*;
use crate::errors::MISUSED_SUBCOMMAND;
use crate::value::stream::{Group, Id, Ledger, Stream};

const NO_STREAM: Error = Error::new(
    "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to \
     use the MKSTREAM option to create an empty stream automatically.",
);

pub(super) fn subcommands() -> Vec<Command> {
    let row = |name, arity, flags, handler| command(name, arity, flags, AFTER_SUBCOMMAND, handler);
    vec![
        row("xgroup|create", -5, GROW, create),
        row("xgroup|setid", -5, WRITE, set_id),
        row("xgroup|destroy", 4, WRITE, destroy),
        row("xgroup|createconsumer", 5, GROW, add_consumer),
        row("xgroup|delconsumer", 5, WRITE, remove_consumer),
    ]
}

/// `MKSTREAM` and `ENTRIESREAD`.
fn read_options(mut args: Args, may_create: bool) -> Result<(bool, Option<i64>)> {
    let (mut creates, mut entries_read) = (false, None);
    while let Some(option) = args.keyword() {
        match option.folded() {
            b"mkstream" if may_create => creates = true,
            b"entriesread" if !args.is_empty() => match args.int()? {
                ..-1 => return Err(Error::new("ERR value for ENTRIESREAD must be positive or -1")),
                count => entries_read = (count >= 0).then_some(count),
            },
            _ => return Err(MISUSED_SUBCOMMAND),
        }
    }
    Ok((creates, entries_read))
}

fn place(group: &mut Group, ledger: Ledger, id: Option<Id>, entries_read: Option<i64>) {
    group.last_delivered = id.unwrap_or(ledger.last_id);
    group.entries_read = entries_read.map(|count| count.min(ledger.added));
}

fn create(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name, id) = (args.word()?, args.word()?, args.word()?);
    let (creates, entries_read) = read_options(args, true)?;
    if cx.read::<Stream>(key)?.is_none() && !creates {
        return Err(NO_STREAM);
    } else if args.len() > 3 {
        return Err(MISUSED_SUBCOMMAND);
    }
    let id = (id != b"$").then(|| ids::parse(id)).transpose()?;
    if find_group(cx, key, name)?.is_some() {
        return Err(Error::new("BUSYGROUP Consumer Group name already exists"));
    }
    let is_new = !cx.exists(key);
    let stream = cx.write_or_create::<Stream>(key)?;
    place(stream.groups.entry(name.into()).or_default(), stream.ledger, id, entries_read);
    if is_new {
        cx.touch(key);
    }
    cx.replicate = true;
    cx.notify(key, "xgroup-create");
    Ok(Reply::OK)
}

/// The ledger of a stream that has the group.
fn require_group(cx: &Context, key: &[u8], name: &[u8]) -> Result<Ledger> {
    let stream = cx.read::<Stream>(key)?.ok_or(NO_STREAM)?;
    stream.groups.get(name).and(Some(stream.ledger)).ok_or_else(|| unknown_group(key, name))
}

fn set_id(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name, id) = (args.word()?, args.word()?, args.word()?);
    let ((_, entries_read), ledger) = (read_options(args, false)?, require_group(cx, key, name)?);
    if args.len() > 2 {
        return Err(MISUSED_SUBCOMMAND);
    }
    let id = (id != b"$").then(|| ids::parse_place(id, 0)).transpose()?;
    place(open_group(cx, key, name)?.group, ledger, id, entries_read);
    cx.notify(key, "xgroup-setid");
    Ok(Reply::OK)
}

fn destroy(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name) = (args.word()?, args.word()?);
    let found = cx.write::<Stream>(key)?.ok_or(NO_STREAM)?.groups.remove(name).is_some();
    if found {
        cx.replicate = true;
        cx.node.stir(cx.shard, key);
        cx.notify(key, "xgroup-destroy");
    }
    Ok(Reply::count(found))
}

fn read_member<'a>(cx: &Context, mut args: Args<'a>) -> Result<Member<'a>> {
    let member = Member { key: args.word()?, group: args.word()?, consumer: args.word()? };
    require_group(cx, member.key, member.group).and(Ok(member))
}

fn add_consumer(cx: &mut Context, args: Args) -> Result<Reply> {
    let member = read_member(cx, args)?;
    let group = find_group(cx, member.key, member.group)?;
    let is_new = group.is_some_and(|group| !group.consumers().contains_key(member.consumer));
    if is_new {
        member.arrive(cx)?;
    }
    Ok(Reply::count(is_new))
}

fn remove_consumer(cx: &mut Context, args: Args) -> Result<Reply> {
    let Member { key, group, consumer } = read_member(cx, args)?;
    let abandoned = open_group(cx, key, group)?.group.dismiss(consumer);
    if abandoned.is_some() {
        cx.notify(key, "xgroup-delconsumer");
    }
    Ok(Reply::count(abandoned.unwrap_or(0)))
}
