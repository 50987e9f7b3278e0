//! The `bit` table: operations on 32-bit integers.

use crate::fault::Result;
use crate::value::{Slot, Value};
use crate::vm::{Lua, Return};

pub fn open(lua: &mut Lua) -> Result<Slot> {
    lua.push_library(&[
        ("tobit", |lua| give(lua, bits(lua, 1)?)),
        ("bnot", |lua| give(lua, !bits(lua, 1)?)),
        ("bswap", |lua| give(lua, bits(lua, 1)?.swap_bytes())),
        ("band", |lua| fold(lua, |left, right| left & right)),
        ("bor", |lua| fold(lua, |left, right| left | right)),
        ("bxor", |lua| fold(lua, |left, right| left ^ right)),
        ("lshift", |lua| shift(lua, u32::wrapping_shl)),
        ("rshift", |lua| shift(lua, u32::wrapping_shr)),
        ("arshift", |lua| shift(lua, |value, by| (value as i32).wrapping_shr(by) as u32)),
        ("rol", |lua| shift(lua, u32::rotate_left)),
        ("ror", |lua| shift(lua, u32::rotate_right)),
        ("tohex", to_hex),
    ])
}

/// Adding 2^52 + 2^51 rounds a number to even and leaves it, modulo 2^32, in the low bits.
fn bits(lua: &Lua, position: Slot) -> Result<u32> {
    Ok((lua.number(position)? + (3_u64 << 51) as f64).to_bits() as u32)
}

fn give(lua: &Lua, bits: u32) -> Result<Return> {
    lua.give(Value::Number((bits as i32).into()))
}

fn fold(lua: &Lua, combine: fn(u32, u32) -> u32) -> Result<Return> {
    let mut result = bits(lua, 1)?;
    for position in (2..=lua.argument_count()).rev() {
        result = combine(result, bits(lua, position)?);
    }
    give(lua, result)
}

fn shift(lua: &Lua, shift: fn(u32, u32) -> u32) -> Result<Return> {
    give(lua, shift(bits(lua, 1)?, bits(lua, 2)?))
}

/// A negative width asks for capitals.
fn to_hex(lua: &mut Lua) -> Result<Return> {
    let value = bits(lua, 1)?;
    let width = if lua.argument_count() < 2 { 8 } else { bits(lua, 2)? as i32 };
    let digits = if width < 0 { format!("{value:08X}") } else { format!("{value:08x}") };
    lua.give(Value::Text(&digits.as_bytes()[8 - width.unsigned_abs().min(8) as usize..]))
}
