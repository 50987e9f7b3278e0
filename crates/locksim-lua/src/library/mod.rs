//! The libraries that Redis adds to Lua.

mod bit;
mod cjson;
mod cmsgpack;
mod redis;
mod structs;

use crate::fault::Result;
use crate::value::Slot;
use crate::vm::Lua;

type Open = fn(&mut Lua) -> Result<Slot>;

const LIBRARIES: [(&str, Open); 5] = [
    ("redis", redis::open),
    ("struct", structs::open),
    ("bit", bit::open),
    ("cjson", cjson::open),
    ("cmsgpack", cmsgpack::open),
];

pub fn install(lua: &mut Lua, globals: Slot) -> Result<()> {
    LIBRARIES.iter().try_for_each(|(name, open)| {
        let library = open(lua)?;
        lua.copy_to_field(globals, name, library)?;
        lua.truncate(globals);
        Ok(())
    })
}
