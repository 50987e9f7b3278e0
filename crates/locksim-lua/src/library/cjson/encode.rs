//! `cjson.encode`. Open tables wait on Lua's stack, so depth costs none of the thread's.

use super::settings::{AS_NULL, Setting};
use super::{ARRAY_MARK, expect_one_argument};
use crate::fault::{Fault, Result};
use crate::meter::Buffer;
use crate::sandbox::readonly::see_through;
use crate::value::{Slot, Value};
use crate::vm::{Lua, Pairs, Return};

pub fn encode(lua: &mut Lua) -> Result<Return> {
    expect_one_argument(lua)?;
    let mut encoder = Encoder {
        out: Buffer::new(lua.meter()),
        open: Vec::new(),
        max_depth: Setting::EncodeDepth.get(lua),
        precision: Setting::Precision.get(lua),
        invalid_numbers: Setting::EncodeInvalidNumbers.get(lua),
    };
    encoder.begin_value(lua, 1)?;
    while let Some(table) = encoder.open.pop() {
        encoder.resume(lua, table)?;
    }
    lua.give(Value::Text(&encoder.out))
}

struct Encoder<'a> {
    out: Buffer<'a>,
    open: Vec<OpenTable>,
    max_depth: usize,
    precision: usize,
    invalid_numbers: usize,
}

struct OpenTable {
    shape: Shape,
    written: i32,
}

enum Shape {
    Array { table: Slot, length: i32 },
    Object(Pairs),
}

impl Encoder<'_> {
    /// Writes a scalar, or opens a table.
    fn begin_value(&mut self, lua: &mut Lua, slot: Slot) -> Result<()> {
        match lua.get(slot) {
            Value::Absent | Value::Nil | Value::Null => self.out.add("null"),
            Value::Bool(value) => self.out.add(if value { "true" } else { "false" }),
            Value::Number(number) => self.number(number),
            Value::Text(text) => self.string(text),
            Value::Table => self.open_table(lua, slot),
            other => Err(refusal(other, "type not supported")),
        }
    }

    fn open_table(&mut self, lua: &mut Lua, slot: Slot) -> Result<()> {
        let depth = self.open.len() + 1;
        if depth > self.max_depth || !lua.reserve(8) {
            return Err(Fault::located(format!("Cannot serialise, excessive nesting ({depth})")));
        }
        let table = see_through(lua, slot);
        let (bracket, shape) = match array_length(lua, table)? {
            Some(length) => ("[", Shape::Array { table, length }),
            None => ("{", Shape::Object(lua.pairs(table))),
        };
        self.open.push(OpenTable { shape, written: 0 });
        self.out.add(bracket)
    }

    /// Begins a table's next member, or closes it.
    fn resume(&mut self, lua: &mut Lua, OpenTable { shape, written }: OpenTable) -> Result<()> {
        let (key, value) = match &shape {
            Shape::Array { length, .. } if written == *length => return self.out.add("]"),
            Shape::Array { table, .. } => {
                lua.truncate(*table);
                (None, lua.push_item(*table, written + 1))
            }
            Shape::Object(pairs) => match pairs.next(lua)? {
                Some((key, value)) => (Some(key), value),
                None => return self.out.add("}"),
            },
        };
        if written > 0 {
            self.out.add(",")?;
        }
        if let Some(key) = key {
            self.key(lua.get(key))?;
        }
        self.open.push(OpenTable { shape, written: written + 1 });
        self.begin_value(lua, value)
    }

    fn key(&mut self, key: Value) -> Result<()> {
        match key {
            Value::Text(text) => self.string(text)?,
            Value::Number(number) => {
                self.out.add("\"")?;
                self.number(number)?;
                self.out.add("\"")?;
            }
            other => return Err(refusal(other, "table key must be a number or string")),
        }
        self.out.add(":")
    }

    fn number(&mut self, number: f64) -> Result<()> {
        match self.invalid_numbers {
            _ if number.is_finite() => self.out.add(format_general(number, self.precision)),
            0 => Err(refusal(Value::Number(number), "must not be NaN or Inf")),
            AS_NULL => self.out.add("null"),
            _ => self.out.add(number.to_string().to_lowercase()),
        }
    }

    fn string(&mut self, mut text: &[u8]) -> Result<()> {
        let is_special = |byte: &u8| byte.is_ascii_control() || b"\"\\/".contains(byte);
        self.out.add("\"")?;
        while let Some(at) = text.iter().position(is_special) {
            self.out.add(&text[..at])?;
            match super::tokens::ESCAPES.iter().find(|(_, byte)| *byte == text[at]) {
                Some(&(letter, _)) => self.out.add([b'\\', letter])?,
                None => self.out.add(format!("\\u{:04x}", text[at]))?,
            }
            text = &text[at + 1..];
        }
        self.out.add(text)?;
        self.out.add("\"")
    }
}

/// `None` for a table that is written as an object.
fn array_length(lua: &mut Lua, table: Slot) -> Result<Option<i32>> {
    if is_marked_as_array(lua, table) {
        return Ok(Some(lua.length(table) as i32));
    }
    let Some((count @ 1.., last)) = lua.count_indexes(table)? else { return Ok(None) };
    let [ratio, safe] = [Setting::SparseRatio, Setting::SparseSafe].map(|it| it.get(lua));
    if ratio == 0 || last as usize <= safe.max(ratio.saturating_mul(count as usize)) {
        Ok(Some(last))
    } else if Setting::SparseAsObject.is_on(lua) {
        Ok(None)
    } else {
        Err(refusal(Value::Table, "excessively sparse array"))
    }
}

fn is_marked_as_array(lua: &mut Lua, table: Slot) -> bool {
    let Some(metatable) = lua.push_metatable(table) else { return false };
    let fields = see_through(lua, metatable);
    let mark = lua.push_field(fields, ARRAY_MARK);
    let marked = lua.get(mark).is_true();
    lua.truncate(metatable - 1);
    marked
}

fn refusal(value: Value, reason: &str) -> Fault {
    Fault::located(format!("Cannot serialise {}: {reason}", value.type_name()))
}

/// C's `%.*g`, for a finite number.
fn format_general(number: f64, precision: usize) -> String {
    if number.fract() == 0.0 && number.abs() < 10_u64.pow(precision as u32) as f64 {
        return number.to_string();
    }
    let scientific = format!("{number:.*e}", precision - 1);
    let (mantissa, exponent) = scientific.split_once('e').expect("it has an exponent");
    let exponent: i32 = exponent.parse().expect("the exponent is a small integer");
    if (-4..precision as i32).contains(&exponent) {
        let decimals = (precision as i32 - 1 - exponent) as usize;
        without_trailing_zeros(&format!("{number:.decimals$}")).to_owned()
    } else {
        format!("{}e{exponent:+03}", without_trailing_zeros(mantissa))
    }
}

fn without_trailing_zeros(digits: &str) -> &str {
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }
}
