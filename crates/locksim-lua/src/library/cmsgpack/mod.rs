//! The `cmsgpack` table: MessagePack without its binary and extension types.

mod pack;
mod unpack;

use crate::fault::Result;
use crate::value::{Slot, Value};
use crate::vm::Lua;

pub fn open(lua: &mut Lua) -> Result<Slot> {
    let cmsgpack = lua.push_library(&[
        ("pack", pack::pack),
        ("unpack", |lua| unpack::unpack(lua, 0, 0)),
        ("unpack_one", |lua| unpack::unpack(lua, 1, lua.optional(2, Lua::int)?.unwrap_or(0))),
        ("unpack_limit", |lua| {
            unpack::unpack(lua, lua.int(2)?, lua.optional(3, Lua::int)?.unwrap_or(0))
        }),
    ])?;
    lua.set_field(cmsgpack, "_NAME", Value::Text(b"cmsgpack"))?;
    lua.set_field(cmsgpack, "_VERSION", Value::Text(b"lua-cmsgpack 0.4.0")).map(|()| cmsgpack)
}
