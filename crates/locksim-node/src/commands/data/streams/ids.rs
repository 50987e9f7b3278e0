//! Entry ids in arguments and replies.

use crate::commands::data::prelude::*;
use crate::value::stream::{Entry, Id};

pub(super) const INVALID_ID: Error =
    Error::new("ERR Invalid stream ID specified as stream command argument");
const MAX_TEXT_BYTES: usize = 127;

fn parse_part(text: &[u8]) -> Result<u64> {
    let text = str::from_utf8(text.trim_ascii_start()).ok();
    text.and_then(|text| if text == "-0" { Some(0) } else { text.parse().ok() }).ok_or(INVALID_ID)
}

/// The time, and the text of the sequence number if there is one.
fn split(text: &[u8]) -> Result<(u64, Option<&[u8]>)> {
    let text = (text.len() <= MAX_TEXT_BYTES).then_some(text).ok_or(INVALID_ID)?;
    let mut parts = text.splitn(2, |&byte| byte == b'-');
    Ok((parse_part(parts.next().unwrap_or_default())?, parts.next()))
}

fn parse_with(text: &[u8], default_sequence: u64) -> Result<Id> {
    let (millis, sequence) = split(text)?;
    Ok(Id { millis, sequence: sequence.map_or(Ok(default_sequence), parse_part)? })
}

pub(super) fn parse(text: &[u8]) -> Result<Id> {
    parse_with(text, 0)
}

pub(super) fn parse_all(texts: &[&[u8]]) -> Result<Vec<Id>> {
    texts.iter().map(|text| parse(text)).collect()
}

/// Also knows `-` and `+`.
pub(super) fn parse_place(text: &[u8], default_sequence: u64) -> Result<Id> {
    match text {
        b"-" => Ok(Id::ZERO),
        b"+" => Ok(Id::MAX),
        _ => parse_with(text, default_sequence),
    }
}

/// The first id of an interval; `(` leaves out the one given.
pub(super) fn parse_start(text: &[u8]) -> Result<Id> {
    let Some(text) = text.strip_prefix(b"(") else { return parse_place(text, 0) };
    parse(text)?.next().ok_or(Error::new("ERR invalid start ID for the interval"))
}

pub(super) fn parse_end(text: &[u8]) -> Result<Id> {
    let Some(text) = text.strip_prefix(b"(") else { return parse_place(text, u64::MAX) };
    parse_with(text, u64::MAX)?.previous().ok_or(Error::new("ERR invalid end ID for the interval"))
}

/// The id that `XADD` is asked to use.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Any,
    At(u64),
    Exactly(Id),
}

impl Wanted {
    pub fn parse(text: &[u8]) -> Result<Self> {
        if text == b"*" {
            return Ok(Self::Any);
        }
        match split(text)? {
            (millis, Some(b"*")) => Ok(Self::At(millis)),
            _ => parse(text).map(Self::Exactly),
        }
    }

    pub fn after(self, last: Id, now: u64) -> Result<Id> {
        let next = last.next().ok_or(Error::new(
            "ERR The stream has exhausted the last possible ID, unable to add more items",
        ))?;
        let id = match self {
            Self::Any => Some(next.max(Id { millis: now, sequence: 0 })),
            Self::At(millis) => {
                Some(next.max(Id { millis, sequence: 0 })).filter(|id| id.millis == millis)
            }
            Self::Exactly(id) => Some(id).filter(|&id| id >= next),
        };
        id.ok_or(Error::new(
            "ERR The ID specified in XADD is equal or smaller than the target stream top item",
        ))
    }
}

pub(super) fn show(id: Id) -> Reply {
    Reply::Bulk(id.to_string().into())
}

pub(super) fn show_entry(entry: &Entry) -> Reply {
    show_entry_with(entry, None)
}

/// `figures` follow the entry's fields.
pub(super) fn show_entry_with((id, words): &Entry, figures: Option<[i64; 2]>) -> Reply {
    let figures = figures.into_iter().flatten().map(Reply::Int);
    Reply::Array([show(*id), Reply::bulks(words.iter())].into_iter().chain(figures).collect())
}
