//! Floating-point arguments, read as C reads them.

use rustc_apfloat::ieee::{Double, X87DoubleExtended};
use rustc_apfloat::{Float, Round, Status, StatusAnd};

use super::prelude::*;
use crate::errors::NOT_A_FLOAT;

/// The `long double` of x86-64, in which Redis adds to strings and fields.
pub(super) type LongDouble = X87DoubleExtended;

/// The size of the buffer that Redis reads a `long double` into.
const MAX_TEXT_BYTES: usize = 5 * 1024;

pub(super) fn parse_long_double(text: &[u8]) -> Result<LongDouble> {
    parse(text).ok_or(NOT_A_FLOAT)
}

pub(super) fn parse_double(text: &[u8]) -> Result<f64> {
    let exactly = || parse::<Double>(text).map(to_f64);
    parse_ordinary(text).or_else(exactly).ok_or(NOT_A_FLOAT)
}

/// The end of a range of scores, which Redis reads more loosely than a score.
pub(super) fn parse_bound(text: &[u8]) -> Option<f64> {
    let text = text.split(|&byte| byte == 0).next()?;
    if text.is_empty() {
        return Some(0.0);
    }
    parse_ordinary(text).or_else(|| Some(to_f64(round(text.trim_ascii_start())?.value)))
}

/// The fast path, for decimals that are neither huge nor tiny.
fn parse_ordinary(text: &[u8]) -> Option<f64> {
    let value: f64 = str::from_utf8(text).ok()?.parse().ok()?;
    (value.is_normal() || text == b"0").then_some(value)
}

fn to_f64(value: Double) -> f64 {
    f64::from_bits(value.to_bits() as u64)
}

/// Refuses NaN, and numbers that the type can only hold as infinity or zero.
fn parse<T: Float>(text: &[u8]) -> Option<T> {
    let StatusAnd { status, value } = round::<T>(text)?;
    let lost = status.contains(Status::INEXACT) && (value.is_zero() || value.is_infinite());
    (!lost).then_some(value)
}

fn round<T: Float>(text: &[u8]) -> Option<StatusAnd<T>> {
    let text = str::from_utf8(text).ok().filter(|text| text.len() < MAX_TEXT_BYTES)?;
    let (negative, size) = split_sign(text);
    let size = normalise(&size.to_ascii_lowercase())?;
    let size = T::from_str_r(&size, Round::NearestTiesToEven).ok()?;
    Some(size.map(|size| if negative { -size } else { size }))
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

/// Checks C's grammar for an unsigned number, and respells it in the parser's stricter one.
fn normalise(text: &str) -> Option<String> {
    /// Beyond every type's range, whatever the digits are.
    const MAX_EXPONENT: u32 = 30_000;
    if matches!(text, "inf" | "infinity") {
        return Some("inf".to_owned());
    }
    let (prefix, radix, marker) =
        if text.starts_with("0x") { ("0x", 16, 'p') } else { ("", 10, 'e') };
    let text = &text[prefix.len()..];
    let (mantissa, exponent) = text.split_once(marker).unwrap_or((text, "0"));
    let (negative, exponent) = split_sign(exponent);
    let is_number = |text: &str, radix| !text.is_empty() && text.chars().all(|c| c.is_digit(radix));
    if !is_number(&mantissa.replacen('.', "", 1), radix) || !is_number(exponent, 10) {
        return None;
    }
    let exponent = exponent.parse().unwrap_or(MAX_EXPONENT).min(MAX_EXPONENT);
    let sign = if negative { '-' } else { '+' };
    Some(format!("{prefix}0{mantissa}{marker}{sign}{exponent}"))
}

/// The text that `INCRBYFLOAT` and `HINCRBYFLOAT` store.
pub(super) fn sum_as_text(value: LongDouble, increment: LongDouble) -> Result<String> {
    let sum = (value + increment).value;
    if !sum.is_finite() {
        return Err(Error::new("ERR increment would produce NaN or Infinity"));
    }
    Ok(format_long_double(sum))
}

pub(super) fn format_long_double(value: LongDouble) -> String {
    let size = format_size(value.abs());
    if value.is_negative() && size != "0" { format!("-{size}") } else { size }
}

/// C's `%.17Lf`, less the zeros that end the fraction.
fn format_size(size: LongDouble) -> String {
    const SCALE: u128 = 10_u128.pow(17);
    /// The biased exponent at which the significand's last bit is worth one.
    const UNIT_EXPONENT: u32 = 16_383 + 63;
    let (exponent, significand) = ((size.to_bits() >> 64) as u32, size.to_bits() as u64);
    if exponent >= UNIT_EXPONENT {
        return format!("{size:MAX_TEXT_BYTES$.MAX_TEXT_BYTES$}");
    }
    let shift = (UNIT_EXPONENT - exponent).min(u128::BITS - 1);
    let exact = u128::from(significand) * SCALE;
    let ties_to_even = (1 << (shift - 1)) - 1 + ((exact >> shift) & 1);
    let scaled = (exact + ties_to_even) >> shift;
    let text = format!("{}.{:017}", scaled / SCALE, scaled % SCALE);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
