//! `SORT` and `SORT_RO`.

use std::cmp::Ordering;
use std::ops::Range;

use super::float::parse_double;
use super::prelude::*;
use crate::commands::budget::{affordable, bulks_or_nulls};
use crate::context::Origin;
use crate::errors::WRONG_TYPE;
use crate::key_slot;
use crate::table::Marked;
use crate::value::{Hash, List, Value};

pub(super) fn commands() -> Vec<Command> {
    vec![
        command("sort", -2, GROW | F::DANGEROUS, Keys::ONE.marked(Marked::SortTarget), sort),
        command("sort_ro", -2, READ | F::DANGEROUS, Keys::ONE.marked(Marked::Unlisted), sort),
    ]
}

#[derive(Default)]
struct Query<'a> {
    descending: bool,
    alphabetic: bool,
    unsorted: bool,
    by: Option<&'a [u8]>,
    gets: Vec<&'a [u8]>,
    limit: Option<(i64, i64)>,
    target: Option<&'a [u8]>,
}

impl<'a> Query<'a> {
    fn read(cx: &Context, mut args: Args<'a>) -> Result<Self> {
        let mut query = Self::default();
        while let Some(option) = args.keyword() {
            match option.folded() {
                b"asc" => query.descending = false,
                b"desc" => query.descending = true,
                b"alpha" => query.alphabetic = true,
                b"limit" if args.len() >= 2 => query.limit = Some((args.int()?, args.int()?)),
                b"store" if cx.command.flags.contains(WRITE) => query.target = Some(args.word()?),
                b"by" => match args.word()? {
                    pattern if pattern.contains(&b'*') => {
                        query.by = Some(local(cx, "BY", pattern)?)
                    }
                    _ => (query.by, query.unsorted) = (None, true),
                },
                b"get" => query.gets.push(local(cx, "GET", args.word()?)?),
                _ => return Err(SYNTAX),
            }
        }
        Ok(query)
    }

    fn window(&self, len: usize) -> Range<usize> {
        let (offset, count) = self.limit.unwrap_or((0, -1));
        let start = (offset.max(0) as usize).min(len);
        start..start + usize::try_from(count).unwrap_or(len).min(len - start)
    }

    /// The window of a sequence that keeps its own order.
    fn slice<'v, I: DoubleEndedIterator<Item = &'v [u8]>>(
        &self,
        len: usize,
        range: impl Fn(Range<usize>) -> I,
    ) -> Vec<&'v [u8]> {
        let Range { start, end } = self.window(len);
        if self.descending {
            range(len - end..len - start).rev().collect()
        } else {
            range(start..end).collect()
        }
    }

    fn select<'v>(&mut self, cx: &'v Context, value: &'v Value) -> Result<Vec<&'v [u8]>> {
        // Redis gives a set an order wherever the result could be replicated.
        let replicable = self.target.is_some() || cx.origin == Origin::Script;
        if self.unsorted && matches!(value, Value::Set(_)) && replicable {
            (self.unsorted, self.alphabetic, self.by) = (false, true, None);
        }
        match value {
            Value::List(list) if self.unsorted => {
                Ok(self.slice(list.len(), |range| list.range(range).map(|element| &**element)))
            }
            Value::SortedSet(set) if self.unsorted => {
                Ok(self.slice(set.len(), |range| set.range(range).map(|entry| entry.0)))
            }
            Value::Set(set) if self.unsorted => {
                Ok(set.slice(self.window(set.len())).map(|entry| entry.0).collect())
            }
            Value::List(list) => self.sorted(cx, list.iter().map(|element| &**element)),
            Value::SortedSet(set) => self.sorted(cx, set.entries().map(|entry| entry.0)),
            Value::Set(set) => self.sorted(cx, set.members()),
            _ => Err(WRONG_TYPE),
        }
    }

    fn sorted<'v>(
        &self,
        cx: &'v Context,
        elements: impl Iterator<Item = &'v [u8]>,
    ) -> Result<Vec<&'v [u8]>> {
        let weigh = |element| {
            let text = self.by.map_or(Some(element), |pattern| look_up(cx, pattern, element));
            if self.alphabetic {
                return Ok(((0.0, text), element));
            }
            let score = text.map_or(Ok(0.0), parse_double);
            let score = score
                .map_err(|_| Error::new("ERR One or more scores can't be converted into double"))?;
            Ok(((score, Some(element)), element))
        };
        let mut rows = elements.map(weigh).collect::<Result<Vec<_>>>()?;
        rows.sort_by(|a, b| {
            let order = a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal);
            if self.descending { order.reverse() } else { order }
        });
        Ok(rows[self.window(rows.len())].iter().map(|row| row.1).collect())
    }
}

/// In a cluster, a pattern's hash tag must keep every key that it forms in the sorted key's slot.
fn local<'a>(cx: &Context, option: &str, pattern: &'a [u8]) -> Result<&'a [u8]> {
    let literal = pattern.split(|byte| b"*?[\\".contains(byte)).next().unwrap_or_default();
    let tag = literal.splitn(2, |&byte| byte == b'{').nth(1);
    let tagged = tag.and_then(|tag| tag.iter().position(|&byte| byte == b'}')) > Some(0);
    let is_local = (tagged || literal == pattern) && key_slot(literal) == cx.shard;
    let cause = if cx.in_cluster() && pattern != b"#" && !is_local {
        "in Cluster mode when keys formed by the pattern may be in different slots."
    } else if !cx.may_read_any_key() {
        "due to insufficient ACL permissions."
    } else {
        return Ok(pattern);
    };
    Err(format!("ERR {option} option of SORT denied {cause}").into())
}

/// What `pattern` names once `element` stands for its `*`: a string, or after `->` a hash's field.
fn look_up<'a>(cx: &'a Context, pattern: &[u8], element: &'a [u8]) -> Option<&'a [u8]> {
    if pattern == b"#" {
        return Some(element);
    }
    let star = pattern.iter().position(|&byte| byte == b'*')?;
    let (head, tail) = (&pattern[..star], &pattern[star + 1..]);
    match tail.windows(2).position(|pair| pair == b"->").filter(|arrow| arrow + 2 < tail.len()) {
        Some(arrow) => {
            let hash = cx.read::<Hash>(&[head, element, &tail[..arrow]].concat());
            hash.ok()??.get(&tail[arrow + 2..])
        }
        None => cx.read(&[head, element, tail].concat()).ok()?.map(Vec::as_slice),
    }
}

fn sort(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, mut query) = (args.word()?, Query::read(cx, args)?);
    let elements = cx.value(key).map(|value| query.select(cx, value)).transpose()?;
    if query.gets.is_empty() {
        query.gets.push(b"#");
    }
    let reader = &*cx;
    let found = elements.into_iter().flatten().flat_map(|element| {
        query.gets.iter().map(move |pattern| look_up(reader, pattern, element))
    });
    let Some(target) = query.target else {
        return bulks_or_nulls(found);
    };
    let list: List =
        affordable(found)?.into_iter().map(|text| text.unwrap_or_default().into()).collect();
    let len = list.len();
    cx.store(target, list.into_value(), None, "sortstore");
    Ok(Reply::count(len))
}
