//! Running a library's own code, which sees none of the usual globals.

use std::rc::Rc;

use locksim_resp::Error;

use super::{Function, registration};
use crate::failure;
use crate::fault::Result;
use crate::meter::Halt;
use crate::sandbox::{self, Anchor, readonly};
use crate::value::{Slot, Value};
use crate::vm::Lua;

const REGISTERING: &str = "ERR Error registering functions: ";

/// Builds the globals that a library sees while it loads: a `redis` table with a few fields.
pub fn install(lua: &mut Lua, globals: Slot) -> Result<()> {
    let usual = lua.push_field(globals, "redis");
    let loading_globals = lua.push_table(0, 1);
    let redis = lua.push_library(&[("register_function", registration::register_function)])?;
    lua.for_each_pair(usual, |lua, name, value| {
        let Value::Text(text) = lua.get(name) else { return Ok(()) };
        if text == b"log" || text.starts_with(b"LOG_") || text.starts_with(b"REDIS_VERSION") {
            lua.push_copy(name);
            lua.push_copy(value);
            lua.set_pair(redis)?;
        }
        Ok(())
    })?;
    sandbox::refuse_unknown_names(lua, redis)?;
    let view = readonly::push_view(lua, redis)?;
    lua.copy_to_field(loading_globals, "redis", view)?;
    sandbox::refuse_unknown_names(lua, loading_globals)?;
    lua.truncate(loading_globals);
    Anchor::LoadingGlobals.set(lua);
    Ok(())
}

/// Leaves a table of the library's callbacks, by name, on top of the stack.
pub fn run_library(lua: &mut Lua, code: &[u8]) -> std::result::Result<Vec<Rc<Function>>, Error> {
    let callbacks = lua.push_table(0, 0);
    let chunk = lua
        .load(code, b"@user_function")
        .map_err(|_| failure::load_error(lua, "ERR Error compiling function: "))?;
    lua.push_copy(callbacks);
    Anchor::Callbacks.set(lua);
    lua.run().registered.replace(Some(Vec::new()));
    show_globals(lua, Anchor::LoadingGlobals);
    let outcome = lua.call(chunk, Some(1));
    show_globals(lua, Anchor::Globals);
    let functions = lua.run().registered.take().unwrap_or_default();
    outcome.map_err(|_| registration_error(lua))?;
    lua.truncate(callbacks);
    if functions.is_empty() {
        Err(Error::new("ERR No functions registered"))
    } else {
        Ok(functions)
    }
}

/// Turns the view that all code has for its globals to another table.
fn show_globals(lua: &mut Lua, globals: Anchor) {
    let usual = Anchor::Globals.push(lua);
    let view = lua.push_field(usual, "_G");
    let metatable = lua.push_metatable(view).expect("a view has one");
    let shown = globals.push(lua);
    lua.copy_to_field(metatable, "__index", shown).expect("a string is a valid key");
    lua.truncate(usual - 1);
}

/// The error's value is on top of the stack.
fn registration_error(lua: &mut Lua) -> Error {
    if matches!(lua.meter().halted(), Some(Halt::Steps | Halt::RealTime)) {
        return format!("{REGISTERING}ERR FUNCTION LOAD timeout").into();
    }
    let error = lua.top();
    if lua.get(error) != Value::Table {
        return failure::load_error(lua, &format!("{REGISTERING}ERR "));
    }
    lua.push_field(error, "err");
    failure::load_error(lua, REGISTERING)
}
