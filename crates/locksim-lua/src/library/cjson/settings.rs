//! The options of `cjson`, and the functions that read and set them.

use crate::fault::{Fault, Result};
use crate::value::{Slot, Value, before_nul};
use crate::vm::{Lua, Native, Return};

/// What `encode_invalid_numbers` holds to write them as `null`.
pub const AS_NULL: usize = 2;
const CHOICES: [&str; 3] = ["off", "on", "null"];

pub const FUNCTIONS: [(&str, Native); 8] = {
    use Setting::*;
    [
        ("encode_sparse_array", |lua| configure(lua, &[SparseAsObject, SparseRatio, SparseSafe])),
        ("encode_max_depth", |lua| configure(lua, &[EncodeDepth])),
        ("decode_max_depth", |lua| configure(lua, &[DecodeDepth])),
        ("encode_number_precision", |lua| configure(lua, &[Precision])),
        ("encode_keep_buffer", |lua| configure(lua, &[KeepBuffer])),
        ("encode_invalid_numbers", |lua| configure(lua, &[EncodeInvalidNumbers])),
        ("decode_invalid_numbers", |lua| configure(lua, &[DecodeInvalidNumbers])),
        ("decode_array_with_array_mt", |lua| configure(lua, &[MarkArrays])),
    ]
};

/// An index into the table that the running function captured.
#[derive(Clone, Copy)]
pub enum Setting {
    SparseAsObject = 1,
    SparseRatio,
    SparseSafe,
    EncodeDepth,
    DecodeDepth,
    Precision,
    /// It changes nothing that a script can see.
    KeepBuffer,
    EncodeInvalidNumbers,
    DecodeInvalidNumbers,
    MarkArrays,
}

enum Domain {
    /// That many of [`CHOICES`].
    Choices(usize),
    Between(i32, i32),
}

impl Setting {
    fn default_and_domain(self) -> (usize, Domain) {
        match self {
            Self::SparseAsObject | Self::MarkArrays => (0, Domain::Choices(2)),
            Self::KeepBuffer | Self::DecodeInvalidNumbers => (1, Domain::Choices(2)),
            Self::EncodeInvalidNumbers => (0, Domain::Choices(3)),
            Self::SparseRatio => (2, Domain::Between(0, i32::MAX)),
            Self::SparseSafe => (10, Domain::Between(0, i32::MAX)),
            Self::EncodeDepth | Self::DecodeDepth => (1000, Domain::Between(1, i32::MAX)),
            Self::Precision => (14, Domain::Between(1, 14)),
        }
    }

    pub fn get(self, lua: &mut Lua) -> usize {
        let settings = lua.push_captured();
        let stored = lua.coerce_to_number(lua.push_item(settings, self as i32));
        lua.truncate(settings - 1);
        stored.map_or(self.default_and_domain().0, |value| value as usize)
    }

    pub fn is_on(self, lua: &mut Lua) -> bool {
        self.get(lua) != 0
    }

    fn set(self, lua: &mut Lua, value: usize) {
        let settings = lua.push_captured();
        lua.push(Value::Number(value as f64));
        lua.set_item(settings, self as i32);
        lua.truncate(settings - 1);
    }
}

/// Takes a value or nil for each setting, and gives the values that they then have.
fn configure(lua: &mut Lua, settings: &[Setting]) -> Result<Return> {
    if lua.argument_count() as usize > settings.len() {
        return Err(Fault::argument(settings.len() as Slot + 1, "found too many arguments"));
    }
    for (position, setting) in (1..).zip(settings) {
        let (_, domain) = setting.default_and_domain();
        if let Some(value) = lua.optional(position, |lua, at| domain.read(lua, at))? {
            setting.set(lua, value);
        }
        match (domain, setting.get(lua)) {
            (Domain::Choices(_), AS_NULL) => lua.push_text(CHOICES[AS_NULL]),
            (Domain::Choices(_), value) => lua.push(Value::Bool(value != 0)),
            (Domain::Between(..), value) => lua.push(Value::Number(value as f64)),
        };
    }
    lua.give_pushed()
}

impl Domain {
    fn read(&self, lua: &Lua, position: Slot) -> Result<usize> {
        match (self, lua.argument(position)) {
            (Self::Choices(_), Value::Bool(on)) => Ok(on.into()),
            (&Self::Choices(count), _) => {
                let name = before_nul(lua.text(position)?);
                CHOICES[..count].iter().position(|choice| choice.as_bytes() == name).ok_or_else(
                    || {
                        Fault::argument(
                            position,
                            format!("invalid option '{}'", name.escape_ascii()),
                        )
                    },
                )
            }
            (&Self::Between(least, most), _) => match lua.int(position)? {
                value if (least..=most).contains(&value) => Ok(value as usize),
                // Redis always blames the first argument.
                _ => {
                    Err(Fault::argument(1, format!("expected integer between {least} and {most}")))
                }
            },
        }
    }
}
