//! The format strings of `struct`. Sizes and byte order are x86-64's on every platform.

use crate::fault::{Fault, Result};
use crate::value::before_nul;

const MAX_INTEGER_BYTES: usize = 32;
const NATIVE_ALIGNMENT: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
    Double,
    Padding,
    /// `cN`. With a size of 0, the length comes from the data.
    Chars,
    /// `s`: a string that ends with a NUL.
    Terminated,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub kind: Kind,
    pub size: usize,
    pub big_endian: bool,
    alignment: usize,
}

impl Field {
    /// The bytes to skip before this field, at that offset.
    pub fn padding(self, offset: usize) -> usize {
        let mask = self.size.min(self.alignment).saturating_sub(1);
        if self.kind == Kind::Chars { 0 } else { (mask + 1 - (offset & mask)) & mask }
    }
}

pub struct Format<'a> {
    rest: &'a [u8],
    /// `struct.size` passes over the letters and digits that the others refuse.
    pub skips_unknown_letters: bool,
    big_endian: bool,
    alignment: usize,
}

impl<'a> Format<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self {
            rest: before_nul(text),
            skips_unknown_letters: false,
            big_endian: false,
            alignment: 1,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn next_field(&mut self) -> Result<Option<Field>> {
        while let Some(&option) = self.rest.split_off_first() {
            let (kind, size) = match option {
                b'b' | b'B' => (integer(option), 1),
                b'h' | b'H' => (integer(option), 2),
                b'l' | b'L' | b'T' => (integer(option), 8),
                b'i' | b'I' => (integer(option), self.integer_size()?),
                b'f' => (Kind::Float, 4),
                b'd' => (Kind::Double, 8),
                b'x' => (Kind::Padding, 1),
                b'c' => (Kind::Chars, self.count(1)?),
                b's' => (Kind::Terminated, 0),
                _ => {
                    self.apply_setting(option)?;
                    continue;
                }
            };
            let Self { big_endian, alignment, .. } = *self;
            return Ok(Some(Field { kind, size, big_endian, alignment }));
        }
        Ok(None)
    }

    fn apply_setting(&mut self, option: u8) -> Result<()> {
        match option {
            b' ' => {}
            b'<' | b'>' => self.big_endian = option == b'>',
            b'!' => self.alignment = self.count(NATIVE_ALIGNMENT)?,
            _ if self.skips_unknown_letters && option.is_ascii_alphanumeric() => {}
            _ => {
                let reason = format!("invalid format option '{}'", char::from(option));
                return Err(Fault::argument(1, reason));
            }
        }
        if self.alignment.is_power_of_two() {
            Ok(())
        } else {
            Err(Fault::located(format!("alignment {} is not a power of 2", self.alignment)))
        }
    }

    fn integer_size(&mut self) -> Result<usize> {
        match self.count(4)? {
            size @ ..=MAX_INTEGER_BYTES => Ok(size),
            size => Err(Fault::located(format!(
                "integral size {size} is larger than limit of {MAX_INTEGER_BYTES}"
            ))),
        }
    }

    fn count(&mut self, default: usize) -> Result<usize> {
        let length = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (digits, rest) = self.rest.split_at(length);
        self.rest = rest;
        if digits.is_empty() {
            return Ok(default);
        }
        let count = String::from_utf8_lossy(digits).parse::<i32>();
        count.map(|count| count as usize).map_err(|_| Fault::located("integral size overflow"))
    }
}

fn integer(option: u8) -> Kind {
    if option.is_ascii_lowercase() { Kind::Signed } else { Kind::Unsigned }
}
