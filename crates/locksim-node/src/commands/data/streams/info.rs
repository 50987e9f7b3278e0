//! `XINFO`.

use super::ids::{show, show_entry};
use super::unknown_group;
use crate::commands::data::prelude::*;
use crate::errors::{MISUSED_SUBCOMMAND, NO_SUCH_KEY};
use crate::value::stream::{Consumer, Group, Id, Pending, Stream};
use crate::{Key, Millis};

type Fields = Vec<(&'static str, Reply)>;

pub(super) fn subcommands() -> Vec<Command> {
    let row = |name, arity, handler| command(name, arity, READ, AFTER_SUBCOMMAND, handler);
    vec![
        row("xinfo|stream", -3, describe),
        row("xinfo|groups", 3, groups),
        row("xinfo|consumers", 4, consumers).tips(VARIES),
    ]
}

fn stream<'a>(cx: &'a Context, key: &[u8]) -> Result<&'a Stream> {
    cx.read(key)?.ok_or(NO_SUCH_KEY)
}

fn group_position(stream: &Stream, group: &Group) -> Fields {
    vec![
        ("last-delivered-id", show(group.last_delivered)),
        ("entries-read", group.entries_read.map_or(Reply::Null, Reply::Int)),
        ("lag", stream.progress().lag(group).map_or(Reply::Null, Reply::Int)),
    ]
}

fn groups(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let stream = stream(cx, args.word()?)?;
    let rows = stream.groups.iter().map(|(name, group)| {
        let sizes = [
            ("name", Reply::bulk(name)),
            ("consumers", Reply::count(group.consumers().len())),
            ("pending", Reply::count(group.pending().len())),
        ];
        Reply::record(sizes.into_iter().chain(group_position(stream, group)))
    });
    Ok(Reply::Array(rows.collect()))
}

fn consumers(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name) = (args.word()?, args.word()?);
    let group = stream(cx, key)?.groups.get(name).ok_or_else(|| unknown_group(key, name))?;
    let since = |time: Millis| cx.now.saturating_sub(time).max(0);
    let rows = group.consumers().iter().map(|(name, consumer)| {
        Reply::record([
            ("name", Reply::bulk(name)),
            ("pending", Reply::count(consumer.pending().len())),
            ("idle", Reply::Int(since(consumer.seen_at))),
            ("inactive", Reply::Int(consumer.active_at.map_or(-1, since))),
        ])
    });
    Ok(Reply::Array(rows.collect()))
}

/// The size of the compressed trie in which Redis would keep these keys, from `depth` down.
fn tree_nodes(keys: &[[u8; 16]], depth: usize) -> usize {
    let Some((first, last)) = keys.first().zip(keys.last()).filter(|_| depth < 16) else {
        return 1;
    };
    1 + match first.iter().zip(last).take_while(|(a, b)| a == b).count() {
        shared if shared > depth => tree_nodes(keys, shared),
        _ => keys.chunk_by(|a, b| a[depth] == b[depth]).map(|run| tree_nodes(run, depth + 1)).sum(),
    }
}

fn summary(stream: &Stream, now: Millis) -> Fields {
    let Stream { entries, ledger, receipts, .. } = stream;
    let blocks: Vec<_> = entries.block_ids().map(|id| id.number().to_be_bytes()).collect();
    vec![
        ("length", Reply::count(entries.len())),
        ("radix-tree-keys", Reply::count(blocks.len())),
        ("radix-tree-nodes", Reply::count(tree_nodes(&blocks, 0))),
        ("last-generated-id", show(ledger.last_id)),
        ("max-deleted-entry-id", show(ledger.max_deleted)),
        ("entries-added", Reply::Int(ledger.added)),
        ("recorded-first-entry-id", show(stream.progress().first)),
        ("idmp-duration", Reply::count(receipts.seconds)),
        ("idmp-maxsize", Reply::count(receipts.capacity)),
        ("pids-tracked", Reply::count(receipts.counts(now).count())),
        ("iids-tracked", Reply::count(receipts.counts(now).sum::<usize>())),
        ("iids-added", Reply::count(receipts.added)),
        ("iids-duplicates", Reply::count(receipts.duplicates)),
    ]
}

/// How many items each list of a full description holds; `None` for a brief one.
fn read_depth(args: Args) -> Result<Option<usize>> {
    const USUAL: usize = 10;
    let is = |word: &[u8], name: &str| word.eq_ignore_ascii_case(name.as_bytes());
    match args.rest() {
        [] => Ok(None),
        [full] if is(full, "full") => Ok(Some(USUAL)),
        [full, count, number] if is(full, "full") && is(count, "count") => {
            Ok(Some(usize::try_from(Args::new(&[number]).int()?).map_or(USUAL, or_unlimited)))
        }
        _ => Err(MISUSED_SUBCOMMAND),
    }
}

fn describe(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let stream = stream(cx, args.word()?)?;
    let details = match read_depth(args)? {
        None => vec![
            ("groups", Reply::count(stream.groups.len())),
            ("first-entry", stream.entries.first().map_or(Reply::Null, show_entry)),
            ("last-entry", stream.entries.last().map_or(Reply::Null, show_entry)),
        ],
        Some(depth) => {
            let entries = stream.entries.range(Id::ZERO, Id::MAX).take(depth).map(show_entry);
            let groups = stream.groups.iter().map(|group| full_group(stream, group, depth));
            vec![
                ("entries", Reply::Array(entries.collect())),
                ("groups", Reply::Array(groups.collect())),
            ]
        }
    };
    Ok(Reply::record(summary(stream, cx.now).into_iter().chain(details)))
}

fn delivery(id: Id, owner: Option<Reply>, pending: &Pending) -> Reply {
    let figures = [pending.delivered_at, pending.deliveries].map(Reply::Int);
    Reply::Array([show(id)].into_iter().chain(owner).chain(figures).collect())
}

fn full_group(stream: &Stream, (name, group): (&Key, &Group), depth: usize) -> Reply {
    let pending = group.pending().iter().take(depth).map(|(&id, pending)| {
        delivery(id, Some(Reply::bulk(pending.owner.as_deref().unwrap_or_default())), pending)
    });
    let owned: usize = group.consumers().values().map(|consumer| consumer.pending().len()).sum();
    let consumers = group.consumers().iter().map(|consumer| full_consumer(group, consumer, depth));
    let details = [
        ("pel-count", Reply::count(group.pending().len())),
        ("nacked-count", Reply::count(group.pending().len() - owned)),
        ("pending", Reply::Array(pending.collect())),
        ("consumers", Reply::Array(consumers.collect())),
    ];
    let head = [("name", Reply::bulk(name))].into_iter();
    Reply::record(head.chain(group_position(stream, group)).chain(details))
}

fn full_consumer(group: &Group, (name, consumer): (&Key, &Consumer), depth: usize) -> Reply {
    let ids = consumer.pending().iter().take(depth);
    let pending = ids.map(|id| delivery(*id, None, &group.pending()[id]));
    Reply::record([
        ("name", Reply::bulk(name)),
        ("seen-time", Reply::Int(consumer.seen_at)),
        ("active-time", Reply::Int(consumer.active_at.unwrap_or(-1))),
        ("pel-count", Reply::count(consumer.pending().len())),
        ("pending", Reply::Array(pending.collect())),
    ])
}
