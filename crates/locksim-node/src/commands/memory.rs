//! `MEMORY`. Sizes are estimated from contents, so they repeat from run to run.

use super::prelude::*;
use crate::Node;
use crate::table::container;
use crate::value::{Collection, Value};

/// Roughly what Redis spends on a key, and on an element, beyond their bytes.
const KEY_OVERHEAD: usize = 24;
const ELEMENT_OVERHEAD: usize = 8;
const USUAL_SAMPLES: usize = 5;
/// How many keys of a slot or database stand for all of them.
const SAMPLED_KEYS: usize = 64;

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
    let (key, mut samples) = (args.word()?, USUAL_SAMPLES);
    while !args.is_empty() {
        args.choice(&[("samples", ())])?;
        samples = usize::try_from(args.int()?).or(Err(SYNTAX))?;
    }
    let samples = if samples == 0 { usize::MAX } else { samples };
    Ok(cx.peek(key).map_or(Reply::Null, |it| Reply::count(footprint(key, &it.value, samples))))
}

fn stats(cx: &mut Context, _: Args) -> Result<Reply> {
    let (bytes, keys) = (cx.node.used_memory(), cx.node.keyspace.key_count());
    let figures = [
        ("total.allocated", bytes),
        ("overhead.total", keys * KEY_OVERHEAD),
        ("keys.count", keys),
        ("keys.bytes-per-key", bytes.checked_div(keys).unwrap_or(0)),
        ("dataset.bytes", bytes - keys * KEY_OVERHEAD),
    ];
    Ok(Reply::record(figures.map(|(name, figure)| (name, Reply::count(figure)))))
}

impl Node {
    pub(super) fn used_memory(&self) -> usize {
        let per_table = self.keyspace.tables().values().map(|table| {
            let sizes = table.iter().map(|(key, it)| footprint(key, &it.value, USUAL_SAMPLES));
            extrapolate(sizes.take(SAMPLED_KEYS), table.len())
        });
        per_table.sum()
    }
}

fn footprint(key: &[u8], value: &Value, samples: usize) -> usize {
    let elements = |count: usize, sizes: &mut dyn Iterator<Item = usize>| {
        count * ELEMENT_OVERHEAD + extrapolate(sizes.take(samples), count)
    };
    let contents = match value {
        Value::String(bytes) => bytes.len(),
        Value::List(list) => elements(list.len(), &mut list.iter().map(|item| item.len())),
        Value::Hash(hash) => {
            elements(hash.len(), &mut hash.entries().map(|(a, b)| a.len() + b.len()))
        }
        Value::Set(set) => elements(set.len(), &mut set.entries().map(|(name, ())| name.len())),
        Value::SortedSet(set) => elements(
            set.len(),
            &mut set.entries().map(|(name, score)| name.len() + size_of_val(&score)),
        ),
        Value::Stream(stream) => {
            let entries = stream.entries.after(Default::default());
            elements(stream.entries.len(), &mut entries.map(|(_, words)| words.size()))
        }
    };
    KEY_OVERHEAD + key.len() + contents
}

/// The total size of `count` things, judging by a sample of them.
fn extrapolate(sample: impl Iterator<Item = usize>, count: usize) -> usize {
    let (total, seen) = sample.fold((0, 0), |(total, seen), size| (total + size as u128, seen + 1));
    (total * count as u128).checked_div(seen).unwrap_or(0) as usize
}
