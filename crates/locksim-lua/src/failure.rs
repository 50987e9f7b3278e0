//! How a script's failure becomes an error reply.

use locksim_resp::{Error, Reply};

use crate::fault::Result;
use crate::sandbox::{Anchor, readonly};
use crate::value::{Slot, Value, before_nul};
use crate::vm::{Lua, Return};

/// Redis's `__redis__err__handler`: makes any error a table, and notes where it was raised.
pub fn handle_error(lua: &mut Lua) -> Result<Return> {
    let error = if lua.argument(1) == Value::Table { lua.push_copy(1) } else { describe(lua)? };
    if let Some(frame) = (1..).map_while(|level| lua.frame(level)).find(|frame| !frame.is_native) {
        readonly::check_writable(lua, error)?;
        lua.set_field(error, "source", Value::Text(&frame.source))?;
        lua.set_field(error, "line", Value::Number(frame.line.into()))?;
    }
    Ok(Return::Values(1))
}

fn describe(lua: &mut Lua) -> Result<Slot> {
    let globals = Anchor::Globals.push(lua);
    let text = lua.push_field(globals, "tostring");
    lua.push_argument(1);
    lua.call(text, Some(1))?;
    let message = [b"ERR ", lua.coerce_to_text(text).unwrap_or_default()].concat();
    let error = lua.push_table(0, 3);
    lua.set_field(error, "err", Value::Text(&message)).map(|()| error)
}

/// The reply for a finished run. A failure's value is on top of the stack.
pub fn settle(lua: &mut Lua, outcome: Result<Reply>, name: &str) -> Reply {
    match (limit_error(lua), outcome) {
        (Some(error), _) => Error::from(format!("{error} script: {name}")).into(),
        (None, Ok(reply)) => reply,
        (None, Err(_)) => runtime_error(lua, name).into(),
    }
}

/// The error for code that did not load. Lua's message is on top of the stack.
pub fn load_error(lua: &Lua, lead: &str) -> Error {
    let message = lua.coerce_to_text(lua.top()).unwrap_or_default();
    limit_error(lua).map_or_else(|| Error::quoting(lead, message, ""), Error::from)
}

fn limit_error(lua: &Lua) -> Option<String> {
    lua.meter()
        .passed_limit()
        .map(|limit| format!("ERR Script exceeded locksim's limit of {limit}"))
}

fn runtime_error(lua: &mut Lua, name: &str) -> Error {
    let error = lua.top();
    if lua.get(error) != Value::Table {
        let message = lua.coerce_to_text(error).unwrap_or(b"execution failure");
        return Error::quoting(&format!("ERR Error running script {name}, "), message, "");
    }
    let fields = ["err", "source", "line"].map(|field| lua.push_field(error, field));
    let [message, source, line] = fields.map(|slot| lua.coerce_to_text(slot).map(before_nul));
    let message = message.unwrap_or(b"ERR unknown error");
    match source.zip(line) {
        Some((source, line)) => {
            [message, b" script: ", name.as_bytes(), b", on ", source, b":", line, b"."].concat()
        }
        None => message.to_vec(),
    }
    .into()
}
