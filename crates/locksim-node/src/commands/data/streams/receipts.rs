//! Idempotent adding: `IDMP` and `IDMPAUTO`, `XCFGSET` and `XIDMPRECORD`.

use xxhash_rust::xxh3::xxh3_128;

use super::ids;
use crate::commands::data::prelude::*;
use crate::errors::NO_SUCH_KEY;
use crate::value::stream::Stream;

/// Who sends a message, and the name that they gave it, if any.
#[derive(Clone, Copy)]
pub(super) struct Claim<'a> {
    pub producer: &'a [u8],
    name: Option<&'a [u8]>,
}

impl<'a> Claim<'a> {
    /// Tells whether `option` makes a claim.
    pub fn accept(slot: &mut Option<Self>, option: &[u8], args: &mut Args<'a>) -> Result<bool> {
        let (option, claim) = match (option, args.len()) {
            (b"idmpauto", 1..) => ("IDMPAUTO", Self { producer: args.word()?, name: None }),
            (b"idmp", 2..) => ("IDMP", Self { producer: args.word()?, name: args.optional() }),
            _ => return Ok(false),
        };
        let fault = match (slot.replace(claim), claim.producer, claim.name) {
            (Some(_), ..) => "IDMP/IDMPAUTO specified multiple times".to_owned(),
            (_, [], _) => format!("{option} requires a non-empty producer ID"),
            (.., Some([])) => format!("{option} requires a non-empty idempotent ID"),
            _ => return Ok(true),
        };
        Err(format!("ERR syntax error, {fault}").into())
    }

    /// Without a name, a message is known by its fields and values, in any order.
    pub fn message(self, words: &[&[u8]]) -> Vec<u8> {
        let digest = || {
            let pairs = words.chunks(2).map(|pair| {
                let length = pair[0].len().to_string();
                xxh3_128(&[length.as_bytes(), b":", pair[0], pair[1]].concat())
            });
            pairs.fold(0, u128::wrapping_add).to_le_bytes().to_vec()
        };
        self.name.map_or_else(digest, <[u8]>::to_vec)
    }

    /// As `XADD` takes it, with the id.
    pub fn words(self) -> Vec<&'a [u8]> {
        match self.name {
            Some(name) => vec![b"idmp", self.producer, name, b"*"],
            None => vec![b"idmpauto", self.producer, b"*"],
        }
    }
}

pub(super) fn configure(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let receipts = &mut cx.write::<Stream>(args.word()?)?.ok_or(NO_SUCH_KEY)?.receipts;
    if args.is_empty() {
        return Err(Error::new("ERR At least one parameter must be specified"));
    }
    let (mut seconds, mut capacity) = (None, None);
    while let Some(option) = args.keyword() {
        let (slot, name, most, unit) = match (option.folded(), args.len()) {
            (b"idmp-duration", 1..) => (&mut seconds, "IDMP-DURATION", 86_400, "seconds"),
            (b"idmp-maxsize", 1..) => (&mut capacity, "IDMP-MAXSIZE", 10_000, "entries"),
            _ => return Err(SYNTAX),
        };
        if slot.is_some() {
            return Err(format!("ERR {name} specified multiple times").into());
        }
        let value = u32::try_from(args.int()?).ok().filter(|value| (1..=most).contains(value));
        *slot =
            Some(value.ok_or_else(|| format!("ERR {name} must be between 1 and {most} {unit}"))?);
    }
    receipts.configure(seconds.unwrap_or(receipts.seconds), capacity.unwrap_or(receipts.capacity));
    cx.replicate = true;
    Ok(Reply::OK)
}

pub(super) fn record(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let now = cx.now;
    let stream = cx.write::<Stream>(args.word()?)?.ok_or(NO_SUCH_KEY)?;
    let (producer, message, id) = (args.word()?, args.word()?, ids::parse(args.word()?)?);
    let fault = match stream.receipts.find(producer, message, now) {
        _ if producer.is_empty() => "ERR producer ID must be non-empty",
        _ if message.is_empty() => "ERR idempotent ID must be non-empty",
        _ if stream.entries.get(id).is_none() => "ERR No such message in stream",
        Some(known) if known == id => return Ok(Reply::OK),
        Some(_) => "ERR IID already exists for this producer with a different stream ID",
        None => {
            stream.receipts.record(producer, message, id, now);
            cx.replicate = true;
            return Ok(Reply::OK);
        }
    };
    Err(Error::new(fault))
}
