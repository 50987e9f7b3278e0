//! `cmsgpack.pack`.

use rmp::encode::{self, ByteBuf};

use crate::fault::{Fault, Result};
use crate::meter::Buffer;
use crate::sandbox::readonly::see_through;
use crate::value::{Slot, Value, truncate};
use crate::vm::{Lua, Return};

/// A table nested deeper is packed as nil, which also ends a cycle.
const MAX_DEPTH: usize = 16;

pub fn pack(lua: &mut Lua) -> Result<Return> {
    if lua.argument_count() == 0 {
        return Err(Fault::argument(0, "MessagePack pack needs input."));
    }
    let mut packer = Packer { out: Buffer::new(lua.meter()), header: ByteBuf::new() };
    for position in 1..=lua.argument_count() {
        packer.value(lua, position, 0)?;
    }
    lua.give(Value::Text(&packer.out))
}

struct Packer<'a> {
    out: Buffer<'a>,
    /// Where `rmp` writes, since `out` may refuse to grow.
    header: ByteBuf,
}

impl Packer<'_> {
    fn value(&mut self, lua: &mut Lua, slot: Slot, depth: usize) -> Result<()> {
        match lua.get(slot) {
            Value::Bool(value) => self.write(|out| encode::write_bool(out, value)),
            Value::Number(number) => self.number(number),
            Value::Text(text) => {
                self.write(|out| encode::write_str_len(out, text.len() as u32))?;
                self.out.add(text)
            }
            Value::Table if depth < MAX_DEPTH => {
                if !lua.reserve(8) {
                    return Err(Fault::located("stack overflow (too many values to pack)"));
                }
                let top = lua.top();
                let table = see_through(lua, slot);
                self.table(lua, table, depth + 1).map(|()| lua.truncate(top))
            }
            _ => self.write(encode::write_nil),
        }
    }

    fn number(&mut self, number: f64) -> Result<()> {
        if truncate(number) as f64 == number {
            self.write(|out| encode::write_sint(out, truncate(number)))
        } else if f64::from(number as f32) == number {
            self.write(|out| encode::write_f32(out, number as f32))
        } else {
            self.write(|out| encode::write_f64(out, number))
        }
    }

    fn table(&mut self, lua: &mut Lua, table: Slot, depth: usize) -> Result<()> {
        let Some((length, _)) = lua.count_indexes(table)?.filter(|(count, last)| count == last)
        else {
            return self.map(lua, table, depth);
        };
        self.write(|out| encode::write_array_len(out, length as u32))?;
        (1..=length).try_for_each(|index| {
            let item = lua.push_item(table, index);
            self.value(lua, item, depth).map(|()| lua.truncate(item - 1))
        })
    }

    fn map(&mut self, lua: &mut Lua, table: Slot, depth: usize) -> Result<()> {
        let (pairs, mut count) = (lua.pairs(table), 0);
        while pairs.next(lua)?.is_some() {
            count += 1;
        }
        self.write(|out| encode::write_map_len(out, count))?;
        lua.for_each_pair(table, |lua, key, value| {
            self.value(lua, key, depth)?;
            self.value(lua, value, depth)
        })
    }

    fn write<T, E>(
        &mut self,
        write: impl FnOnce(&mut ByteBuf) -> std::result::Result<T, E>,
    ) -> Result<()> {
        self.header.as_mut_vec().clear();
        assert!(write(&mut self.header).is_ok(), "a vector takes any bytes");
        self.out.add(self.header.as_slice())
    }
}
