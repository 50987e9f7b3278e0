//! Strings as bits. Bit 0 is the highest of the first byte.

mod fields;
mod logic;

use std::ops::Range;

use locksim_resp::MAX_BULK_BYTES;
use locksim_resp::number::parse_int;
use multiversion::multiversion;

use super::prelude::*;
use super::strings::string;

pub(super) fn commands() -> Vec<Command> {
    let row = |name, arity, flags, handler| command(name, arity, flags, Keys::ONE, handler);
    vec![
        row("getbit", 3, FAST_READ, |cx, mut args| {
            let (key, offset) = (args.word()?, parse_offset(args.word()?, 1)?);
            Ok(Reply::count(bit(string(cx, key)?.unwrap_or_default(), offset)))
        }),
        row("setbit", 4, GROW, set),
        row("bitcount", -2, READ, count),
        row("bitpos", -3, READ, find),
        row("bitfield", -2, GROW, fields::run),
        row("bitfield_ro", -2, FAST_READ, fields::run),
        command("bitop", -4, GROW, Keys::range(2, -1, 1), logic::combine),
    ]
}

fn parse_offset(text: &[u8], scale: usize) -> Result<usize> {
    let offset =
        parse_int(text).and_then(|number| usize::try_from(number).ok()?.checked_mul(scale));
    let offset = offset.filter(|offset| offset / 8 < MAX_BULK_BYTES);
    offset.ok_or(Error::new("ERR bit offset is not an integer or out of range"))
}

fn bit(bytes: &[u8], offset: usize) -> bool {
    bytes.get(offset / 8).is_some_and(|byte| byte & (0x80 >> (offset % 8)) != 0)
}

/// Tells whether the bit changed.
fn put_bit(bytes: &mut [u8], offset: usize, on: bool) -> bool {
    let differs = bit(bytes, offset) != on;
    bytes[offset / 8] ^= u8::from(differs) << (7 - offset % 8);
    differs
}

/// Pads a string to hold `bits`, and tells whether it grew.
fn make_room(bytes: &mut Vec<u8>, bits: usize) -> bool {
    let grows = bytes.len() < bits.div_ceil(8);
    if grows {
        bytes.resize(bits.div_ceil(8), 0);
    }
    grows
}

fn set(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, offset) = (args.word()?, parse_offset(args.word()?, 1)?);
    let on = args.choice(&[("0", false), ("1", true)]);
    let on = on.map_err(|_| Error::new("ERR bit is not an integer or out of range"))?;
    let bytes = cx.write_or_create::<Vec<u8>>(key)?;
    let (grew, flipped) = (make_room(bytes, offset + 1), put_bit(bytes, offset, on));
    if grew || flipped {
        cx.announce(key, "setbit");
    }
    Ok(Reply::count(on != flipped))
}

/// The bits in a unit of a range.
fn read_unit(mut args: Args) -> Result<i64> {
    let unit = if args.is_empty() { 8 } else { args.choice(&[("byte", 8), ("bit", 1)])? };
    args.finish().and(Ok(unit))
}

/// As in `GETRANGE`, an end before the start of the string still takes the first unit.
fn bit_span(bytes: &[u8], first: i64, last: i64, unit: i64) -> Range<usize> {
    let len = bytes.len() as i64 * 8 / unit;
    let place = |index: i64| if index < 0 { (index + len).max(0) } else { index.min(len) };
    let end = (place(last) + 1).min(len);
    (place(first).min(end) * unit) as usize..(end * unit) as usize
}

/// Splits a span into loose bits, whole bytes and loose bits.
fn align(bits: Range<usize>) -> (Range<usize>, Range<usize>, Range<usize>) {
    let start = bits.start.next_multiple_of(8).min(bits.end);
    let end = (bits.end / 8 * 8).max(start);
    (bits.start..start, start / 8..end / 8, end..bits.end)
}

fn count(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.word()?;
    let (first, last, unit) = match args.len() {
        0 => (0, -1, 8),
        2 | 3 => (args.int()?, args.int()?, read_unit(args)?),
        _ => return Err(SYNTAX),
    };
    let bytes = string(cx, key)?.filter(|_| first >= 0 || last >= first).unwrap_or_default();
    let (head, whole, tail) = align(bit_span(bytes, first, last, unit));
    let loose = head.chain(tail).filter(|&at| bit(bytes, at)).count();
    Ok(Reply::count(count_ones(&bytes[whole]) + loose))
}

/// A plain loop, because an iterator's `sum` may be compiled apart, without the vector instructions.
#[multiversion(targets("x86_64+avx512f+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
fn count_ones(bytes: &[u8]) -> usize {
    let ((words, rest), mut ones) = (bytes.as_chunks(), 0);
    for &word in words {
        ones += u64::from_ne_bytes(word).count_ones() as usize;
    }
    ones + rest.iter().map(|byte| byte.count_ones() as usize).sum::<usize>()
}

fn find(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, wanted) = (args.word()?, args.int()?);
    if !matches!(wanted, 0 | 1) {
        return Err(Error::new("ERR The bit argument must be 1 or 0."));
    }
    let (on, open_ended) = (wanted == 1, args.len() < 2);
    let (first, last, unit) = match args.len() {
        0 => (0, Ok(-1), 8),
        1 => (args.int()?, Ok(-1), 8),
        2 | 3 => (args.int()?, args.int(), read_unit(args)?),
        _ => return Err(SYNTAX),
    };
    let last = last?;
    let Some(bytes) = string(cx, key)? else { return Ok(Reply::Int(-wanted)) };
    let span = bit_span(bytes, first, last, unit);
    // Without an end, the string is taken to go on with zeros.
    let beyond = (!on && open_ended && !span.is_empty()).then_some(span.end);
    Ok(first_bit(bytes, span, on).or(beyond).map_or(Reply::Int(-1), Reply::count))
}

fn first_bit(bytes: &[u8], span: Range<usize>, on: bool) -> Option<usize> {
    let (head, whole, tail) = align(span);
    let dull = [if on { 0 } else { u8::MAX }; 16];
    let skipped = bytes[whole].as_chunks().0.iter().take_while(|&&chunk| chunk == dull).count();
    let resume = head.end + skipped * dull.len() * 8;
    head.chain(resume..tail.end).find(|&at| bit(bytes, at) == on)
}
