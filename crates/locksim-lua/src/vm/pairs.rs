//! Walking a table.

use mlua_sys as ffi;

use super::Lua;
use crate::fault::Result;
use crate::value::{Slot, Value};

/// A walk in progress. Its table must get no new keys, and its cursor must stay on the stack.
pub struct Pairs {
    table: Slot,
    cursor: Slot,
}

impl Pairs {
    /// Pops all above the cursor, and pushes the next key and value. The end pops the cursor too.
    pub fn next(&self, lua: &mut Lua) -> Result<Option<(Slot, Slot)>> {
        lua.truncate(self.cursor);
        lua.meter().spend(1)?;
        lua.vacancy();
        // SAFETY: there is room, and the cursor holds nil or the last key, so this cannot raise.
        let found = unsafe { ffi::lua_next(lua.state, lua.table(self.table)) } != 0;
        // The key is a copy, since `lua_next` raises if its own was coerced to a string.
        Ok(found.then(|| (lua.push_copy(self.cursor), self.cursor + 1)))
    }
}

impl Lua<'_> {
    /// Pushes a cursor at the start of a table.
    pub fn pairs(&self, table: Slot) -> Pairs {
        Pairs { table, cursor: self.push(Value::Nil) }
    }

    /// Shows `visit` the slots of each key and value.
    pub fn for_each_pair(
        &mut self,
        table: Slot,
        mut visit: impl FnMut(&mut Self, Slot, Slot) -> Result<()>,
    ) -> Result<()> {
        let pairs = self.pairs(table);
        while let Some((key, value)) = pairs.next(self)? {
            visit(self, key, value)?;
        }
        Ok(())
    }

    /// How many keys a table has and the greatest, if all of them are positive integers.
    pub fn count_indexes(&mut self, table: Slot) -> Result<Option<(i32, i32)>> {
        let (pairs, mut count, mut last) = (self.pairs(table), 0, 0);
        while let Some((key, _)) = pairs.next(self)? {
            match self.get(key) {
                Value::Number(key) if key >= 1.0 && f64::from(key as i32) == key => {
                    (count, last) = (count + 1, last.max(key as i32));
                }
                _ => {
                    self.truncate(pairs.cursor - 1);
                    return Ok(None);
                }
            }
        }
        Ok(Some((count, last)))
    }
}
