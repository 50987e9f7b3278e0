//! The `cjson` table.
//!
//! It is not built on a JSON crate: its strings are bytes, its numbers are C's, and scripts see the
//! positions in its errors.

mod decode;
mod encode;
mod settings;
mod tokens;

use crate::fault::{Fault, Result};
use crate::value::{Slot, Value};
use crate::vm::{Lua, Return};

/// The field of a metatable that makes its table an array, even when empty.
const ARRAY_MARK: &str = "__is_cjson_array";

/// Each copy of the library has settings of its own, which its functions capture.
pub fn open(lua: &mut Lua) -> Result<Slot> {
    let cjson = lua.push_library(&[("new", |lua| open(lua).map(|_| Return::Values(1)))])?;
    let settings = lua.push_table(0, 0);
    lua.define(cjson, &[("encode", encode::encode), ("decode", decode::decode)], Some(settings))?;
    lua.define(cjson, &settings::FUNCTIONS, Some(settings))?;
    lua.truncate(cjson);
    lua.set_field(cjson, "null", Value::Null)?;
    lua.set_field(cjson, "_NAME", Value::Text(b"cjson"))?;
    lua.set_field(cjson, "_VERSION", Value::Text(b"2.1.0")).map(|()| cjson)
}

fn expect_one_argument(lua: &Lua) -> Result<()> {
    (lua.argument_count() == 1).then_some(()).ok_or(Fault::argument(1, "expected 1 argument"))
}
