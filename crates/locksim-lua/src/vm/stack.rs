//! Values and tables on the Lua stack.
//!
//! Every `unsafe` block here is a call on a live state, with slots and room that were just checked.

use std::cell::Cell;

use mlua_sys as ffi;

use super::Shared;
use crate::fault::{Fault, Result};
use crate::meter::Meter;
use crate::run::Run;
use crate::value::{Slot, Value};

/// A table that scripts cannot reach.
pub const REGISTRY: Slot = ffi::LUA_REGISTRYINDEX;

/// One function's part of the stack.
///
/// Pushing takes `&self` and popping `&mut self`, so a borrowed string cannot be collected.
/// Arguments cannot be popped, so their strings last for `'a`.
pub struct Lua<'a> {
    pub(super) state: *mut ffi::lua_State,
    pub(super) shared: &'a Shared,
    pub(super) in_native: bool,
    arguments: Slot,
    capacity: Cell<Slot>,
}

impl<'a> Lua<'a> {
    /// # Safety
    /// `state` is at the start of a C function or idle, and nothing else uses it during `'a`.
    pub(super) unsafe fn new(
        state: *mut ffi::lua_State,
        shared: &'a Shared,
        in_native: bool,
    ) -> Self {
        let arguments = unsafe { ffi::lua_gettop(state) };
        Self {
            state,
            shared,
            in_native,
            arguments,
            capacity: Cell::new(arguments + ffi::LUA_MINSTACK),
        }
    }

