//! What the pops of lists, sets and sorted sets share.

use rustc_apfloat::{Float, Round};

use super::float::{LongDouble, parse_long_double};
use super::prelude::*;
use crate::Millis;
use crate::errors::{NEGATIVE_TIMEOUT, TIMEOUT_OUT_OF_RANGE};

/// Every word but the timeout at the end.
pub(super) const KEYS_THEN_TIMEOUT: Keys = Keys::range(1, -2, 1);

/// The head of a list or the lowest score, or the opposite.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Front,
    Back,
}

pub(super) trait Poppable: Typed {
    /// What commands call the two ends.
    const ENDS: [(&str, End); 2];
    /// The events of pops from the two ends.
    const EVENTS: [&str; 2];

    /// Removes up to `count` elements. One with a score comes as an array of the two.
    fn pop(&mut self, end: End, count: usize) -> Vec<Reply>;
}

/// `None` if there is no such key.
pub(super) fn pop<T: Poppable>(
    cx: &mut Context,
    key: &[u8],
    end: End,
    count: usize,
) -> Result<Option<Vec<Reply>>> {
    let popped = cx.write::<T>(key)?.map(|collection| collection.pop(end, count));
    if popped.is_some() && count > 0 {
        cx.changed(key, T::EVENTS[end as usize]);
    }
    Ok(popped)
}

/// The optional last argument of `LPOP`, `SPOP` and `ZPOPMIN`.
pub(super) fn read_count(mut args: Args) -> Result<Option<usize>> {
    match args.len() {
        0 => Ok(None),
        1 => args.at_least(0, "ERR value is out of range, must be positive").map(Some),
        _ => Err(SYNTAX),
    }
}

/// Reads seconds. `None` means for ever.
pub(super) fn read_timeout(cx: &Context, text: &[u8]) -> Result<Option<Millis>> {
    let seconds = parse_long_double(text)
        .map_err(|_| Error::new("ERR timeout is not a float or out of range"))?;
    let millis = (seconds * LongDouble::from_u128(1000).value).value;
    let millis = millis.to_i128_r(128, Round::TowardPositive, &mut false).value;
    check_timeout(cx, millis)
}

pub(super) fn check_timeout(cx: &Context, millis: i128) -> Result<Option<Millis>> {
    match millis {
        ..0 => Err(NEGATIVE_TIMEOUT),
        0 => Ok(None),
        _ if millis > i128::from(Millis::MAX.saturating_sub(cx.now)) => Err(TIMEOUT_OUT_OF_RANGE),
        _ => Ok(Some(millis as Millis)),
    }
}

/// Pops from the first of `keys` that exists.
fn pop_first<T: Poppable>(
    cx: &mut Context,
    keys: &[&[u8]],
    end: End,
    count: usize,
) -> Result<Option<(Reply, Vec<Reply>)>> {
    for key in keys {
        if let Some(popped) = pop::<T>(cx, key, end, count)? {
            return Ok(Some((Reply::bulk(key), popped)));
        }
    }
    Ok(None)
}

/// `BLPOP`, `BRPOP`, `BZPOPMIN` and `BZPOPMAX`.
pub(super) fn blocking_pop<T: Poppable>(cx: &mut Context, args: Args, end: End) -> Result<Reply> {
    let (timeout, keys) = args.rest().split_last().ok_or(SYNTAX)?;
    let timeout = read_timeout(cx, timeout)?;
    let Some((key, popped)) = pop_first::<T>(cx, keys, end, 1)? else {
        cx.block_on_keys::<T>(keys, timeout);
        return Ok(Reply::NullArray);
    };
    Ok(Reply::Array([key].into_iter().chain(flatten(popped)).collect()))
}

/// Puts each member beside its score.
pub(super) fn flatten(popped: Vec<Reply>) -> impl Iterator<Item = Reply> {
    popped.into_iter().flat_map(|element| match element {
        Reply::Array(parts) => parts,
        single => vec![single],
    })
}

/// `LMPOP`, `ZMPOP` and their blocking forms, which begin with a timeout.
pub(super) fn multi_pop<T: Poppable>(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let timeout = cx.command.flags.contains(F::BLOCKING).then(|| args.word()).transpose()?;
    let key_count = args.at_least(1, "ERR numkeys should be greater than 0")?;
    let (keys, end) = (args.take(key_count).ok_or(SYNTAX)?, args.choice(&T::ENDS)?);
    let mut count = 1;
    if !args.is_empty() {
        args.choice(&[("count", ())])?;
        count = args.at_least(1, "ERR count should be greater than 0")?;
    }
    args.finish()?;
    let timeout = timeout.map(|text| read_timeout(cx, text)).transpose()?;
    if let Some((key, popped)) = pop_first::<T>(cx, keys, end, count)? {
        return Ok(Reply::Array(vec![key, Reply::Array(popped)]));
    }
    if let Some(timeout) = timeout {
        cx.block_on_keys::<T>(keys, timeout);
    }
    Ok(Reply::NullArray)
}
