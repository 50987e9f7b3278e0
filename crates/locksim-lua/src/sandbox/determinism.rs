//! Stand-ins for the functions that would show real time, real randomness or addresses.

use super::Anchor;
use crate::fault::{Fault, Result};
use crate::value::{Slot, Value};
use crate::vm::{Lua, Return};

/// Slow enough that a script can wait out several seconds of `os.clock` within its steps.
const STEPS_PER_SECOND: f64 = 1e7;
/// Where the table of identities keeps the last number that it gave out.
const LAST_IDENTITY: i32 = 1;

pub fn install(lua: &mut Lua, globals: Slot) -> Result<()> {
    super::push_weakly_keyed(lua)?;
    Anchor::Identities.set(lua);
    lua.wrap(globals, &[("tostring", to_string)])?;
    let os = lua.push_library(&[("clock", clock)])?;
    lua.copy_to_field(globals, "os", os)?;
    let math = lua.push_field(globals, "math");
    lua.define(math, &[("random", random), ("randomseed", random_seed)], None)
}

fn clock(lua: &mut Lua) -> Result<Return> {
    lua.give(Value::Number(lua.meter().steps() as f64 / STEPS_PER_SECOND))
}

fn to_string(lua: &mut Lua) -> Result<Return> {
    match lua.argument(1) {
        Value::Null => lua.give(Value::Text(b"userdata: (nil)")),
        kind @ (Value::Table | Value::Function | Value::Thread) if !describes_itself(lua) => {
            let text = format!("{}: {:#014x}", kind.type_name(), identity(lua)?);
            lua.give(Value::Text(text.as_bytes()))
        }
        _ => Ok(Return::Delegate),
    }
}

fn describes_itself(lua: &mut Lua) -> bool {
    let Some(metatable) = lua.push_metatable(1) else { return false };
    let method = lua.push_field(metatable, "__tostring");
    let found = !lua.get(method).is_nil();
    lua.truncate(metatable - 1);
    found
}

/// Numbers values in the order that they are first printed.
fn identity(lua: &mut Lua) -> Result<u64> {
    let identities = Anchor::Identities.push(lua);
    lua.push_copy(1);
    let known = lua.look_up(identities);
    if let Value::Number(identity) = lua.get(known) {
        return Ok(identity as u64);
    }
    let last = lua.push_item(identities, LAST_IDENTITY);
    let identity = lua.coerce_to_number(last).unwrap_or(0.0) + 1.0;
    lua.push(Value::Number(identity));
    lua.set_item(identities, LAST_IDENTITY);
    lua.push_copy(1);
    lua.push(Value::Number(identity));
    lua.set_pair(identities).map(|()| identity as u64)
}

/// POSIX's `lrand48`, which Redis uses, so `math.randomseed` gives the same numbers on both.
fn next_fraction(lua: &Lua) -> f64 {
    let random = &lua.run().random;
    random.set(random.get().wrapping_mul(0x5_DEEC_E66D).wrapping_add(0xB) & ((1 << 48) - 1));
    f64::from((random.get() >> 17) as i32 % i32::MAX) / f64::from(i32::MAX)
}

fn random_seed(lua: &mut Lua) -> Result<Return> {
    lua.run().random.set(u64::from(lua.int(1)? as u32) << 16 | 0x330E);
    Ok(Return::Values(0))
}

fn random(lua: &mut Lua) -> Result<Return> {
    let fraction = next_fraction(lua);
    let (low, high) = match lua.argument_count() {
        0 => return lua.give(Value::Number(fraction)),
        1 => (1, lua.int(1)?),
        2 => (lua.int(1)?, lua.int(2)?),
        _ => return Err(Fault::located("wrong number of arguments")),
    };
    if low > high {
        return Err(Fault::argument(lua.argument_count(), "interval is empty"));
    }
    let width = high.wrapping_sub(low).wrapping_add(1);
    lua.give(Value::Number((fraction * f64::from(width)).floor() + f64::from(low)))
}