    pub fn meter(&self) -> &'a Meter {
        &self.shared.meter
    }

    pub fn run(&self) -> &'a Run {
        &self.shared.run
    }

    pub fn argument_count(&self) -> Slot {
        self.arguments
    }

    pub fn top(&self) -> Slot {
        unsafe { ffi::lua_gettop(self.state) }
    }

    /// Makes room for `count` more values, unless the stack is at Lua's limit. Twenty always fit.
    #[must_use]
    pub fn reserve(&self, count: Slot) -> bool {
        let wanted = self.top().saturating_add(count);
        if wanted > self.capacity.get() && unsafe { ffi::lua_checkstack(self.state, count) } != 0 {
            self.capacity.set(wanted);
        }
        wanted <= self.capacity.get()
    }

    /// The slot that the next push will fill.
    pub(super) fn vacancy(&self) -> Slot {
        let slot = self.top() + 1;
        assert!(slot <= self.capacity.get(), "no room was reserved");
        slot
    }

    pub(super) fn assert_poppable(&mut self, count: Slot) {
        assert!(count >= 0 && self.top() - count >= self.arguments, "arguments stay in place");
    }

    pub(super) fn occupied(&self, slot: Slot) -> Slot {
        assert!(slot == REGISTRY || (1..=self.top()).contains(&slot), "slot {slot} is empty");
        slot
    }

    pub(super) fn table(&self, slot: Slot) -> Slot {
        assert_eq!(unsafe { ffi::lua_type(self.state, self.occupied(slot)) }, ffi::LUA_TTABLE);
        slot
    }

    pub fn get(&self, slot: Slot) -> Value<'_> {
        unsafe { self.read(self.occupied(slot)) }
    }

    pub fn argument(&self, position: Slot) -> Value<'a> {
        let given = (1..=self.arguments).contains(&position);
        if given { unsafe { self.read(position) } } else { Value::Absent }
    }

    /// # Safety
    /// The slot is occupied, and a string in it stays there during `'v`.
    unsafe fn read<'v>(&self, slot: Slot) -> Value<'v> {
        unsafe {
            match ffi::lua_type(self.state, slot) {
                ffi::LUA_TSTRING => {
                    let mut length = 0;
                    let start = ffi::lua_tolstring(self.state, slot, &mut length);
                    Value::Text(std::slice::from_raw_parts(start.cast(), length))
                }
                ffi::LUA_TNUMBER => Value::Number(ffi::lua_tonumber(self.state, slot)),
                ffi::LUA_TNIL => Value::Nil,
                ffi::LUA_TBOOLEAN => Value::Bool(ffi::lua_toboolean(self.state, slot) != 0),
                ffi::LUA_TTABLE => Value::Table,
                ffi::LUA_TFUNCTION => Value::Function,
                ffi::LUA_TTHREAD => Value::Thread,
                _ => Value::Null,
            }
        }
    }

    /// A number, or a string that reads as one.
    pub fn coerce_to_number(&self, slot: Slot) -> Option<f64> {
        let numeric = unsafe { ffi::lua_isnumber(self.state, self.occupied(slot)) } != 0;
        numeric.then(|| unsafe { ffi::lua_tonumber(self.state, slot) })
    }

    /// A string, or a number, which turns into a string in its slot.
    pub fn coerce_to_text(&self, slot: Slot) -> Option<&[u8]> {
        unsafe { ffi::lua_tolstring(self.state, self.occupied(slot), std::ptr::null_mut()) };
        if let Value::Text(text) = self.get(slot) { Some(text) } else { None }
    }

    /// Pushes any value that is not a table, function or thread.
    #[inline]
    pub fn push(&self, value: Value) -> Slot {
        let (state, slot) = (self.state, self.vacancy());
        unsafe {
            match value {
                Value::Absent | Value::Nil => ffi::lua_pushnil(state),
                Value::Bool(value) => ffi::lua_pushboolean(state, value.into()),
                Value::Number(value) => ffi::lua_pushnumber(state, value),
                Value::Text([]) => ffi::lua_pushlstring_(state, c"".as_ptr(), 0),
                Value::Text(text) => ffi::lua_pushlstring_(state, text.as_ptr().cast(), text.len()),
                Value::Null => ffi::lua_pushlightuserdata(state, std::ptr::null_mut()),
                Value::Table | Value::Function | Value::Thread => unreachable!("it has no content"),
            }
        }
        slot
    }

    pub fn push_copy(&self, source: Slot) -> Slot {
        let slot = self.vacancy();
        unsafe { ffi::lua_pushvalue(self.state, self.occupied(source)) };
        slot
    }

    /// Pushes an empty table with room for that many array items and other fields.
    pub fn push_table(&self, items: usize, fields: u8) -> Slot {
        let slot = self.vacancy();
        unsafe { ffi::lua_createtable(self.state, items.min(1 << 20) as i32, fields.into()) };
        slot
    }

    /// Pops everything above `top`.
    pub fn truncate(&mut self, top: Slot) {
        assert!((self.arguments..=self.top()).contains(&top), "arguments stay in place");
        unsafe { ffi::lua_settop(self.state, top) }
    }

    /// Pops a value into a slot, which may be an argument unless that is a string.
    pub fn replace(&mut self, slot: Slot) {
        self.assert_poppable(1);
        assert!(slot > 0 && !matches!(self.argument(slot), Value::Text(_)));
        unsafe { ffi::lua_replace(self.state, self.occupied(slot)) }
    }

    pub fn length(&self, table: Slot) -> usize {
        unsafe { ffi::lua_objlen(self.state, self.table(table)) }
    }

    /// Replaces the key on top with its value. Like all table access here, it skips metamethods.
    pub fn look_up(&mut self, table: Slot) -> Slot {
        self.assert_poppable(1);
        unsafe { ffi::lua_rawget_(self.state, self.table(table)) };
        self.top()
    }

    pub fn push_item(&self, table: Slot, index: i32) -> Slot {
        let slot = self.vacancy();
        unsafe { ffi::lua_rawgeti_(self.state, self.table(table), index) };
        slot
    }

    /// Pops a value into a table.
    pub fn set_item(&mut self, table: Slot, index: i32) {
        self.assert_poppable(1);
        unsafe { ffi::lua_rawseti_(self.state, self.table(table), index) }
    }

    /// Pops a value, and the key below it, into a table.
    pub fn set_pair(&mut self, table: Slot) -> Result<()> {
        self.assert_poppable(2);
        match unsafe { self.read(-2) } {
            Value::Nil => return Err(Fault::Bare("table index is nil")),
            Value::Number(key) if key.is_nan() => return Err(Fault::Bare("table index is NaN")),
            _ => unsafe { ffi::lua_rawset(self.state, self.table(table)) },
        }
        Ok(())
    }

    pub fn push_metatable(&self, owner: Slot) -> Option<Slot> {
        let slot = self.vacancy();
        (unsafe { ffi::lua_getmetatable(self.state, self.occupied(owner)) } != 0).then_some(slot)
    }

    /// Pops a table and makes it the metatable of `owner`.
    pub fn set_metatable(&mut self, owner: Slot) {
        self.assert_poppable(1);
        self.table(self.top());
        unsafe { ffi::lua_setmetatable(self.state, self.table(owner)) };
    }
}
