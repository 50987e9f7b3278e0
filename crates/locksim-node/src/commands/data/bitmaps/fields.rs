//! `BITFIELD`: integers of any width at any bit.

use locksim_resp::number::parse_int;

use super::{bit, make_room, parse_offset, put_bit};
use crate::commands::data::prelude::*;
use crate::commands::data::strings::string;

const BAD_TYPE: Error = Error::new(
    "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but \
     i64 is.",
);

#[derive(Clone, Copy)]
enum Overflow {
    Wrap,
    Saturate,
    Fail,
}

struct Field {
    signed: bool,
    width: usize,
    offset: usize,
}

impl Field {
    fn read(args: &mut Args) -> Result<Self> {
        let (sign, width) = args.word()?.split_first().ok_or(BAD_TYPE)?;
        let (signed, width) = match (sign, parse_int(width)) {
            (b'i', Some(width @ 1..=64)) => (true, width as usize),
            (b'u', Some(width @ 1..=63)) => (false, width as usize),
            _ => return Err(BAD_TYPE),
        };
        let offset = match args.word()? {
            [b'#', index @ ..] => parse_offset(index, width)?,
            offset => parse_offset(offset, 1)?,
        };
        Ok(Self { signed, width, offset })
    }

    /// Whether the way from `value` to a narrow signed field's maximum exceeds 64 bits.
    fn is_too_far(&self, value: i64) -> bool {
        self.width < 64 && (i64::MAX >> (64 - self.width)).checked_sub(value).is_none()
    }

    fn fit(&self, value: i128, overflow: Overflow) -> Option<i128> {
        let values = 1 << self.width;
        let least = if self.signed { -values / 2 } else { 0 };
        let wrapped = (value - least).rem_euclid(values) + least;
        match overflow {
            Overflow::Wrap => Some(wrapped),
            Overflow::Saturate => Some(value.clamp(least, least + values - 1)),
            Overflow::Fail => (wrapped == value).then_some(value),
        }
    }

    fn get(&self, bytes: &[u8]) -> i128 {
        let start = -i128::from(self.signed && bit(bytes, self.offset));
        let bits = (self.offset..self.offset + self.width).map(|at| bit(bytes, at));
        bits.fold(start, |value, bit| value << 1 | i128::from(bit))
    }

    fn put(&self, bytes: &mut [u8], value: i128) {
        for place in 0..self.width {
            put_bit(bytes, self.offset + self.width - 1 - place, value >> place & 1 == 1);
        }
    }
}

#[derive(Clone, Copy)]
enum Change {
    Set(i64),
    Add(i64),
}

struct Step {
    field: Field,
    change: Option<Change>,
    overflow: Overflow,
}

impl Step {
    /// Gives its answer, and sets `changed` if it wrote a new value, or to a string that `grew`.
    fn run(&self, bytes: &mut [u8], grew: bool, changed: &mut bool) -> Option<i128> {
        let old = self.field.get(bytes);
        let wanted = match self.change {
            None => return Some(old),
            Some(Change::Add(amount)) => old + i128::from(amount),
            // Redis's range check overflows on the very lowest values, and takes them for too high.
            Some(Change::Set(value)) if self.field.signed && !self.field.is_too_far(value) => {
                value.into()
            }
            Some(Change::Set(value)) => value.cast_unsigned().into(),
        };
        let new = self.field.fit(wanted, self.overflow)?;
        self.field.put(bytes, new);
        *changed |= grew || new != old;
        Some(if matches!(self.change, Some(Change::Set(_))) { old } else { new })
    }
}

fn read_steps(mut args: Args) -> Result<Vec<Step>> {
    let modes = [("wrap", Overflow::Wrap), ("sat", Overflow::Saturate), ("fail", Overflow::Fail)];
    let (mut steps, mut overflow) = (Vec::new(), Overflow::Wrap);
    while let Some(option) = args.keyword() {
        let change: Option<fn(i64) -> Change> = match (option.folded(), args.len()) {
            (b"get", 2..) => None,
            (b"set", 3..) => Some(Change::Set),
            (b"incrby", 3..) => Some(Change::Add),
            (b"overflow", 1..) => {
                let mode = args.choice(&modes);
                overflow = mode.map_err(|_| Error::new("ERR Invalid OVERFLOW type specified"))?;
                continue;
            }
            _ => return Err(SYNTAX),
        };
        let field = Field::read(&mut args)?;
        let change = change.map(|change| args.int().map(change)).transpose()?;
        steps.push(Step { field, change, overflow });
    }
    Ok(steps)
}

pub(super) fn run(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, steps) = (args.word()?, read_steps(args)?);
    let written = steps.iter().filter(|step| step.change.is_some());
    let Some(bits) = written.map(|step| step.field.offset + step.field.width).max() else {
        let bytes = string(cx, key)?.unwrap_or_default();
        let values = steps.iter().map(|step| Reply::count(step.field.get(bytes)));
        return Ok(Reply::Array(values.collect()));
    };
    if !cx.command.flags.contains(WRITE) {
        return Err(Error::new("ERR BITFIELD_RO only supports the GET subcommand"));
    }
    let bytes = cx.write_or_create::<Vec<u8>>(key)?;
    let (grew, mut changed) = (make_room(bytes, bits), false);
    let answers = steps.iter().map(|step| step.run(bytes, grew, &mut changed));
    let answers = answers.map(|answer| answer.map_or(Reply::Null, Reply::count)).collect();
    if changed {
        cx.announce(key, "setbit");
    } else if grew {
        cx.touch(key);
    }
    Ok(Reply::Array(answers))
}
