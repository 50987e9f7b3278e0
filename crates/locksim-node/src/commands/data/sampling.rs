//! Random members of hashes, sets and sorted sets.

use fastrand::Rng;

use super::prelude::*;
use crate::StableSet;
use crate::commands::budget::Budget;

/// `HRANDFIELD`, `SRANDMEMBER` and `ZRANDMEMBER`. `option` asks for the details that `show` gives.
pub(super) fn random_members<T: Collection>(
    cx: &mut Context,
    mut args: Args,
    option: Option<&str>,
    show: impl Fn(T::Detail<'_>) -> Reply,
) -> Result<Reply> {
    let (key, mut random) = (args.word()?, cx.env.random().fork());
    if args.is_empty() {
        let picked = cx.read::<T>(key)?.and_then(|all| distinct(&mut random, all, 1).pop());
        return Ok(Reply::bulk_or_null(picked.map(|(name, _)| name)));
    }
    let (count, with_details) = read_count(args, option)?;
    let Some(collection) = cx.read::<T>(key)? else { return Ok(Reply::Array(Vec::new())) };
    let picked = match usize::try_from(count) {
        Ok(count) => distinct(&mut random, collection, count),
        Err(_) => {
            let extra = |detail| with_details.then(|| show(detail));
            repeating(&mut random, collection, count.unsigned_abs() as usize, extra)?
        }
    };
    let picked = picked.into_iter().map(|(name, detail)| (Reply::bulk(name), detail));
    Ok(if with_details {
        Reply::Pairs(picked.map(|(name, detail)| (name, show(detail))).collect())
    } else {
        Reply::Array(picked.map(|(name, _)| name).collect())
    })
}

fn read_count(mut args: Args, option: Option<&str>) -> Result<(i64, bool)> {
    if option.is_none() && args.len() > 1 {
        return Err(SYNTAX);
    }
    let count = args.int_between(-i64::MAX, i64::MAX)?;
    let Some(option) = option.filter(|_| !args.is_empty()) else { return Ok((count, false)) };
    args.choice(&[(option, ())])?;
    args.finish()?;
    if count.abs() > i64::MAX / 2 {
        return Err(Error::new("ERR value is out of range"));
    }
    Ok((count, true))
}

/// Up to `count` different members, by Floyd's algorithm; all of them come in order.
pub(super) fn distinct<'a, T: Collection>(
    random: &mut Rng,
    collection: &'a T,
    count: usize,
) -> Vec<(&'a [u8], T::Detail<'a>)> {
    let len = collection.len();
    if count >= len {
        return collection.entries().collect();
    }
    let mut positions = StableSet::default();
    for last in len - count..len {
        if !positions.insert(random.usize(..=last)) {
            positions.insert(last);
        }
    }
    positions.into_iter().flat_map(|at| collection.slice(at..at + 1)).collect()
}

/// Exactly `count` members, unless their names and `extra` elements would be too much.
fn repeating<'a, T: Collection>(
    random: &mut Rng,
    collection: &'a T,
    count: usize,
    extra: impl Fn(T::Detail<'a>) -> Option<Reply>,
) -> Result<Vec<(&'a [u8], T::Detail<'a>)>> {
    let mut budget = Budget::new();
    budget.spend(count, 0)?;
    let len = collection.len();
    // A compact collection is slow to index, so it is unpacked once.
    let unpacked = collection.is_compact().then(|| collection.entries().collect::<Vec<_>>());
    let member_at = |at: usize| match &unpacked {
        Some(members) => Some(members[at]),
        None => collection.slice(at..at + 1).next(),
    };
    let mut picked = Vec::new();
    for (name, detail) in (0..count).filter_map(|_| member_at(random.usize(..len))) {
        budget.spend(0, name.len())?;
        extra(detail).map_or(Ok(()), |extra| budget.spend_on(&extra))?;
        picked.push((name, detail));
    }
    Ok(picked)
}
