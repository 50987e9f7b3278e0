//! A strict reader of replies.
//!
//! The `redis-protocol` crate will not do: it merges `$-1` with `*-1`, parses doubles and
//! reorders maps, and those are the differences that tests look for.

use std::io::{self, BufRead, ErrorKind, Read};

use crate::{Frame, quote};

pub(crate) fn read_frame(input: &mut impl BufRead) -> io::Result<Frame> {
    let line = read_line(input)?;
    let (&marker, rest) = line.split_first().ok_or_else(|| malformed(&line))?;
    let text = || String::from_utf8_lossy(rest).into_owned();
    Ok(match (marker, rest) {
        (b'$', b"-1") => Frame::NullBulk,
        (b'*', b"-1") => Frame::NullArray,
        (b'_', b"") => Frame::Null,
        (b'#', b"t" | b"f") => Frame::Boolean(rest == b"t"),
        (b'+', _) => Frame::Status(rest.to_vec()),
        (b'-', _) => Frame::Error(rest.to_vec()),
        (b':', _) => Frame::Integer(number(rest)?),
        (b',', _) => Frame::Double(text()),
        (b'(', _) => Frame::BigNumber(text()),
        (b'$', _) => Frame::Bulk(read_blob(input, number(rest)?)?),
        (b'=', _) => Frame::Verbatim(read_blob(input, number(rest)?)?),
        (b'*', _) => Frame::Array(read_frames(input, number(rest)?)?),
        (b'~', _) => Frame::Set(read_frames(input, number(rest)?)?),
        (b'>', _) => Frame::Push(read_frames(input, number(rest)?)?),
        (b'%', _) => {
            let pairs = (0..number::<u64>(rest)?)
                .map(|_| io::Result::Ok((read_frame(input)?, read_frame(input)?)));
            Frame::Map(pairs.collect::<Result<_, _>>()?)
        }
        _ => return Err(malformed(&line)),
    })
}

fn read_frames(input: &mut impl BufRead, count: u64) -> io::Result<Vec<Frame>> {
    (0..count).map(|_| read_frame(input)).collect()
}

fn read_line(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    if input.read_until(b'\n', &mut line)? == 0 {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    line.strip_suffix(b"\r\n").map(<[u8]>::to_vec).ok_or_else(|| malformed(&line))
}

fn read_blob(input: &mut impl BufRead, length: u64) -> io::Result<Vec<u8>> {
    let mut blob = Vec::new();
    input.take(length).read_to_end(&mut blob)?;
    let excess = read_line(input)?;
    if excess.is_empty() { Ok(blob) } else { Err(malformed(&excess)) }
}

/// Accepts only the canonical spelling, so that `:+1` cannot pass for `:1`.
fn number<T: std::str::FromStr + ToString>(digits: &[u8]) -> io::Result<T> {
    let parsed = String::from_utf8_lossy(digits).parse::<T>().ok();
    parsed.filter(|value| value.to_string().as_bytes() == digits).ok_or_else(|| malformed(digits))
}

fn malformed(bytes: &[u8]) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("malformed reply at {}", quote(bytes)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_print_with_every_wire_distinction() {
        for (mut wire, printed) in [
            (&b"*3\r\n$-1\r\n*-1\r\n_\r\n"[..], "[nil, nil-array, null]"),
            (b"%2\r\n+b\r\n,1.50\r\n:-1\r\n#t\r\n", "{+b: double(1.50), -1: true}"),
            (b">2\r\n~1\r\n(12\r\n=5\r\ntxt:a\r\n", r#"push[set[big(12)], verbatim("txt:a")]"#),
            (b"$5\r\n\r\n\"'\xff\r\n", r#""\r\n\"'\xff""#),
            (b"-ERR 'a' \"b\"\r\n", r#"-ERR 'a' "b""#),
        ] {
            assert_eq!(read_frame(&mut wire).unwrap().to_string(), printed);
            assert!(wire.is_empty());
        }
    }

    #[test]
    fn sloppy_frames_are_refused() {
        for mut wire in [&b":+1\r\n"[..], b"+OK\n", b"$1\r\nab\r\n", b"*-2\r\n", b"?\r\n"] {
            assert_eq!(read_frame(&mut wire).unwrap_err().kind(), ErrorKind::InvalidData);
        }
    }
}
