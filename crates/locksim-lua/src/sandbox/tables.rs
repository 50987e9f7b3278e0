//! Guards on the stock table functions, whose loops run in C where no instruction is counted.

use super::readonly::check_writable;
use crate::fault::{Fault, Result};
use crate::value::{Slot, Value, before_nul};
use crate::vm::{Lua, Return};

/// The collector's pause, and also its step multiplier.
const STOCK_PERCENTAGE: f64 = 200.0;

pub fn install(lua: &mut Lua, globals: Slot) -> Result<()> {
    lua.wrap(globals, &[("unpack", unpack), ("collectgarbage", collect_garbage)])?;
    let table = lua.push_field(globals, "table");
    lua.wrap(table, &[("insert", insert), ("remove", remove), ("sort", sort)])?;
    lua.wrap(table, &[("concat", visit_all), ("foreachi", visit_all), ("maxn", visit_all)])
}

/// A table of thirty entries can have a length of a billion.
fn length(lua: &Lua) -> Result<i64> {
    lua.expect(1, Value::Table).map(|()| (lua.length(1) as i32).into())
}

/// The stock function overflows on a wide range, and crashes.
fn unpack(lua: &mut Lua) -> Result<Return> {
    let length = length(lua)?;
    let first = lua.optional(2, Lua::int)?.map_or(1, i64::from);
    let last = lua.optional(3, Lua::int)?.map_or(length, i64::from);
    let count = (last - first + 1).clamp(0, Slot::MAX.into()) as Slot;
    if !lua.reserve(count) {
        return Err(Fault::located("too many results to unpack"));
    }
    for index in first..=last {
        lua.push_item(1, index as i32);
    }
    lua.meter().spend(count as u64).map(|()| Return::Values(count))
}

fn insert(lua: &mut Lua) -> Result<Return> {
    let length = length(lua)?;
    check_writable(lua, 1)?;
    let position = if lua.argument_count() == 3 { lua.int(2)?.into() } else { length };
    charge(lua, length - position)
}

fn remove(lua: &mut Lua) -> Result<Return> {
    let length = length(lua)?;
    let position = lua.optional(2, Lua::int)?.map_or(length, i64::from);
    charge(lua, if position < 1 { 0 } else { length - position })
}

fn visit_all(lua: &mut Lua) -> Result<Return> {
    charge(lua, length(lua)?)
}

/// Tuning is accepted and ignored, or one script could slow down all later ones.
fn collect_garbage(lua: &mut Lua) -> Result<Return> {
    match lua.as_text(1).map(before_nul) {
        Some(b"count") => Ok(Return::Delegate),
        Some(b"stop" | b"restart") => lua.give(Value::Number(0.0)),
        Some(b"setpause" | b"setstepmul") => lua.give(Value::Number(STOCK_PERCENTAGE)),
        _ => lua.meter().spend_on_bytes(lua.meter().bytes()).map(|()| Return::Delegate),
    }
}

fn charge(lua: &Lua, steps: i64) -> Result<Return> {
    lua.meter().spend(steps.max(0) as u64).map(|()| Return::Delegate)
}

/// Has each comparison counted, unless it is Lua code and so counted already.
fn sort(lua: &mut Lua) -> Result<Return> {
    lua.expect(1, Value::Table)?;
    let order = match lua.argument(2) {
        Value::Absent | Value::Nil => lua.push_less_than(),
        Value::Function if lua.is_native(2) => lua.push_copy(2),
        _ => return Ok(Return::Delegate),
    };
    lua.push_native(compare, Some(order));
    lua.replace(2);
    Ok(Return::Delegate)
}

fn compare(lua: &mut Lua) -> Result<Return> {
    if let (Value::Text(left), Value::Text(right)) = (lua.argument(1), lua.argument(2)) {
        lua.meter().spend_on_bytes(left.len().min(right.len()))?;
    }
    let order = lua.push_captured();
    lua.push_argument(1);
    lua.push_argument(2);
    lua.call(order, Some(1)).map(|()| Return::Values(1))
}
