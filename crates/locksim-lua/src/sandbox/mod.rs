//! The globals that a script sees: Redis's, read-only, and safe to run in a test's process.

mod coroutines;
mod determinism;
mod loading;
pub mod readonly;
mod strings;
mod tables;

use crate::fault::{Fault, Result};
use crate::value::{Slot, Value, before_nul};
use crate::vm::{Lua, REGISTRY, Return};
use crate::{failure, library};

const REMOVED: [&str; 6] = ["dofile", "getfenv", "loadfile", "newproxy", "print", "setfenv"];

/// What the engine keeps in the Lua registry. Compiled code follows the last of these.
#[derive(Clone, Copy)]
pub enum Anchor {
    /// The writable table behind `_G`.
    Globals = 1,
    KeysName,
    ArgvName,
    ErrorHandler,
    /// Each read-only view, and the table that it shows.
    Views,
    /// The numbers that `tostring` shows in place of addresses.
    Identities,
    /// The globals of a library that is loading.
    LoadingGlobals,
    /// Where that library's callbacks go.
    Callbacks,
    Last,
}

impl Anchor {
    pub fn push(self, lua: &Lua) -> Slot {
        lua.push_item(REGISTRY, self as i32)
    }

    /// Pops a value into this anchor.
    pub fn set(self, lua: &mut Lua) {
        lua.set_item(REGISTRY, self as i32);
    }
}

/// Adds something to the globals, before they are sealed.
pub type Install = fn(&mut Lua, Slot) -> Result<()>;

pub fn install(lua: &mut Lua, extras: Install) -> Result<()> {
    let globals = lua.open_stock_libraries()?;
    for name in REMOVED {
        lua.set_field(globals, name, Value::Nil)?;
    }
    lua.push_copy(globals);
    Anchor::Globals.set(lua);
    lua.push_native(failure::handle_error, None);
    Anchor::ErrorHandler.set(lua);
    let parts = [
        readonly::install,
        coroutines::install,
        determinism::install,
        loading::install,
        strings::install,
        tables::install,
        library::install,
        extras,
        seal,
    ];
    parts.iter().try_for_each(|install| install(lua, globals).map(|()| lua.truncate(globals)))
}

/// Pushes a table that does not keep its keys alive.
fn push_weakly_keyed(lua: &mut Lua) -> Result<()> {
    let table = lua.push_table(0, 0);
    let metatable = lua.push_table(0, 1);
    lua.set_field(metatable, "__mode", Value::Text(b"k")).map(|()| lua.set_metatable(table))
}

/// Puts a read-only view in front of every table that scripts share.
fn seal(lua: &mut Lua, globals: Slot) -> Result<()> {
    lua.for_each_pair(globals, |lua, name, value| {
        if lua.get(value) != Value::Table {
            return Ok(());
        }
        lua.push_copy(name);
        readonly::push_view(lua, value)?;
        lua.set_pair(globals)
    })?;
    refuse_unknown_names(lua, globals)?;
    let view = lua.push_field(globals, "_G");
    lua.set_globals(view);
    readonly::hide_metatable(lua, view, globals)?;

    let text = lua.push_text("");
    let methods = lua.push_metatable(text).expect("the string library is open");
    let string = lua.push_field(globals, "string");
    lua.copy_to_field(methods, "__index", string)?;
    readonly::hide_metatable(lua, text, text)
}

/// Makes it an error to read a field that a table lacks.
pub fn refuse_unknown_names(lua: &mut Lua, table: Slot) -> Result<()> {
    lua.push_library(&[("__index", refuse_unknown_global)]).map(|_| lua.set_metatable(table))
}

fn refuse_unknown_global(lua: &mut Lua) -> Result<Return> {
    Err(match lua.as_text(2).map(before_nul) {
        Some(name) => Fault::located(
            [b"Script attempted to access nonexistent global variable '", name, b"'"].concat(),
        ),
        None => {
            Fault::located("Second argument to luaProtectedTableError must be a string or number")
        }
    })
}
