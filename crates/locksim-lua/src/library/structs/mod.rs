//! The `struct` table: packing values into binary strings.

mod format;

use format::{Field, Format, Kind};
use smallvec::SmallVec;

use crate::fault::{Fault, Result};
use crate::meter::Buffer;
use crate::value::{Slot, Value, truncate};
use crate::vm::{Lua, Return};

pub fn open(lua: &mut Lua) -> Result<Slot> {
    lua.push_library(&[("pack", pack), ("unpack", unpack), ("size", size)])
}

fn read_format<'a>(lua: &Lua<'a>) -> Result<Format<'a>> {
    let text = lua.text(1)?;
    lua.meter().spend(text.len() as u64).map(|()| Format::new(text))
}

fn pack(lua: &mut Lua) -> Result<Return> {
    let (mut format, mut out, mut position) = (read_format(lua)?, Buffer::new(lua.meter()), 1);
    while let Some(field) = format.next_field()? {
        out.add(&[0; 32][..field.padding(out.len())])?;
        if field.kind == Kind::Padding {
            out.add([0])?;
            continue;
        }
        position += 1;
        pack_field(lua, field, position, &mut out).map_err(|fault| match fault {
            // Redis calls the first missing argument nil.
            Fault::Argument(at, why) => Fault::argument(at, why.replace("no value", "nil")),
            other => other,
        })?;
    }
    lua.give(Value::Text(&out))
}

fn pack_field(lua: &Lua, field: Field, position: Slot, out: &mut Buffer) -> Result<()> {
    let bits = match field.kind {
        Kind::Float => (lua.number(position)? as f32).to_bits().into(),
        Kind::Double => lua.number(position)?.to_bits(),
        Kind::Signed | Kind::Unsigned => integer_bits(lua.number(position)?),
        Kind::Terminated => return out.add(lua.text(position)?).and_then(|()| out.add([0])),
        Kind::Chars | Kind::Padding => {
            let text = lua.text(position)?;
            let chars = if field.size == 0 { Some(text) } else { text.get(..field.size) };
            // Redis blames the next argument.
            return out
                .add(chars.ok_or_else(|| Fault::argument(position + 1, "string too short"))?);
        }
    };
    let mut bytes = SmallVec::<[u8; 8]>::from_buf(bits.to_le_bytes());
    bytes.resize(field.size, 0);
    if field.big_endian {
        bytes.reverse();
    }
    out.add(bytes)
}

fn integer_bits(number: f64) -> u64 {
    const TOP_BIT: u64 = 1 << 63;
    if number >= TOP_BIT as f64 {
        truncate(number - TOP_BIT as f64) as u64 ^ TOP_BIT
    } else {
        truncate(number) as u64
    }
}

fn unpack(lua: &mut Lua) -> Result<Return> {
    let (mut format, data) = (read_format(lua)?, lua.text(2)?);
    let start = lua.optional(3, Lua::number)?.map_or(1, truncate) as usize;
    let mut offset =
        start.checked_sub(1).ok_or_else(|| Fault::argument(3, "offset must be 1 or greater"))?;
    if offset > data.len() && !format.is_empty() {
        return Err(too_short());
    }
    while let Some(field) = format.next_field()? {
        offset = offset.saturating_add(field.padding(offset));
        let rest = data.get(offset..).filter(|rest| rest.len() >= field.size);
        if !lua.reserve(2) {
            return Err(Fault::located("stack overflow (too many results)"));
        }
        offset += unpack_field(lua, field, rest.ok_or_else(too_short)?)?;
    }
    lua.push(Value::Number(offset as f64 + 1.0));
    lua.give_pushed()
}

/// Pushes a field's value, and returns how many bytes it took.
fn unpack_field(lua: &mut Lua, field: Field, data: &[u8]) -> Result<usize> {
    let (text, length) = match field.kind {
        Kind::Padding => return Ok(1),
        Kind::Terminated => {
            let end = memchr::memchr(0, data);
            let end = end.ok_or_else(|| Fault::located("unfinished string in data"))?;
            (&data[..end], end + 1)
        }
        Kind::Chars => {
            let length = if field.size == 0 { pop_length(lua)? } else { field.size };
            (data.get(..length).ok_or_else(too_short)?, length)
        }
        _ => {
            lua.push(Value::Number(read_number(field, &data[..field.size])));
            return Ok(field.size);
        }
    };
    lua.push_text(text);
    Ok(length)
}

/// `c0` takes its length from the value before it, which is then not returned.
fn pop_length(lua: &mut Lua) -> Result<usize> {
    let top = lua.top();
    let length = lua.coerce_to_number(top).filter(|_| top > lua.argument_count());
    let length = length.ok_or_else(|| Fault::located("format 'c0' needs a previous size"))?;
    lua.truncate(top - 1);
    Ok(integer_bits(length) as usize)
}

fn read_number(field: Field, bytes: &[u8]) -> f64 {
    let append = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
    let bits = match field.big_endian {
        true => bytes.iter().fold(0, append),
        false => bytes.iter().rfold(0, append),
    };
    match field.kind {
        Kind::Float => f32::from_bits(bits as u32).into(),
        Kind::Double => f64::from_bits(bits),
        Kind::Signed => {
            // For a size above 8, the shift wraps around as it does in Redis.
            let sign = u64::MAX.wrapping_shl((8 * field.size as u32).wrapping_sub(1));
            (if bits & sign == 0 { bits } else { bits | sign }) as i64 as f64
        }
        _ => bits as f64,
    }
}

fn too_short() -> Fault {
    Fault::argument(2, "data string too short")
}

fn size(lua: &mut Lua) -> Result<Return> {
    let (mut format, mut size) = (read_format(lua)?, 0_usize);
    format.skips_unknown_letters = true;
    while let Some(field) = format.next_field()? {
        let option = match field.kind {
            Kind::Terminated => "s",
            Kind::Chars if field.size == 0 => "c0",
            _ => {
                size = size.saturating_add(field.padding(size) + field.size);
                continue;
            }
        };
        return Err(Fault::argument(1, format!("option '{option}' has no fixed size")));
    }
    lua.give(Value::Number(size as f64))
}
