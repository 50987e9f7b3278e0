//! `BITOP`.

use crate::commands::data::prelude::*;
use crate::commands::data::strings::string;
use crate::value::Value;

/// The bits that are set in any, all, an odd number or several of the sources after the first.
#[derive(Clone, Copy)]
struct Others {
    any: u64,
    all: u64,
    odd: u64,
    several: u64,
}

pub(super) fn combine(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (name, target) = (args.word()?.to_ascii_uppercase(), args.word()?);
    let apply: fn(&[&[u8]]) -> Vec<u8> = match (name.as_slice(), args.len()) {
        (b"NOT", 2..) => {
            return Err(Error::new("ERR BITOP NOT must be called with a single source key."));
        }
        (b"DIFF" | b"DIFF1" | b"ANDOR", 1) => {
            let why = " must be called with at least two source keys.";
            return Err(Error::quoting("ERR BITOP ", &name, why));
        }
        (b"AND", _) => |sources| merge(sources, |first, others| first & others.all),
        (b"OR", _) => |sources| merge(sources, |first, others| first | others.any),
        (b"XOR", _) => |sources| merge(sources, |first, others| first ^ others.odd),
        (b"NOT", _) => |sources| merge(sources, |first, _| !first),
        (b"DIFF", _) => |sources| merge(sources, |first, others| first & !others.any),
        (b"DIFF1", _) => |sources| merge(sources, |first, others| !first & others.any),
        (b"ANDOR", _) => |sources| merge(sources, |first, others| first & others.any),
        (b"ONE", _) => |sources| merge(sources, |first, rest| (first ^ rest.odd) & !rest.several),
        _ => return Err(SYNTAX),
    };
    let sources = args.rest().iter().map(|key| string(cx, key).map(Option::unwrap_or_default));
    let result = apply(&sources.collect::<Result<Vec<_>>>()?);
    let len = result.len();
    if len == 0 {
        cx.remove(target);
    } else {
        cx.store(target, Value::String(result), None, "set");
    }
    Ok(Reply::count(len))
}

fn merge(sources: &[&[u8]], rule: impl Fn(u64, Others) -> u64) -> Vec<u8> {
    const NONE: Others = Others { any: 0, all: u64::MAX, odd: 0, several: 0 };
    let len = sources.iter().map(|source| source.len()).max().unwrap_or(0);
    let mut result = Vec::with_capacity(len.next_multiple_of(8));
    for at in (0..len).step_by(8) {
        let words = sources[1..].iter().map(|source| word_at(source, at));
        let others = words.fold(NONE, |so_far, word| Others {
            any: so_far.any | word,
            all: so_far.all & word,
            odd: so_far.odd ^ word,
            several: so_far.several | (so_far.any & word),
        });
        result.extend(rule(word_at(sources[0], at), others).to_ne_bytes());
    }
    result.truncate(len);
    result
}

/// Eight bytes, with zeros for those past the end.
fn word_at(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    let padded = || std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
    u64::from_ne_bytes(rest.first_chunk().copied().unwrap_or_else(padded))
}
