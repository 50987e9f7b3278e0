//! `load` and `loadstring`, for source text only.

use crate::fault::{Fault, Result};
use crate::meter::Buffer;
use crate::value::{Slot, Value};
use crate::vm::{Lua, Return};

pub fn install(lua: &mut Lua, globals: Slot) -> Result<()> {
    lua.define(globals, &[("load", load), ("loadstring", load_string)], None)
}

fn load_string(lua: &mut Lua) -> Result<Return> {
    let source = lua.text(1)?;
    let name = lua.optional(2, Lua::text)?.unwrap_or(source);
    let outcome = lua.load(source, name);
    report(lua, outcome)
}

fn load(lua: &mut Lua) -> Result<Return> {
    let name = lua.optional(2, Lua::text)?.unwrap_or(b"=(load)");
    lua.expect(1, Value::Function)?;
    let outcome = read_pieces(lua).and_then(|source| lua.load(&source, name));
    report(lua, outcome)
}

fn read_pieces<'a>(lua: &mut Lua<'a>) -> Result<Buffer<'a>> {
    let mut source = Buffer::new(lua.meter());
    loop {
        let piece = lua.push_copy(1);
        lua.call(piece, Some(1))?;
        match lua.coerce_to_text(piece) {
            Some([]) => return Ok(source),
            Some(text) => source.add(text)?,
            None if lua.get(piece).is_nil() => return Ok(source),
            None => {
                lua.push_text("reader function must return a string");
                return Err(Fault::Thrown);
            }
        }
        lua.truncate(piece - 1);
    }
}

/// Gives the function, or nil and the error.
fn report(lua: &Lua, outcome: Result<Slot>) -> Result<Return> {
    match outcome {
        Err(Fault::Thrown) => {
            let nil = lua.push(Value::Nil);
            lua.push_copy(nil - 1);
            Ok(Return::Values(2))
        }
        outcome => outcome.map(|_| Return::Values(1)),
    }
}
