//! Reading a library function's arguments with Lua's own checks, and giving its results.

use crate::fault::{Fault, Result};
use crate::value::{Slot, Value, truncate};
use crate::vm::{Lua, Native, Return};

impl<'a> Lua<'a> {
    pub fn wrong_type(&self, position: Slot, expected: &str) -> Fault {
        let found = self.argument(position).type_name();
        Fault::argument(position, format!("{expected} expected, got {found}"))
    }

    /// Checks for a table, a function or a thread.
    pub fn expect(&self, position: Slot, kind: Value) -> Result<()> {
        let matches = self.argument(position) == kind;
        if matches { Ok(()) } else { Err(self.wrong_type(position, kind.type_name())) }
    }

    pub fn as_text(&self, position: Slot) -> Option<&'a [u8]> {
        if let Value::Number(_) = self.argument(position) {
            self.coerce_to_text(position);
        }
        if let Value::Text(text) = self.argument(position) { Some(text) } else { None }
    }

    pub fn text(&self, position: Slot) -> Result<&'a [u8]> {
        self.as_text(position).ok_or_else(|| self.wrong_type(position, "string"))
    }

    pub fn number(&self, position: Slot) -> Result<f64> {
        let given = position <= self.argument_count();
        let number = given.then(|| self.coerce_to_number(position)).flatten();
        number.ok_or_else(|| self.wrong_type(position, "number"))
    }

    /// A number as a C `int`, wrapped around.
    pub fn int(&self, position: Slot) -> Result<i32> {
        Ok(truncate(self.number(position)?) as i32)
    }

    /// Reads an argument that may be left out.
    pub fn optional<T>(
        &self,
        position: Slot,
        read: impl FnOnce(&Self, Slot) -> Result<T>,
    ) -> Result<Option<T>> {
        (!self.argument(position).is_nil()).then(|| read(self, position)).transpose()
    }

    /// Pushes a function's only result.
    pub fn give(&self, value: Value) -> Result<Return> {
        self.push(value);
        Ok(Return::Values(1))
    }

    /// Makes all that lies above the arguments the function's results.
    pub fn give_pushed(&self) -> Result<Return> {
        Ok(Return::Values(self.top() - self.argument_count()))
    }

    /// Pushes a copy of an argument, or nil if it was not given.
    pub fn push_argument(&self, position: Slot) -> Slot {
        let given = position <= self.argument_count();
        if given { self.push_copy(position) } else { self.push(Value::Nil) }
    }

    pub fn push_text(&self, text: impl AsRef<[u8]>) -> Slot {
        self.push(Value::Text(text.as_ref()))
    }

    pub fn push_field(&mut self, table: Slot, name: &str) -> Slot {
        self.push_text(name);
        self.look_up(table)
    }

    pub fn set_field(&mut self, table: Slot, name: &str, value: Value) -> Result<()> {
        self.push_text(name);
        self.push(value);
        self.set_pair(table)
    }

    pub fn copy_to_field(&mut self, table: Slot, name: &str, source: Slot) -> Result<()> {
        self.push_text(name);
        self.push_copy(source);
        self.set_pair(table)
    }

    /// Adds functions to a table. Each captures the value in `captured`, if any.
    pub fn define(
        &mut self,
        table: Slot,
        functions: &[(&str, Native)],
        captured: Option<Slot>,
    ) -> Result<()> {
        functions.iter().try_for_each(|(name, function)| {
            self.push_text(name);
            self.push_native(*function, captured);
            self.set_pair(table)
        })
    }

    /// Replaces functions of a table. Each new one captures the one that it replaces.
    pub fn wrap(&mut self, table: Slot, functions: &[(&str, Native)]) -> Result<()> {
        functions.iter().try_for_each(|&(name, function)| {
            let stock = self.push_field(table, name);
            self.define(table, &[(name, function)], Some(stock))?;
            self.truncate(stock - 1);
            Ok(())
        })
    }

    /// Pushes a new table of functions.
    pub fn push_library(&mut self, functions: &[(&str, Native)]) -> Result<Slot> {
        let library = self.push_table(0, 0);
        self.define(library, functions, None).map(|()| library)
    }
}
