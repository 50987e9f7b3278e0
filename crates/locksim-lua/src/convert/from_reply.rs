//! A command's reply, as the script sees it.

use locksim_resp::number::format_double;
use locksim_resp::{Protocol, Reply};

use crate::fault::{Fault, Result};
use crate::value::{Slot, Value, before_nul};
use crate::vm::Lua;

pub fn push_reply(lua: &mut Lua, reply: &Reply) -> Result<Slot> {
    let resp3 = lua.run().protocol.get() == Protocol::Resp3;
    Ok(match reply {
        Reply::Int(value) => lua.push(Value::Number(*value as f64)),
        Reply::Bulk(bytes) => push_bulk(lua, bytes)?,
        Reply::Status(text) => push_status(lua, text)?,
        Reply::Error(error) => push_command_error(lua, error.as_bytes())?,
        Reply::Null | Reply::NullArray if resp3 => lua.push(Value::Nil),
        Reply::Null | Reply::NullArray => lua.push(Value::Bool(false)),
        Reply::Bool(value) if resp3 => lua.push(Value::Bool(*value)),
        Reply::Bool(value) => lua.push(Value::Number(u8::from(*value).into())),
        Reply::Double(value) if resp3 => push_tagged(lua, "double", Value::Number(*value))?,
        Reply::Double(value) => lua.push_text(format_double(*value)),
        Reply::Decimal(text) if resp3 => {
            push_reply(lua, &Reply::Double(text.parse().unwrap_or(f64::NAN)))?
        }
        Reply::Decimal(text) => lua.push_text(text),
        Reply::BigNumber(digits) if resp3 => push_tagged(lua, "big_number", Value::Text(digits))?,
        Reply::Verbatim { format, text } if resp3 => {
            push_wrapped(lua, "verbatim_string", |lua, table| {
                lua.set_field(table, "string", Value::Text(text))?;
                lua.set_field(table, "format", Value::Text(format))
            })?
        }
        Reply::BigNumber(text) | Reply::Verbatim { text, .. } => push_bulk(lua, text)?,
        Reply::Set(members) if resp3 => {
            push_keyed(lua, "set", members.iter().map(|member| (member, &Reply::Bool(true))))?
        }
        Reply::Map(pairs) | Reply::Keyed(pairs) if resp3 => {
            push_keyed(lua, "map", pairs.iter().map(|(k, v)| (k, v)))?
        }
        Reply::Pairs(pairs) if resp3 => push_pairs(lua, pairs)?,
        Reply::Keyed(pairs) => push_pairs(lua, pairs)?,
        Reply::Map(pairs) | Reply::Pairs(pairs) => {
            push_array(lua, pairs.iter().flat_map(|(first, second)| [first, second]), push_reply)?
        }
        Reply::Array(items) | Reply::Set(items) | Reply::Push(items) | Reply::Frames(items) => {
            push_array(lua, items.iter(), push_reply)?
        }
    })
}

pub fn push_status(lua: &mut Lua, text: &[u8]) -> Result<Slot> {
    push_tagged(lua, "ok", Value::Text(text))
}

/// Pushes `{err = message}`. A message of one word has no code, and gets `ERR`.
pub fn push_error(lua: &mut Lua, message: &[u8]) -> Result<Slot> {
    let message = before_nul(message);
    let (code, mut text) = match memchr::memchr(b' ', message) {
        Some(space) => (&message[..space], &message[space + 1..]),
        None => (&b"ERR"[..], message),
    };
    while let [b'\r' | b'\n', rest @ ..] = text {
        text = rest;
    }
    push_tagged(lua, "err", Value::Text(&[code, b" ", super::without_final_breaks(text)].concat()))
}

/// Raises an error table, as the `redis` functions do.
pub fn throw<T>(lua: &mut Lua, message: &str) -> Result<T> {
    push_error(lua, message.as_bytes()).and(Err(Fault::Thrown))
}

fn push_command_error(lua: &mut Lua, message: &[u8]) -> Result<Slot> {
    let table = push_error(lua, &super::on_one_line(message))?;
    lua.set_field(table, "ignore_error_stats_update", Value::Bool(true)).map(|()| table)
}

fn push_bulk(lua: &Lua, bytes: &[u8]) -> Result<Slot> {
    lua.meter().afford(bytes.len()).map(|()| lua.push_text(bytes))
}

fn push_tagged(lua: &mut Lua, tag: &str, value: Value) -> Result<Slot> {
    let table = lua.push_table(0, 1);
    lua.set_field(table, tag, value).map(|()| table)
}

/// Pushes `{tag = {}}`, and lets `fill` fill the inner table.
fn push_wrapped(
    lua: &mut Lua,
    tag: &str,
    fill: impl FnOnce(&mut Lua, Slot) -> Result<()>,
) -> Result<Slot> {
    reserve_level(lua)?;
    let outer = lua.push_table(0, 1);
    lua.push_text(tag);
    let inner = lua.push_table(0, 0);
    fill(lua, inner)?;
    lua.set_pair(outer).map(|()| outer)
}

fn push_keyed<'r>(
    lua: &mut Lua,
    tag: &str,
    mut pairs: impl Iterator<Item = (&'r Reply, &'r Reply)>,
) -> Result<Slot> {
    push_wrapped(lua, tag, |lua, table| {
        pairs.try_for_each(|(key, value)| {
            push_reply(lua, key)?;
            push_reply(lua, value)?;
            lua.set_pair(table)
        })
    })
}

fn push_pairs(lua: &mut Lua, pairs: &[(Reply, Reply)]) -> Result<Slot> {
    push_array(lua, pairs.iter(), |lua, (first, second)| {
        push_array(lua, [first, second].into_iter(), push_reply)
    })
}

fn push_array<T>(
    lua: &mut Lua,
    items: impl Iterator<Item = T>,
    push: impl Fn(&mut Lua, T) -> Result<Slot>,
) -> Result<Slot> {
    reserve_level(lua)?;
    let table = lua.push_table(items.size_hint().0, 0);
    for (index, item) in (1..).zip(items) {
        push(lua, item)?;
        lua.set_item(table, index);
    }
    Ok(table)
}

fn reserve_level(lua: &Lua) -> Result<()> {
    lua.meter().spend(1)?;
    lua.reserve(8).then_some(()).ok_or(Fault::Bare("reached lua stack limit"))
}
