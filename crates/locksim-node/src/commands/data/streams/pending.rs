//! `XACK`, `XNACK` and `XPENDING`.

use either::Either;

use super::ids::{self, show};
use super::{find_group, no_group, open_group};
use crate::Millis;
use crate::commands::data::prelude::*;
use crate::value::stream::{Group, Id};

pub(super) fn acknowledge(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name) = (args.word()?, args.word()?);
    if find_group(cx, key, name)?.is_none() {
        return Ok(Reply::Int(0));
    }
    let (ids, group) = (ids::parse_all(args.rest())?, open_group(cx, key, name)?.group);
    Ok(Reply::count(ids.into_iter().filter(|&id| group.acknowledge(id)).count()))
}

/// What becomes of an entry's number of deliveries.
type Recount = fn(i64) -> i64;

/// The arguments of `XNACK`.
struct Refusal {
    recount: Recount,
    deliveries: Option<i64>,
    force: bool,
    ids: Vec<Id>,
}

impl Refusal {
    const MODES: [(&str, Recount); 3] =
        [("silent", |count| count.max(1) - 1), ("fail", |count| count), ("fatal", |_| i64::MAX)];

    fn read(mut args: Args) -> Result<Self> {
        let recount = args.choice(&Self::MODES);
        let recount = recount.map_err(|_| Error::new("ERR mode must be SILENT, FAIL, or FATAL"))?;
        let (mut deliveries, mut force, mut texts) = (None, false, None);
        while let Some(option) = args.keyword() {
            match (option.folded(), args.len()) {
                (b"force", _) => force = true,
                (b"ids", 1..) => {
                    let count = args.small_count("ERR numids must be a positive integer")?;
                    let mismatch = Error::new("ERR number of IDs doesn't match numids");
                    texts = Some(args.take(count).ok_or(mismatch)?);
                }
                (b"retrycount", 1..) => match args.int()? {
                    ..0 => return Err(Error::new("ERR Invalid RETRYCOUNT value, must be >= 0")),
                    count => deliveries = Some(count),
                },
                _ => {
                    return Err(Error::quoting("ERR Unrecognized XNACK option '", option.raw, "'"));
                }
            }
        }
        let texts = texts.ok_or(Error::new("ERR syntax error, expected IDS keyword"))?;
        Ok(Self { recount, deliveries, force, ids: ids::parse_all(texts)? })
    }
}

pub(super) fn give_back(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name) = (args.word()?, args.word()?);
    let (place, refusal) = (open_group(cx, key, name)?, Refusal::read(args)?);
    let mut count = 0;
    for id in refusal.ids {
        let forced = (refusal.force && place.entries.get(id).is_some()).then_some(0);
        if let Some(old) = place.group.pending().get(&id).map(|known| known.deliveries).or(forced) {
            place.group.assign(id, None, 0, refusal.deliveries.unwrap_or((refusal.recount)(old)));
            count += 1;
        }
    }
    Ok(Reply::Int(count))
}

struct Listing<'a> {
    min_idle: Millis,
    first: Id,
    last: Id,
    count: usize,
    consumer: Option<&'a [u8]>,
}

impl<'a> Listing<'a> {
    fn read(mut args: Args<'a>) -> Result<Self> {
        if !(3..=6).contains(&args.len()) {
            return Err(SYNTAX);
        }
        let is_filtered = args.rest()[0].eq_ignore_ascii_case(b"idle");
        let min_idle = if is_filtered { args.word().and_then(|_| args.int())? } else { 0 };
        let (first, last, count) = (args.word()?, args.word()?, args.int()?.max(0) as usize);
        let (first, last) = (ids::parse_start(first)?, ids::parse_end(last)?);
        Ok(Self { min_idle, first, last, count, consumer: args.optional() })
    }

    fn rows(&self, group: &Group, now: Millis) -> Vec<Reply> {
        let ids = match self.consumer.map(|name| group.consumers().get(name)) {
            None => Either::Left(group.pending().range(self.first..).map(|(id, _)| id)),
            Some(Some(consumer)) => Either::Right(consumer.pending().range(self.first..)),
            Some(None) => return Vec::new(),
        };
        let found = ids.take_while(|&&id| id <= self.last).map(|id| (*id, &group.pending()[id]));
        let idle = found.filter(|(_, pending)| pending.claimable_at(self.min_idle) <= now);
        let rows = idle.take(self.count).map(|(id, pending)| {
            Reply::Array(vec![
                show(id),
                Reply::bulk(pending.owner.as_deref().unwrap_or_default()),
                Reply::Int(if pending.owner.is_some() { pending.idle(now) } else { -1 }),
                Reply::Int(pending.deliveries),
            ])
        });
        rows.collect()
    }
}

pub(super) fn list(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name) = (args.word()?, args.word()?);
    let listing = (!args.is_empty()).then(|| Listing::read(args)).transpose()?;
    let group = find_group(cx, key, name)?.ok_or_else(|| no_group(key, name, ""))?;
    Ok(Reply::Array(listing.map_or_else(|| summary(group), |listing| listing.rows(group, cx.now))))
}

fn summary(group: &Group) -> Vec<Reply> {
    let ids = group.pending().keys().copied();
    let sizes = group.consumers().iter().map(|(name, consumer)| (name, consumer.pending().len()));
    let owners = sizes.filter(|&(_, size)| size > 0);
    let owners = owners.map(|(name, size)| Reply::bulks([name, size.to_string().as_bytes()]));
    vec![
        Reply::count(ids.len()),
        ids.clone().next().map_or(Reply::Null, show),
        ids.clone().next_back().map_or(Reply::Null, show),
        if ids.len() == 0 { Reply::NullArray } else { Reply::Array(owners.collect()) },
    ]
}
