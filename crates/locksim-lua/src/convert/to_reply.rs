//! A script's result, as the client sees it.

use locksim_resp::{Error, Protocol, Reply};

use crate::fault::Result;
use crate::meter::Reservation;
use crate::value::{Slot, Value, before_nul, truncate};
use crate::vm::Lua;

/// Replies are built, encoded and dropped by recursion, on a thread whose stack may be small.
const MAX_DEPTH: usize = 200;

pub fn to_reply(lua: &mut Lua, slot: Slot) -> Result<Reply> {
    Converter { memory: Reservation::new(lua.meter()), depth: 0 }.value(lua, slot)
}

struct Converter<'a> {
    /// A table that holds another many times is small in Lua and huge as a reply.
    memory: Reservation<'a>,
    depth: usize,
}

impl Converter<'_> {
    fn value(&mut self, lua: &mut Lua, slot: Slot) -> Result<Reply> {
        self.memory.grow(2 * size_of::<Reply>())?;
        Ok(match lua.get(slot) {
            Value::Text(text) => Reply::Bulk(self.copy(text)?),
            Value::Number(number) => Reply::Int(truncate(number)),
            Value::Bool(value) if lua.run().protocol.get() == Protocol::Resp3 => Reply::Bool(value),
            Value::Bool(true) => Reply::Int(1),
            Value::Table if self.depth == MAX_DEPTH || !lua.reserve(12) => {
                Error::new("ERR reached lua stack limit").into()
            }
            Value::Table => {
                self.depth += 1;
                let reply = self.table(lua, slot)?;
                self.depth -= 1;
                reply
            }
            _ => Reply::Null,
        })
    }

    fn table(&mut self, lua: &mut Lua, table: Slot) -> Result<Reply> {
        let top = lua.top();
        for tag in ["err", "ok", "double", "big_number", "verbatim_string", "map", "set"] {
            let content = lua.push_field(table, tag);
            let reply = self.tagged(lua, tag, content)?;
            lua.truncate(top);
            if let Some(reply) = reply {
                return Ok(reply);
            }
        }
        self.array(lua, table)
    }

    /// The reply that a field such as `ok` stands for, if it holds the right type.
    fn tagged(&mut self, lua: &mut Lua, tag: &str, content: Slot) -> Result<Option<Reply>> {
        Ok(Some(match (lua.get(content), tag) {
            (Value::Text(text), "err") => {
                Reply::Error(self.line(super::without_final_breaks(before_nul(text)))?.into())
            }
            (Value::Text(text), "ok") => Reply::Status(self.line(before_nul(text))?.into()),
            (Value::Number(number), "double") => Reply::Double(number),
            (Value::Text(digits), "big_number") => Reply::BigNumber(self.line(digits)?),
            (Value::Table, "verbatim_string") => return self.verbatim(lua, content),
            (Value::Table, "map") => {
                let mut pairs = Vec::new();
                lua.for_each_pair(content, |lua, key, value| {
                    pairs.push((self.value(lua, key)?, self.value(lua, value)?));
                    Ok(())
                })?;
                Reply::Map(pairs)
            }
            (Value::Table, "set") => {
                let mut members = Vec::new();
                lua.for_each_pair(content, |lua, key, _| {
                    self.value(lua, key).map(|member| members.push(member))
                })?;
                Reply::Set(members)
            }
            _ => return Ok(None),
        }))
    }

    fn verbatim(&mut self, lua: &mut Lua, table: Slot) -> Result<Option<Reply>> {
        let fields = ["format", "string"].map(|name| lua.push_field(table, name));
        let [Value::Text(name), Value::Text(text)] = fields.map(|slot| lua.get(slot)) else {
            return Ok(None);
        };
        let format = std::array::from_fn(|at| before_nul(name).get(at).copied().unwrap_or(b' '));
        Ok(Some(Reply::Verbatim { format, text: self.copy(text)? }))
    }

    /// The items before the first nil.
    fn array(&mut self, lua: &mut Lua, table: Slot) -> Result<Reply> {
        let (top, mut items) = (lua.top(), Vec::new());
        for index in 1.. {
            let item = lua.push_item(table, index);
            if lua.get(item).is_nil() {
                break;
            }
            items.push(self.value(lua, item)?);
            lua.truncate(top);
        }
        lua.truncate(top);
        Ok(Reply::Array(items))
    }

    fn copy(&mut self, text: &[u8]) -> Result<Vec<u8>> {
        self.memory.grow(text.len()).map(|()| text.to_vec())
    }

    fn line(&mut self, text: &[u8]) -> Result<Vec<u8>> {
        self.memory.grow(text.len()).map(|()| super::on_one_line(text))
    }
}
