//! `cmsgpack.unpack` and its kin. Open tables wait on Lua's stack, so depth costs none of the
//! thread's.

use rmp::Marker;

use crate::fault::{Fault, Result};
use crate::value::{Slot, Value};
use crate::vm::{Lua, Return};

/// Gives up to `limit` values from `offset` on, after the offset of the next. When both are zero,
/// it gives all values and no offset.
pub fn unpack(lua: &mut Lua, limit: i32, offset: i32) -> Result<Return> {
    let text = lua.text(1)?;
    let mut input = Input(start_at(text, limit, offset)?);
    let everything = limit == 0 && offset == 0;
    let next_offset = (!everything).then(|| lua.push(Value::Nil));
    for _ in 0..if everything { i32::MAX } else { limit } {
        if input.0.is_empty() {
            break;
        }
        reserve(lua, "too many return values at once; use unpack_one or unpack_limit instead.")?;
        push_value(lua, &mut input)?;
    }
    if let Some(slot) = next_offset {
        let read = text.len() - input.0.len();
        lua.push(Value::Number(if input.0.is_empty() { -1.0 } else { read as f64 }));
        lua.replace(slot);
    }
    lua.give_pushed()
}

fn start_at(text: &[u8], limit: i32, offset: i32) -> Result<&[u8]> {
    let length = text.len();
    if offset < 0 || limit < 0 {
        // Redis prints the length in place of the limit.
        return Err(Fault::located(format!(
            "Invalid request to unpack with offset of {offset} and limit of {length}."
        )));
    }
    text.get(offset as usize..).ok_or_else(|| {
        Fault::located(format!("Start offset {offset} greater than input length {length}."))
    })
}

fn reserve(lua: &Lua, purpose: &str) -> Result<()> {
    let overflow = || Fault::located(format!("stack overflow ({purpose})"));
    lua.reserve(3).then_some(()).ok_or_else(overflow)
}

struct OpenTable {
    table: Slot,
    is_map: bool,
    /// Keys and values count apart.
    members: u64,
    read: u64,
}

fn push_value(lua: &mut Lua, input: &mut Input) -> Result<()> {
    let mut open = Vec::new();
    loop {
        lua.meter().spend(1)?;
        match input.item()? {
            Item::Scalar(value) => _ = lua.push(value),
            Item::Table { is_map, members } => {
                reserve(lua, "in function mp_decode_to_lua_array")?;
                let table = lua.push_table(0, 0);
                if members > 0 {
                    open.push(OpenTable { table, is_map, members, read: 0 });
                    continue;
                }
            }
        }
        store(lua, &mut open)?;
        if open.is_empty() {
            return Ok(());
        }
    }
}

/// Stores the value on top, and each table that it completes.
fn store(lua: &mut Lua, open: &mut Vec<OpenTable>) -> Result<()> {
    while let Some(parent) = open.last_mut() {
        parent.read += 1;
        if !parent.is_map {
            lua.set_item(parent.table, parent.read as i32);
        } else if parent.read.is_multiple_of(2) {
            lua.set_pair(parent.table)?;
        }
        if parent.read < parent.members {
            break;
        }
        open.pop();
    }
    Ok(())
}

enum Item<'a> {
    Scalar(Value<'a>),
    Table { is_map: bool, members: u64 },
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn item(&mut self) -> Result<Item<'a>> {
        let marker = Marker::from_u8(self.unsigned(1)? as u8);
        let number = |number: f64| Item::Scalar(Value::Number(number));
        Ok(match marker {
            Marker::Null => Item::Scalar(Value::Nil),
            Marker::True | Marker::False => Item::Scalar(Value::Bool(marker == Marker::True)),
            Marker::FixNeg(value) => number(value.into()),
            // Redis reads the top bit of an unsigned 64-bit integer as a sign.
            Marker::FixPos(_)
            | Marker::U8
            | Marker::U16
            | Marker::U32
            | Marker::U64
            | Marker::I64 => number(self.operand(marker)? as i64 as f64),
            Marker::I8 => number((self.operand(marker)? as i8).into()),
            Marker::I16 => number((self.operand(marker)? as i16).into()),
            Marker::I32 => number((self.operand(marker)? as i32).into()),
            Marker::F32 => number(f32::from_bits(self.operand(marker)? as u32).into()),
            Marker::F64 => number(f64::from_bits(self.operand(marker)?)),
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
                let length = self.operand(marker)?;
                Item::Scalar(Value::Text(self.take(length as usize)?))
            }
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
                Item::Table { is_map: false, members: self.operand(marker)? }
            }
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
                Item::Table { is_map: true, members: 2 * self.operand(marker)? }
            }
            _ => return Err(Fault::located("Bad data format in input.")),
        })
    }

    /// The bits or the length that a marker holds, or that follow it.
    fn operand(&mut self, marker: Marker) -> Result<u64> {
        use Marker::*;
        match marker {
            FixPos(bits) | FixStr(bits) | FixArray(bits) | FixMap(bits) => Ok(bits.into()),
            U8 | I8 | Str8 => self.unsigned(1),
            U16 | I16 | Str16 | Array16 | Map16 => self.unsigned(2),
            U32 | I32 | F32 | Str32 | Array32 | Map32 => self.unsigned(4),
            _ => self.unsigned(8),
        }
    }

    fn unsigned(&mut self, size: usize) -> Result<u64> {
        Ok(self.take(size)?.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| Fault::located("Missing bytes in input."))
    }
}
