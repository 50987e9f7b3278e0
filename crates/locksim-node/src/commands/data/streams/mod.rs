//! Streams. This file reads ranges and holds what the others share.

mod add;
mod claims;
mod deletion;
mod delivery;
mod groups;
mod ids;
mod info;
mod pending;
mod read;
mod receipts;
mod trim;
mod waiting;

use either::Either;
pub(crate) use waiting::StreamWait;

use super::prelude::*;
use crate::table::{Marked, container};
use crate::value::stream::{Entries, Group, Progress, Stream};

pub(super) fn commands() -> Vec<Command> {
    let row = |name, arity, flags, handler| command(name, arity, flags, Keys::ONE, handler);
    let streams = Keys::NONE.marked(Marked::Streams);
    vec![
        row("xlen", 2, FAST_READ, |cx, mut args| {
            Ok(Reply::count(cx.read::<Stream>(args.word()?)?.map_or(0, |s| s.entries.len())))
        }),
        row("xrange", -4, READ, |cx, args| range(cx, args, false)),
        row("xrevrange", -4, READ, |cx, args| range(cx, args, true)),
        row("xadd", -5, FAST_GROW, add::add).tips(VARIES),
        row("xtrim", -4, WRITE, add::trim).tips(VARIES),
        row("xsetid", -3, FAST_GROW, add::set_id),
        row("xcfgset", -2, FAST_WRITE, receipts::configure),
        row("xidmprecord", 5, FAST_GROW, receipts::record),
        row("xdel", -3, FAST_WRITE, deletion::delete),
        row("xdelex", -5, FAST_WRITE, deletion::delete_by_policy),
        row("xackdel", -6, FAST_WRITE, deletion::acknowledge_and_delete),
        command("xread", -4, READ | F::BLOCKING, streams, read::read),
        command("xreadgroup", -7, WRITE | F::BLOCKING, streams, read::read),
        row("xack", -4, FAST_WRITE, pending::acknowledge),
        row("xnack", -7, FAST_WRITE, pending::give_back),
        row("xpending", -3, READ, pending::list).tips(VARIES),
        row("xclaim", -6, FAST_WRITE, claims::claim).tips(VARIES),
        row("xautoclaim", -6, FAST_WRITE, claims::claim_idle).tips(VARIES),
        container("xgroup", groups::subcommands()),
        container("xinfo", info::subcommands()),
    ]
}

fn range(cx: &Context, mut args: Args, reversed: bool) -> Result<Reply> {
    let (key, from, to) = (args.word()?, args.word()?, args.word()?);
    let (first, last) = if reversed { (to, from) } else { (from, to) };
    let (first, last, mut count) = (ids::parse_start(first)?, ids::parse_end(last)?, usize::MAX);
    while !args.is_empty() {
        args.choice(&[("count", ())])?;
        count = args.int()?.max(0) as usize;
    }
    let Some(stream) = cx.read::<Stream>(key)? else { return Ok(Reply::Array(Vec::new())) };
    if count == 0 {
        return Ok(Reply::NullArray);
    }
    let entries = stream.entries.range(first, last);
    let entries = if reversed { Either::Left(entries.rev()) } else { Either::Right(entries) };
    Ok(Reply::Array(entries.take(count).map(ids::show_entry).collect()))
}

fn no_group(key: &[u8], group: &[u8], suffix: &str) -> Error {
    let lead = b"NOGROUP No such key '";
    [lead, key, b"' or consumer group '", group, b"'", suffix.as_bytes()].concat().into()
}

/// For a stream that exists.
fn unknown_group(key: &[u8], group: &[u8]) -> Error {
    [b"NOGROUP No such consumer group '", group, b"' for key name '", key, b"'"].concat().into()
}

fn find_group<'a>(cx: &'a Context, key: &[u8], name: &[u8]) -> Result<Option<&'a Group>> {
    Ok(cx.read::<Stream>(key)?.and_then(|stream| stream.groups.get(name)))
}

/// A consumer of a group that a command works for.
#[derive(Clone, Copy)]
struct Member<'a> {
    key: &'a [u8],
    group: &'a [u8],
    consumer: &'a [u8],
}

/// A group, with the entries that it reads.
struct Workplace<'a> {
    entries: &'a Entries,
    progress: Progress,
    group: &'a mut Group,
}

/// Opens a group for a change, which reaches replicas and blocked readers but not watchers.
fn open_group<'a>(cx: &'a mut Context, key: &[u8], name: &[u8]) -> Result<Workplace<'a>> {
    let missing = || no_group(key, name, "");
    find_group(cx, key, name)?.ok_or_else(missing)?;
    cx.replicate = true;
    cx.node.stir(cx.shard, key);
    let stream = cx.write::<Stream>(key)?.ok_or_else(missing)?;
    let progress = stream.progress();
    let group = stream.groups.get_mut(name).ok_or_else(missing)?;
    Ok(Workplace { entries: &stream.entries, progress, group })
}

impl Member<'_> {
    /// Opens its group, which it joins if need be.
    fn arrive<'a>(self, cx: &'a mut Context) -> Result<Workplace<'a>> {
        let now = cx.now;
        if open_group(cx, self.key, self.group)?.group.greet(self.consumer, now) {
            cx.notify(self.key, "xgroup-createconsumer");
        }
        open_group(cx, self.key, self.group)
    }
}
