//! Stand-ins for the string functions whose stock versions can loop or recurse without bound.

mod classes;
mod matcher;
mod substitute;

use std::ops::Range;

use matcher::Matcher;

use crate::fault::{Fault, Result};
use crate::meter::Reservation;
use crate::value::{Slot, Value, before_nul, truncate};
use crate::vm::{Lua, Return};

/// Where the iterator that `gmatch` gives keeps its parts.
const SUBJECT: i32 = 1;
const PATTERN: i32 = 2;
const OFFSET: i32 = 3;

pub fn install(lua: &mut Lua, globals: Slot) -> Result<()> {
    let string = lua.push_field(globals, "string");
    lua.define(string, &[("find", find), ("match", first_match), ("rep", repeat)], None)?;
    lua.define(string, &[("gmatch", each_match), ("gfind", each_match)], None)?;
    lua.define(string, &[("gsub", substitute::substitute)], None)
}

fn repeat(lua: &mut Lua) -> Result<Return> {
    let (text, count) = (lua.text(1)?, lua.int(2)?.max(0) as usize);
    let mut memory = Reservation::new(lua.meter());
    memory.grow(text.len().saturating_mul(count))?;
    lua.give(Value::Text(&text.repeat(count)))
}

/// The subject, the pattern and the offset to start from.
fn search_arguments<'a>(lua: &Lua<'a>) -> Result<(&'a [u8], &'a [u8], usize)> {
    let (subject, pattern) = (lua.text(1)?, lua.text(2)?);
    let (position, length) =
        (lua.optional(3, Lua::number)?.map_or(1, truncate), subject.len() as i64);
    let offset = if position < 0 { position + length } else { position - 1 };
    lua.meter().spend_on_bytes(pattern.len())?;
    Ok((subject, pattern, offset.clamp(0, length) as usize))
}

fn without_anchor(pattern: &[u8]) -> (&[u8], bool) {
    pattern.strip_prefix(b"^").map_or((pattern, false), |rest| (rest, true))
}

fn find(lua: &mut Lua) -> Result<Return> {
    let (subject, pattern, from) = search_arguments(lua)?;
    let is_special = |byte: &u8| b"^$*+?.([%-".contains(byte);
    if lua.argument(4).is_true() || !before_nul(pattern).iter().any(is_special) {
        let found = memchr::memmem::find(&subject[from..], pattern);
        lua.meter().spend_on_bytes(found.unwrap_or(subject.len() - from))?;
        let Some(start) = found.map(|offset| from + offset) else { return lua.give(Value::Nil) };
        push_bounds(lua, &(start..start + pattern.len()));
        return lua.give_pushed();
    }
    let (pattern, anchored) = without_anchor(pattern);
    let mut matcher = Matcher::new(subject, pattern, lua.meter());
    let Some(found) = matcher.search(from, anchored)? else { return lua.give(Value::Nil) };
    push_bounds(lua, &found);
    if matcher.capture_count() > 0 {
        push_captures(lua, &matcher, &found)?;
    }
    lua.give_pushed()
}

fn push_bounds(lua: &Lua, found: &Range<usize>) {
    lua.push(Value::Number(found.start as f64 + 1.0));
    lua.push(Value::Number(found.end as f64));
}

/// Pushes the captures, or the whole match if there are none. Returns how many values that is.
fn push_captures(lua: &Lua, matcher: &Matcher, found: &Range<usize>) -> Result<Slot> {
    let count = matcher.capture_count().max(1);
    if !lua.reserve(count as Slot) {
        return Err(Fault::located("stack overflow (too many captures)"));
    }
    for index in 0..count {
        lua.push(matcher.capture(index, found)?);
        lua.meter().spend(1)?;
    }
    Ok(count as Slot)
}

fn first_match(lua: &mut Lua) -> Result<Return> {
    let (subject, pattern, from) = search_arguments(lua)?;
    let (pattern, anchored) = without_anchor(pattern);
    let mut matcher = Matcher::new(subject, pattern, lua.meter());
    match matcher.search(from, anchored)? {
        Some(found) => push_captures(lua, &matcher, &found).map(Return::Values),
        None => lua.give(Value::Nil),
    }
}

fn each_match(lua: &mut Lua) -> Result<Return> {
    let parts = lua.push_table(3, 0);
    for part in [SUBJECT, PATTERN] {
        lua.text(part)?;
        lua.push_copy(part);
        lua.set_item(parts, part);
    }
    lua.push_native(next_match, Some(parts));
    Ok(Return::Values(1))
}

fn next_match(lua: &mut Lua) -> Result<Return> {
    let parts = lua.push_captured();
    let [subject, pattern, offset] = [SUBJECT, PATTERN, OFFSET].map(|at| lua.push_item(parts, at));
    let [subject, pattern] =
        [subject, pattern].map(|at| lua.coerce_to_text(at).unwrap_or_default());
    let from = lua.coerce_to_number(offset).unwrap_or(0.0) as usize;
    let mut matcher = Matcher::new(subject, pattern, lua.meter());
    let Some(found) = matcher.search(from, false)? else { return Ok(Return::Values(0)) };
    let count = push_captures(lua, &matcher, &found)?;
    if !lua.reserve(1) {
        return Err(Fault::located("stack overflow (too many captures)"));
    }
    lua.push(Value::Number(next_start(&found) as f64));
    lua.set_item(parts, OFFSET);
    Ok(Return::Values(count))
}

/// An empty match moves on by one byte, or it would be found again.
fn next_start(found: &Range<usize>) -> usize {
    found.end.max(found.start + 1)
}
