//! Read-only tables.
//!
//! Redis patches its interpreter for them. Here a script gets a view: an empty table that reads
//! through to the real one. The functions that skip metamethods are taught to see through a view.

use super::Anchor;
use crate::fault::{Fault, Result};
use crate::value::{Slot, Value};
use crate::vm::{Lua, Return};

const READ_ONLY: &str = "Attempt to modify a readonly table";

pub fn install(lua: &mut Lua, globals: Slot) -> Result<()> {
    super::push_weakly_keyed(lua)?;
    Anchor::Views.set(lua);
    lua.wrap(globals, &[("next", read_through), ("rawget", read_through)])?;
    lua.wrap(globals, &[("rawset", write), ("setmetatable", write)])?;
    lua.wrap(globals, &[("getmetatable", get_metatable)])?;
    let next = lua.push_field(globals, "next");
    lua.define(globals, &[("pairs", pairs)], Some(next))?;
    let table = lua.push_field(globals, "table");
    lua.wrap(table, &[("foreach", read_through)])
}

pub fn push_view(lua: &mut Lua, table: Slot) -> Result<Slot> {
    let view = lua.push_table(0, 0);
    let metatable = lua.push_library(&[("__newindex", |_| Err(Fault::located(READ_ONLY)))])?;
    lua.copy_to_field(metatable, "__index", table)?;
    lua.set_field(metatable, "__metatable", Value::Bool(false))?;
    lua.set_metatable(view);
    let views = Anchor::Views.push(lua);
    lua.push_copy(view);
    lua.push_copy(table);
    lua.set_pair(views)?;
    lua.truncate(view);
    Ok(view)
}

/// Makes `getmetatable(owner)` give a view of the metatable of `source`.
pub fn hide_metatable(lua: &mut Lua, owner: Slot, source: Slot) -> Result<()> {
    let [own, shown] = [owner, source].map(|of| lua.push_metatable(of).expect("it has one"));
    let copy = lua.push_table(0, 0);
    lua.for_each_pair(shown, |lua, key, value| {
        lua.push_copy(key);
        lua.push_copy(value);
        lua.set_pair(copy)
    })?;
    let view = push_view(lua, copy)?;
    lua.copy_to_field(own, "__metatable", view)?;
    lua.truncate(own - 1);
    Ok(())
}

/// Pushes the table behind a slot, if that holds a view.
fn push_original(lua: &mut Lua, slot: Slot) -> Option<Slot> {
    let top = lua.top();
    let original = lua.push_metatable(slot)?;
    let views = Anchor::Views.push(lua);
    lua.push_copy(slot);
    lua.look_up(views);
    lua.replace(original);
    let found = !lua.get(original).is_nil();
    lua.truncate(if found { original } else { top });
    found.then_some(original)
}

/// Pushes the table behind a view, or else a copy of the slot.
pub fn see_through(lua: &mut Lua, slot: Slot) -> Slot {
    push_original(lua, slot).unwrap_or_else(|| lua.push_copy(slot))
}

pub fn check_writable(lua: &mut Lua, table: Slot) -> Result<()> {
    push_original(lua, table).map_or(Ok(()), |_| Err(Fault::Bare(READ_ONLY)))
}

fn read_through(lua: &mut Lua) -> Result<Return> {
    lua.expect(1, Value::Table)?;
    if push_original(lua, 1).is_some() {
        lua.replace(1);
    }
    Ok(Return::Delegate)
}

fn write(lua: &mut Lua) -> Result<Return> {
    lua.expect(1, Value::Table)?;
    check_writable(lua, 1).map(|()| Return::Delegate)
}

/// A library has no metatable in Redis, so its view shows none.
fn get_metatable(lua: &mut Lua) -> Result<Return> {
    if lua.argument(1) != Value::Table || push_original(lua, 1).is_none() {
        return Ok(Return::Delegate);
    }
    let metatable = lua.push_metatable(1).expect("a view has one");
    let shown = lua.push_field(metatable, "__metatable");
    if lua.get(shown).is_true() { Ok(Return::Values(1)) } else { lua.give(Value::Nil) }
}

fn pairs(lua: &mut Lua) -> Result<Return> {
    lua.expect(1, Value::Table)?;
    lua.push_captured();
    lua.push_copy(1);
    lua.push(Value::Nil);
    lua.give_pushed()
}
