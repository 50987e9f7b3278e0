//! `XREAD` and `XREADGROUP`.

use super::delivery::Delivery;
use super::ids::{self, show_entry};
use super::waiting::wait;
use super::{Member, no_group};
use crate::Millis;
use crate::commands::budget::Budget;
use crate::commands::data::popping::check_timeout;
use crate::commands::data::prelude::*;
use crate::value::stream::{Id, Stream};

#[derive(Default)]
pub(super) struct Options<'a> {
    /// Zero for no limit.
    pub count: usize,
    /// `Some(None)` blocks for ever.
    pub timeout: Option<Option<Millis>>,
    /// A group and one of its consumers.
    pub reader: Option<[&'a [u8]; 2]>,
    pub no_ack: bool,
    /// How long a pending entry must have been idle to be taken over.
    pub claim: Option<Millis>,
}

impl<'a> Options<'a> {
    /// Leaves `args` at the keys.
    fn read(cx: &Context, args: &mut Args<'a>) -> Result<Self> {
        let mut options = Self::default();
        loop {
            let option = args.keyword().ok_or(SYNTAX)?;
            match (option.folded(), args.len()) {
                (b"streams", 1..) => return Ok(options),
                (b"count", 1..) => options.count = args.int()?.max(0) as usize,
                (b"block", 1..) => {
                    let malformed = Error::new("ERR timeout is not an integer or out of range");
                    options.timeout = Some(check_timeout(cx, args.int_or(malformed)?.into())?);
                }
                (name @ b"group", 2..) | (name @ b"claim", 1..) | (name @ b"noack", _) => {
                    options.read_group_option(cx, name, args)?;
                }
                _ => return Err(SYNTAX),
            }
        }
    }

    fn read_group_option(&mut self, cx: &Context, name: &[u8], args: &mut Args<'a>) -> Result<()> {
        if !cx.command.flags.contains(WRITE) {
            let why = " option is only supported by XREADGROUP. You called XREAD instead.";
            return Err(Error::quoting("ERR The ", &name.to_ascii_uppercase(), why));
        }
        match name {
            b"group" => self.reader = Some([args.word()?, args.word()?]),
            b"noack" => self.no_ack = true,
            _ => match args
                .int_or(Error::new("ERR min-idle-time is not an integer or out of range"))?
            {
                ..0 => return Err(Error::new("ERR min-idle-time must be a positive integer")),
                min_idle => self.claim = Some(min_idle),
            },
        }
        Ok(())
    }

    fn check(&self, cx: &Context, words: usize) -> Result<()> {
        let (name, for_group) = (cx.command.name, cx.command.flags.contains(WRITE));
        if words % 2 == 1 {
            let forms = if for_group { "an ID or '>'" } else { "an ID, '+', or '$'" };
            let rule = format!("for each stream key {forms} must be specified.");
            Err(format!("ERR Unbalanced '{name}' list of streams: {rule}").into())
        } else if for_group && self.reader.is_none() {
            Err(Error::new("ERR Missing GROUP option for XREADGROUP"))
        } else {
            Ok(())
        }
    }

    /// The id that reading begins after. For a group, the highest stands for what is new to it.
    fn cursor(&self, cx: &Context, key: &[u8], text: &[u8]) -> Result<Id> {
        let stream = cx.read::<Stream>(key)?;
        if let Some([group, _]) = self.reader
            && !stream.is_some_and(|stream| stream.groups.contains_key(group))
        {
            return Err(no_group(key, group, " in XREADGROUP with GROUP option"));
        }
        match (text, self.reader) {
            (b">", Some(_)) => Ok(Id::MAX),
            (&[sign @ (b'$' | b'+')], Some(_)) => Err(meaningless(sign.into())),
            (b">", None) => Err(Error::new(
                "ERR The > ID can be specified only when calling XREADGROUP using the GROUP \
                 <group> <consumer> option.",
            )),
            (b"$", None) => Ok(stream.map_or(Id::ZERO, |stream| stream.ledger.last_id)),
            (b"+", None) => {
                Ok(stream.and_then(|s| s.entries.last()?.0.previous()).unwrap_or(Id::ZERO))
            }
            _ => ids::parse(text),
        }
    }

    /// `None` if the stream is to be left out of the reply.
    fn serve(&self, cx: &mut Context, key: &[u8], cursor: Id) -> Result<Option<Vec<Reply>>> {
        let (count, now) = (or_unlimited(self.count), cx.now);
        let Some([group, consumer]) = self.reader else {
            let found = cx.read::<Stream>(key)?.into_iter().flat_map(|s| s.entries.after(cursor));
            let entries: Vec<_> = found.take(count).map(show_entry).collect();
            return Ok((!entries.is_empty()).then_some(entries));
        };
        let mut delivery =
            Delivery { place: Member { key, group, consumer }.arrive(cx)?, consumer, now };
        if cursor != Id::MAX {
            return Ok(Some(delivery.history(cursor, count)));
        }
        let mut entries = self.claim.map_or(Vec::new(), |idle| delivery.take_over(idle, count));
        entries.extend(delivery.news(self, count - entries.len()));
        Ok((!entries.is_empty()).then_some(entries))
    }
}

fn meaningless(sign: char) -> Error {
    let text = format!(
        "ERR The {sign} ID is meaningless in the context of XREADGROUP: you want to read the \
         history of this consumer by specifying a proper ID, or use the > ID to get new \
         messages. The {sign} ID would just return an empty result set."
    );
    text.into()
}

pub(super) fn read(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let options = Options::read(cx, &mut args)?;
    options.check(cx, args.len())?;
    let (keys, texts) = args.rest().split_at(args.len() / 2);
    let cursors =
        keys.iter().zip(texts).map(|(&key, text)| Ok((key, options.cursor(cx, key, text)?)));
    let (cursors, mut found) = (cursors.collect::<Result<Vec<_>>>()?, Vec::new());
    let mut budget = Budget::new();
    for &(key, cursor) in &cursors {
        if let Some(entries) = options.serve(cx, key, cursor)?.map(Reply::Array) {
            budget.spend_on(&entries)?;
            found.push((Reply::bulk(key), entries));
        }
    }
    if !found.is_empty() {
        return Ok(Reply::Keyed(found));
    }
    if let Some(timeout) = options.timeout {
        wait(cx, &options, &cursors, timeout);
    }
    Ok(Reply::NullArray)
}
