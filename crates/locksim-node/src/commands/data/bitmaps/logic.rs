//! `BITOP`.

use multiversion::multiversion;

use crate::commands::data::prelude::*;
use crate::commands::data::strings::string;
use crate::value::Value;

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
        (b"AND", _) => |sources| fold(sources, |a, b| a & b),
        (b"OR", _) => any,
        (b"XOR", _) => |sources| fold(sources, |a, b| a ^ b),
        (b"NOT", _) => |sources| sources[0].iter().map(|byte| !byte).collect(),
        (b"DIFF", _) => |sources| first_against_others(sources, |first, others| first & !others),
        (b"DIFF1", _) => |sources| first_against_others(sources, |first, others| !first & others),
        (b"ANDOR", _) => |sources| first_against_others(sources, |first, others| first & others),
        (b"ONE", _) => exactly_one,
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

/// The shorter of the two goes on with zeros.
#[multiversion(targets("x86_64+avx512bw", "x86_64+avx2"))]
fn blend<Rule: Fn(u8, u8) -> u8>(target: &mut Vec<u8>, source: &[u8], rule: Rule) {
    target.resize(target.len().max(source.len()), 0);
    let (common, rest) = target.split_at_mut(source.len());
    common.iter_mut().zip(source).for_each(|(to, &from)| *to = rule(*to, from));
    rest.iter_mut().for_each(|to| *to = rule(*to, 0));
}

fn fold(sources: &[&[u8]], rule: impl Fn(u8, u8) -> u8 + Copy) -> Vec<u8> {
    let mut result = sources[0].to_vec();
    sources[1..].iter().for_each(|source| blend(&mut result, source, rule));
    result
}

fn any(sources: &[&[u8]]) -> Vec<u8> {
    fold(sources, |a, b| a | b)
}

fn first_against_others(sources: &[&[u8]], rule: impl Fn(u8, u8) -> u8) -> Vec<u8> {
    let mut result = any(&sources[1..]);
    blend(&mut result, sources[0], |others, first| rule(first, others));
    result
}

fn exactly_one(sources: &[&[u8]]) -> Vec<u8> {
    let (mut seen, mut once) = (Vec::new(), Vec::new());
    for source in sources {
        let mut new = source.to_vec();
        blend(&mut new, &seen, |bits, seen| bits & !seen);
        blend(&mut once, source, |once, bits| once & !bits);
        blend(&mut once, &new, |once, new| once | new);
        blend(&mut seen, source, |seen, bits| seen | bits);
    }
    once
}
