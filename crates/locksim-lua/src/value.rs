/// A position on the Lua stack, counted from 1 at a function's first argument.
pub type Slot = i32;

/// What a stack slot holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// An argument that was not given.
    Absent,
    Nil,
    Bool(bool),
    Number(f64),
    Text(&'a [u8]),
    /// `cjson.null`, the only userdata that a script can reach.
    Null,
    Table,
    Function,
    Thread,
}

impl Value<'_> {
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Absent => "no value",
            Self::Nil => "nil",
            Self::Bool(_) => "boolean",
            Self::Number(_) => "number",
            Self::Text(_) => "string",
            Self::Null => "userdata",
            Self::Table => "table",
            Self::Function => "function",
            Self::Thread => "thread",
        }
    }

    pub fn is_nil(self) -> bool {
        matches!(self, Self::Absent | Self::Nil)
    }

    pub fn is_true(self) -> bool {
        !self.is_nil() && self != Self::Bool(false)
    }
}

/// Truncates as Redis's C casts do on x86-64, where a number out of range gives the minimum.
pub fn truncate(number: f64) -> i64 {
    if number < i64::MAX as f64 { number as i64 } else { i64::MIN }
}

/// The part of a string that C sees.
pub fn before_nul(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr(0, text).unwrap_or(text.len())]
}
