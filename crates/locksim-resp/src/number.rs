//! Numbers as Redis reads and prints them.

/// Reads an integer in its one canonical spelling: no `+`, blanks, leading zeros or `-0`.
pub fn parse_int(text: &[u8]) -> Option<i64> {
    let (sign, digits) = match text {
        b"0" => return Some(0),
        [b'-', digits @ ..] => (-1, digits),
        digits => (1, digits),
    };
    if !matches!(digits.first()?, b'1'..=b'9') {
        return None;
    }
    digits.iter().try_fold(0_i64, |value, digit| {
        let digit = digit.is_ascii_digit().then(|| i64::from(digit - b'0'))?;
        value.checked_mul(10)?.checked_add(sign * digit)
    })
}

/// Prints a double as Redis prints a score: whole numbers up to 2^62 in full, the rest with the
/// digits that the Grisu2 algorithm finds.
pub fn format_double(value: f64) -> String {
    const WHOLE_LIMIT: f64 = (1_u64 << 62) as f64;
    let sign = if value.is_sign_negative() { "-" } else { "" };
    let size = value.abs();
    if value.is_nan() {
        "nan".to_owned()
    } else if value.is_infinite() {
        format!("{sign}inf")
    } else if size.fract() == 0.0 && size <= WHOLE_LIMIT {
        [sign, itoa::Buffer::new().format(size as u64)].concat()
    } else {
        let (digits, scale) = significant_digits(size);
        [sign, &lay_out(&digits, scale)].concat()
    }
}

/// The digits `d` and the scale `s` for which a positive `value` is `d * 10^s`.
fn significant_digits(value: f64) -> (String, i32) {
    let (digits, scale) = split_decimal(dtoa::Buffer::new().format_finite(value));
    if digits.len() <= f64::DIGITS as usize && value.is_normal() {
        return (digits, scale);
    }
    // Several spellings this long can read back alike. Redis picks the nearest; `dtoa` may not.
    let nearest = format!("{value:.*e}", digits.len() - 1);
    if nearest.parse() == Ok(value) { split_decimal(&nearest) } else { (digits, scale) }
}

fn split_decimal(text: &str) -> (String, i32) {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [whole, fraction].concat();
    let trimmed = all.trim_end_matches('0');
    let exponent: i32 = exponent.parse().expect("the exponent is a decimal number");
    let scale = exponent + whole.len() as i32 - trimmed.len() as i32;
    (trimmed.trim_start_matches('0').to_owned(), scale)
}

fn lay_out(digits: &str, scale: i32) -> String {
    let point = digits.len() as i32 + scale;
    let exponent = point - 1;
    if (0..8).contains(&scale) {
        [digits, &"0".repeat(scale as usize)].concat()
    } else if scale < 0 && (scale > -7 || exponent.abs() < 4) {
        if point > 0 {
            let (whole, fraction) = digits.split_at(point as usize);
            format!("{whole}.{fraction}")
        } else {
            format!("0.{}{digits}", "0".repeat(-point as usize))
        }
    } else {
        let (first, rest) = digits.split_at(1);
        let separator = if rest.is_empty() { "" } else { "." };
        format!("{first}{separator}{rest}e{exponent:+}")
    }
}
