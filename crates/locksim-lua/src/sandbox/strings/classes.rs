//! The parts of a pattern that match one byte.

use crate::fault::{Fault, Result};

/// Splits a pattern, which is not empty, after its first class.
pub fn split(pattern: &[u8]) -> Result<(&[u8], &[u8])> {
    let length = match pattern {
        [b'%'] => return Err(Fault::located("malformed pattern (ends with '%')")),
        [b'%', ..] => 2,
        [b'[', b'^', ..] => end_of_set(pattern, 2)?,
        [b'[', ..] => end_of_set(pattern, 1)?,
        _ => 1,
    };
    Ok(pattern.split_at(length))
}

/// A bracket that is the first member does not end the set.
fn end_of_set(pattern: &[u8], first_member: usize) -> Result<usize> {
    let mut at = first_member;
    loop {
        at += match pattern.get(at) {
            None => return Err(Fault::located("malformed pattern (missing ']')")),
            Some(b']') if at > first_member => return Ok(at + 1),
            Some(b'%') => 2,
            Some(_) => 1,
        };
    }
}

pub fn accepts(class: &[u8], byte: u8) -> bool {
    match class {
        [b'.'] => true,
        [b'%', name] => is_in_named(*name, byte),
        [b'[', b'^', members @ .., b']'] => !is_in_set(members, byte),
        [b'[', members @ .., b']'] => is_in_set(members, byte),
        literal => literal == [byte],
    }
}

fn is_in_set(mut members: &[u8], byte: u8) -> bool {
    loop {
        let found;
        (found, members) = match members {
            [] => return false,
            // A range may take the first half of an escape, which leaves this one the bracket.
            [b'%'] => return byte == b']',
            [b'%', name, rest @ ..] => (is_in_named(*name, byte), rest),
            [first, b'-', last, rest @ ..] => ((*first..=*last).contains(&byte), rest),
            [literal, rest @ ..] => (*literal == byte, rest),
        };
        if found {
            return true;
        }
    }
}

/// A capital names the complement, and anything that is not a name stands for itself.
fn is_in_named(name: u8, byte: u8) -> bool {
    let found = match name.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => matches!(byte, b' ' | b'\t'..=b'\r'),
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return name == byte,
    };
    found == name.is_ascii_lowercase()
}
