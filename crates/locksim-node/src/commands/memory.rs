//! `MEMORY`. Sizes are estimated from contents, so they repeat from run to run.

use super::prelude::*;
use crate::keyspace::KEY_OVERHEAD;
use crate::table::container;

/// Roughly what Redis counts for a key beyond its bytes. It leaves out the tables that index it.
const ENTRY_BYTES: usize = 24;

pub(super) fn commands() -> Vec<Command> {
    let report = |name, handler| {
        command(name, 2, F::empty(), Keys::NONE, handler)
            .tips("nondeterministic_output request_policy:all_shards response_policy:special")
    };
    let subcommands = vec![
        command("memory|usage", -3, F::READONLY, Keys::range(2, 2, 1), usage),
        report("memory|stats", stats),
        report("memory|doctor", |_, _| Ok(Reply::text("locksim has no memory advice.\n"))),
        report("memory|malloc-stats", |_, _| {
            Ok(Reply::text("Stats not supported for the current allocator"))
        }),
        command("memory|purge", 2, F::empty(), Keys::NONE, |_, _| Ok(Reply::OK))
            .tips("request_policy:all_shards response_policy:all_succeeded"),
    ];
    vec![container("memory", subcommands)]
}

fn usage(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.word()?;
    while !args.is_empty() {
        args.choice(&[("samples", ())])?;
        usize::try_from(args.int()?).or(Err(SYNTAX))?;
    }
    let size = cx.peek(key).map(|entry| ENTRY_BYTES + key.len() + entry.value.size());
    Ok(size.map_or(Reply::Null, Reply::count))
}

fn stats(cx: &mut Context, _: Args) -> Result<Reply> {
    let (bytes, keys) = (cx.node.keyspace.size(), cx.node.keyspace.key_count());
    let (total, dataset) = (cx.node.used_memory(), bytes - keys * KEY_OVERHEAD);
    let figures = [
        ("total.allocated", total),
        ("overhead.total", total - dataset),
        ("keys.count", keys),
        ("keys.bytes-per-key", bytes.checked_div(keys).unwrap_or(0)),
        ("dataset.bytes", dataset),
    ];
    Ok(Reply::record(figures.map(|(name, figure)| (name, Reply::count(figure)))))
}
