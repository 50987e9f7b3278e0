//! `redis.register_function`.

use std::rc::Rc;

use super::Function;
use crate::convert::throw;
use crate::fault::Result;
use crate::sandbox::Anchor;
use crate::value::{Slot, Value, before_nul};
use crate::vm::{Lua, Return};
use crate::{ScriptFlags, shebang};

const NAME: &str = "redis.register_function";

/// The arguments, in either form.
#[derive(Default)]
struct Draft {
    name: Option<Vec<u8>>,
    description: Option<Vec<u8>>,
    flags: ScriptFlags,
}

pub fn register_function(lua: &mut Lua) -> Result<Return> {
    if lua.run().registered.borrow().is_none() {
        return refuse(lua, &format!("{NAME} can only be called on FUNCTION LOAD command"));
    }
    let callback = lua.push(Value::Nil);
    let Draft { name, description, flags } = match lua.argument_count() {
        1 => read_named(lua, callback)?,
        2 => read_positional(lua, callback)?,
        _ => return refuse(lua, &format!("wrong number of arguments to {NAME}")),
    };
    let Some(name) = name else {
        return refuse(lua, &format!("{NAME} must get a function name argument"));
    };
    if lua.get(callback).is_nil() {
        return refuse(lua, &format!("{NAME} must get a callback argument"));
    }
    let name = shebang::valid_name(&name).or_else(|message| throw(lua, message))?;
    record(lua, Function { name, description, flags }, callback).map(|()| Return::Values(0))
}

fn record(lua: &mut Lua, function: Function, callback: Slot) -> Result<()> {
    let callbacks = Anchor::Callbacks.push(lua);
    let earlier = lua.push_field(callbacks, &function.name);
    if !lua.get(earlier).is_nil() {
        return refuse(lua, "Function already exists in the library");
    }
    let text = 2 * function.name.len() + function.description.as_ref().map_or(0, Vec::len);
    lua.meter().hand_over(2 * size_of::<Function>() + text)?;
    lua.copy_to_field(callbacks, &function.name, callback)?;
    lua.run().registered.borrow_mut().get_or_insert_default().push(Rc::new(function));
    Ok(())
}

fn read_positional(lua: &mut Lua, callback: Slot) -> Result<Draft> {
    let name = read_text(lua, 1, "first argument to")?;
    read_callback(lua, 2, callback, "second argument to")?;
    Ok(Draft { name: Some(name), ..Draft::default() })
}

fn read_named(lua: &mut Lua, callback: Slot) -> Result<Draft> {
    if lua.argument(1) != Value::Table {
        let hint = "is only applicable to Lua table (representing named arguments).";
        return refuse(lua, &format!("calling {NAME} with a single argument {hint}"));
    }
    let mut draft = Draft::default();
    lua.for_each_pair(1, |lua, key, value| {
        match folded(lua, key).as_deref() {
            None => refuse(lua, &format!("named argument key given to {NAME} is not a string"))?,
            Some(b"function_name") => {
                draft.name = Some(read_text(lua, value, "function_name argument given to")?);
            }
            Some(b"description") => {
                draft.description = Some(read_text(lua, value, "description argument given to")?);
            }
            Some(b"callback") => read_callback(lua, value, callback, "callback argument given to")?,
            Some(b"flags") => draft.flags = read_flags(lua, value)?,
            Some(_) => refuse(lua, &format!("unknown argument given to {NAME}"))?,
        }
        Ok(())
    })?;
    Ok(draft)
}

fn read_text(lua: &mut Lua, slot: Slot, role: &str) -> Result<Vec<u8>> {
    let text = lua.coerce_to_text(slot).map(<[u8]>::to_vec);
    text.map_or_else(|| refuse(lua, &format!("{role} {NAME} must be a string")), Ok)
}

/// Copies a function into the slot `callback`.
fn read_callback(lua: &mut Lua, slot: Slot, callback: Slot, role: &str) -> Result<()> {
    if lua.get(slot) != Value::Function {
        return refuse(lua, &format!("{role} {NAME} must be a function"));
    }
    lua.push_copy(slot);
    lua.replace(callback);
    Ok(())
}

fn read_flags(lua: &mut Lua, table: Slot) -> Result<ScriptFlags> {
    if lua.get(table) != Value::Table {
        let rule = "must be a table representing function flags";
        return refuse(lua, &format!("flags argument to {NAME} {rule}"));
    }
    let mut flags = ScriptFlags::empty();
    for index in 1.. {
        let item = lua.push_item(table, index);
        if lua.get(item).is_nil() {
            break;
        }
        lua.meter().spend(20)?;
        let flag = folded(lua, item).and_then(|word| ScriptFlags::spelled(&word));
        flags |= flag.map_or_else(|| refuse(lua, "unknown flag given"), Ok)?;
        lua.truncate(item - 1);
    }
    Ok(flags)
}

fn folded(lua: &Lua, slot: Slot) -> Option<Vec<u8>> {
    lua.coerce_to_text(slot).map(|text| before_nul(text).to_ascii_lowercase())
}

fn refuse<T>(lua: &mut Lua, message: &str) -> Result<T> {
    throw(lua, &format!("ERR {message}"))
}
