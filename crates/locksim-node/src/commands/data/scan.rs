//! What the `SCAN` family shares. A cursor is the number of positions left to visit.

use super::prelude::*;
use crate::glob_matches;
use crate::value::Value;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Keys,
    Fields,
    Members,
}

pub(super) struct Scan<'a> {
    pub count: usize,
    pattern: &'a [u8],
    type_name: Option<&'a [u8]>,
    with_details: bool,
}

impl<'a> Scan<'a> {
    pub fn read(mut args: Args<'a>, target: Target) -> Result<Self> {
        let mut scan = Self { count: 10, pattern: b"*", type_name: None, with_details: true };
        while let Some(option) = args.keyword() {
            match option.folded() {
                b"count" => {
                    let count = usize::try_from(args.int()?).ok();
                    scan.count = count.filter(|&count| count > 0).ok_or(SYNTAX)?;
                }
                b"match" => scan.pattern = args.word()?,
                b"type" if target == Target::Keys => scan.type_name = Some(args.word()?),
                b"novalues" if target == Target::Fields => scan.with_details = false,
                b"novalues" => {
                    return Err(Error::new("ERR NOVALUES option can only be used in HSCAN"));
                }
                _ => return Err(SYNTAX),
            }
        }
        Ok(scan)
    }

    pub fn wants(&self, name: &[u8]) -> bool {
        matches(self.pattern, name)
    }

    pub fn wants_type(&self, value: &Value) -> bool {
        self.type_name.is_none_or(|name| name.eq_ignore_ascii_case(value.type_name().as_bytes()))
    }
}

/// A lone `*` is no filter at all, so it also lets the empty name through.
pub(super) fn matches(pattern: &[u8], name: &[u8]) -> bool {
    pattern == b"*" || glob_matches(pattern, name)
}

/// Cursor 0 starts a scan, with every position left.
pub(super) fn read_cursor(args: &mut Args) -> Result<usize> {
    let text = str::from_utf8(args.word()?).ok();
    match text.and_then(|text| text.trim_ascii_start().parse().ok()) {
        Some(0) => Ok(usize::MAX),
        cursor => cursor.ok_or(Error::new("ERR invalid cursor")),
    }
}

pub(super) fn page(cursor: usize, found: Vec<Reply>) -> Reply {
    Reply::Array(vec![Reply::bulk(cursor.to_string()), Reply::Array(found)])
}

/// `HSCAN`, `SSCAN` and `ZSCAN`. A compact collection comes whole, as it does from Redis.
pub(super) fn scan_collection<T: Collection>(
    cx: &Context,
    mut args: Args,
    target: Target,
    show: impl Fn(T::Detail<'_>) -> Option<Reply>,
) -> Result<Reply> {
    let (key, cursor) = (args.word()?, read_cursor(&mut args)?);
    let Some(collection) = cx.read::<T>(key)? else { return Ok(page(0, Vec::new())) };
    let options = Scan::read(args, target)?;
    let (cursor, count) =
        if collection.is_compact() { (usize::MAX, usize::MAX) } else { (cursor, options.count) };
    let end = collection.len().min(cursor);
    let start = end.saturating_sub(count);
    let mut found = Vec::new();
    let is_wanted = |name| options.wants(name) && cx.shows(collection, name);
    for (name, detail) in collection.slice(start..end).filter(|&(name, _)| is_wanted(name)) {
        found.push(Reply::bulk(name));
        found.extend(options.with_details.then(|| show(detail)).flatten());
    }
    Ok(page(start, found))
}
