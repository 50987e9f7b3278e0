//! Commands on a whole database, which in cluster mode is a table per slot.

use super::prelude::*;
use super::scan::{Scan, Target, matches, page, read_cursor};
use crate::commands::database;
use crate::context::Origin;
use crate::keyspace::Table;

pub(super) fn commands() -> Vec<Command> {
    let flushing = WRITE | F::DANGEROUS;
    let everywhere = "request_policy:all_shards response_policy:all_succeeded";
    vec![
        command("dbsize", 1, FAST_READ, Keys::NONE, |cx, _| Ok(Reply::count(size(cx))))
            .tips("request_policy:all_shards response_policy:agg_sum"),
        command("keys", 2, READ | F::DANGEROUS, Keys::NONE, keys)
            .tips("request_policy:all_shards nondeterministic_output_order"),
        command("scan", -2, READ, Keys::NONE, scan)
            .tips("nondeterministic_output request_policy:special response_policy:special"),
        command("randomkey", 1, READ, Keys::NONE, random_key)
            .tips("request_policy:all_shards response_policy:special nondeterministic_output"),
        command("flushdb", -1, flushing, Keys::NONE, |cx, args| flush(cx, args, cx.database()))
            .tips(everywhere),
        command("flushall", -1, flushing, Keys::NONE, |cx, args| flush(cx, args, |_| true))
            .tips(everywhere),
        command("swapdb", 3, flushing | F::FAST, Keys::NONE, swap),
    ]
}

/// The selected database's tables among the keyspace's first `end`, with their positions.
fn tables<'a>(cx: &'a Context, end: usize) -> impl DoubleEndedIterator<Item = (usize, &'a Table)> {
    let selected = cx.database();
    let all = cx.node.keyspace.tables().iter().enumerate().take(end);
    all.filter(move |(_, (shard, _))| selected(**shard)).map(|(at, (_, table))| (at, table))
}

fn size(cx: &Context) -> usize {
    tables(cx, usize::MAX).map(|(_, table)| table.len()).sum()
}

fn keys(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let pattern = args.word()?;
    let entries = tables(cx, usize::MAX).flat_map(|(_, table)| table);
    let found = entries.filter(|(key, entry)| cx.is_visible(entry) && matches(pattern, key));
    Ok(Reply::bulks(found.map(|(key, _)| key)))
}

/// Like Redis, a replica may name a key that has expired and that its master has yet to remove.
fn random_key(cx: &mut Context, _: Args) -> Result<Reply> {
    let size = size(cx).max(1);
    let mut position = cx.env.random().usize(..size);
    for (_, table) in tables(cx, usize::MAX) {
        match table.get_index(position) {
            Some((key, _)) => return Ok(Reply::bulk(key)),
            None => position -= table.len(),
        }
    }
    Ok(Reply::Null)
}

/// A cursor holds a table's position above the number of its keys that are left to visit. Both
/// count down, because a removal only ever moves a table or a key to a lower position.
fn scan(cx: &mut Context, mut args: Args) -> Result<Reply> {
    const TABLE_SPAN: usize = 1 << 32;
    let cursor = read_cursor(&mut args)?;
    let options = Scan::read(args, Target::Keys)?;
    let (mut budget, mut found) = (options.count, Vec::new());
    for (position, table) in tables(cx, cursor / TABLE_SPAN + 1).rev() {
        let base = position * TABLE_SPAN;
        let end = table.len().min(cursor - base);
        let start = end.saturating_sub(budget);
        budget -= end - start;
        let wanted = table[start..end].iter().filter(|(key, entry)| {
            cx.is_visible(entry) && options.wants(key) && options.wants_type(&entry.value)
        });
        found.extend(wanted.map(|(key, _)| Reply::bulk(key)));
        if start > 0 {
            return Ok(page(base + start, found));
        }
    }
    Ok(page(0, found))
}

fn flush(cx: &mut Context, mut args: Args, doomed: impl Fn(crate::Shard) -> bool) -> Result<Reply> {
    let is_sync = args.is_empty() || args.choice(&[("sync", true), ("async", false)])?;
    args.finish()?;
    cx.flush(doomed);
    // Redis replies once a thread has freed the memory, which is after the invalidation.
    if is_sync && cx.origin == Origin::Wire {
        cx.node.send_invalidations(cx.env, None);
    }
    Ok(Reply::OK)
}

fn swap(cx: &mut Context, mut args: Args) -> Result<Reply> {
    if cx.in_cluster() {
        return Err(Error::new("ERR SWAPDB is not allowed in cluster mode"));
    }
    let mut index = |which| {
        let index = args.int_between(i32::MIN.into(), i32::MAX.into());
        index.map_err(|_| format!("ERR invalid {which} DB index"))
    };
    let (first, second) = (index("first")?, index("second")?);
    let pair = [database(first)?, database(second)?];
    if first != second {
        cx.node.spoil_watches(|keyspace, shard, key| {
            pair.contains(&shard) && pair.iter().any(|&shard| keyspace.get(shard, key).is_some())
        });
        cx.node.keyspace.swap(pair[0], pair[1]);
        cx.node.stir_shards(|shard| pair.contains(&shard));
    }
    cx.replicate = true;
    Ok(Reply::OK)
}
