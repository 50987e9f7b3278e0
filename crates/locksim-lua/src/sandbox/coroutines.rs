//! Coroutines that cannot end the process when memory runs out.

use crate::fault::{Fault, Result};
use crate::value::{Slot, Value};
use crate::vm::{Lua, Return};

/// Where a wrapped coroutine keeps its parts.
const THREAD: i32 = 1;
const RESUME: i32 = 2;

pub fn install(lua: &mut Lua, globals: Slot) -> Result<()> {
    let coroutine = lua.push_field(globals, "coroutine");
    lua.wrap(coroutine, &[("resume", resume)])?;
    lua.define(coroutine, &[("wrap", wrap)], Some(coroutine))
}

fn resume(lua: &mut Lua) -> Result<Return> {
    if lua.argument(1) == Value::Thread {
        lua.prepare_thread(1, lua.argument_count());
    }
    Ok(Return::Delegate)
}

/// The stock `wrap` would bypass the `resume` above.
fn wrap(lua: &mut Lua) -> Result<Return> {
    if lua.argument(1) != Value::Function || lua.is_native(1) {
        return Err(Fault::argument(1, "Lua function expected"));
    }
    let coroutine = lua.push_captured();
    let parts = lua.push_table(2, 0);
    let create = lua.push_field(coroutine, "create");
    lua.push_copy(1);
    lua.call(create, Some(1))?;
    lua.set_item(parts, THREAD);
    lua.push_field(coroutine, "resume");
    lua.set_item(parts, RESUME);
    lua.push_native(resume_wrapped, Some(parts));
    Ok(Return::Values(1))
}

fn resume_wrapped(lua: &mut Lua) -> Result<Return> {
    let parts = lua.push_captured();
    let status = lua.push_item(parts, RESUME);
    lua.push_item(parts, THREAD);
    if !lua.reserve(lua.argument_count()) {
        return Err(Fault::located("too many arguments to resume"));
    }
    for position in 1..=lua.argument_count() {
        lua.push_copy(position);
    }
    lua.call(status, None)?;
    if lua.get(status).is_true() {
        return Ok(Return::Values(lua.top() - status));
    }
    Err(lua.coerce_to_text(lua.top()).map_or(Fault::Thrown, Fault::located))
}
