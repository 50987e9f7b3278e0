//! `MEMORY USAGE`. The figure is an estimate of locksim's own, so only its trend is Redis's.

use super::prelude::*;
use crate::table::container;
use crate::value::Value;
use crate::value::stream::Id;

const KEY_OVERHEAD: usize = 64;
const ELEMENT_OVERHEAD: usize = 16;

pub(super) fn commands() -> Vec<Command> {
    vec![container("memory", vec![command("memory|usage", -3, READ, AFTER_SUBCOMMAND, usage)])]
}

fn usage(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, mut samples) = (args.word()?, 5);
    while !args.is_empty() {
        args.choice(&[("samples", ())])?;
        samples = or_unlimited(args.int()?.try_into().map_err(|_| SYNTAX)?);
    }
    let size = cx.entry(key).map(|entry| KEY_OVERHEAD + key.len() + size(&entry.value, samples));
    Ok(size.map_or(Reply::Null, Reply::count))
}

fn size(value: &Value, samples: usize) -> usize {
    let scale = |len: usize, sizes: &mut dyn Iterator<Item = usize>| {
        (sizes.take(samples).sum::<usize>() * len / len.clamp(1, samples)) + ELEMENT_OVERHEAD * len
    };
    match value {
        Value::String(text) => text.len(),
        Value::List(list) => scale(list.len(), &mut list.iter().map(|element| element.len())),
        Value::Set(set) => scale(set.len(), &mut set.members().map(<[u8]>::len)),
        Value::Hash(hash) => {
            scale(hash.len(), &mut hash.entries().map(|(field, value)| field.len() + value.len()))
        }
        Value::SortedSet(set) => {
            scale(set.len(), &mut set.entries().map(|(member, _)| member.len() + size_of::<f64>()))
        }
        Value::Stream(stream) => {
            let entries = stream.entries.range(Id::ZERO, Id::MAX);
            scale(stream.entries.len(), &mut entries.map(|(_, words)| words.size()))
        }
    }
}
