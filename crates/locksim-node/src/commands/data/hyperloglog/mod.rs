//! Approximate counts of distinct elements.

mod dense;
mod estimate;
mod format;
mod sparse;

use estimate::{estimate, estimate_from, observe};

use super::prelude::*;
use super::strings::string;
use crate::context::Origin;

pub(super) fn commands() -> Vec<Command> {
    vec![
        command("pfadd", -2, FAST_GROW, Keys::ONE, add),
        command("pfcount", -2, READ | F::MAY_REPLICATE, Keys::ALL, count),
        command("pfmerge", -2, GROW, Keys::ALL, merge),
    ]
}

fn counter<'a>(cx: &'a Context, key: &[u8]) -> Result<Option<&'a [u8]>> {
    string(cx, key)?.map(|bytes| format::check(bytes).and(Ok(bytes))).transpose()
}

/// For a key that [`counter`] has accepted.
fn counter_mut<'a>(cx: &'a mut Context, key: &[u8]) -> Result<&'a mut Vec<u8>> {
    let bytes = cx.write_or_create::<Vec<u8>>(key)?;
    if bytes.is_empty() {
        bytes.extend(format::EMPTY);
    }
    Ok(bytes)
}

fn union(cx: &Context, keys: &[&[u8]]) -> Result<Vec<u8>> {
    let mut registers = vec![0; format::REGISTERS];
    for key in keys {
        counter(cx, key)?.map(|bytes| format::merge_into(&mut registers, bytes)).transpose()?;
    }
    Ok(registers)
}

fn add(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, sparse_bytes) = (args.word()?, cx.limits().sparse_counter_bytes as usize);
    let mut changed = counter(cx, key)?.is_none();
    let bytes = counter_mut(cx, key)?;
    for element in args.rest() {
        changed |= format::raise(bytes, observe(element), sparse_bytes)?;
    }
    if changed {
        format::forget_estimate(bytes);
        cx.announce(key, "pfadd");
    }
    Ok(Reply::count(changed))
}

/// The estimate for one key is kept in its string, which makes this a write of sorts.
fn count(cx: &mut Context, args: Args) -> Result<Reply> {
    let &[key] = args.rest() else { return Ok(Reply::Int(estimate(&union(cx, args.rest())?))) };
    let Some(bytes) = counter(cx, key)? else { return Ok(Reply::Int(0)) };
    if let Some(known) = format::cached_estimate(bytes) {
        return Ok(Reply::Int(known));
    }
    let count = if format::is_dense(bytes) {
        estimate(&union(cx, &[key])?)
    } else {
        estimate_from(format::sparse_histogram(bytes)?)
    };
    if cx.env.upstream().is_none() || cx.origin == Origin::Master {
        format::cache_estimate(counter_mut(cx, key)?, count);
        cx.touch(key);
    }
    Ok(Reply::Int(count))
}

fn merge(cx: &mut Context, args: Args) -> Result<Reply> {
    let (keys, target) = (args.rest(), args.rest()[0]);
    let registers = union(cx, keys)?;
    let any_dense = keys.iter().filter_map(|key| counter(cx, key).ok()?).any(format::is_dense);
    let sparse_bytes = if any_dense { 0 } else { cx.limits().sparse_counter_bytes as usize };
    let bytes = counter_mut(cx, target)?;
    format::rewrite(bytes, &registers, sparse_bytes);
    format::forget_estimate(bytes);
    cx.announce(target, "pfadd");
    Ok(Reply::OK)
}
