//! Replies as the history keeps them: whole if they are as small as a lock operation's.

use locksim_resp::{Packed, Reply};

const MAX_TEXT_BYTES: usize = 256;
const MAX_ITEMS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Brief<'a> {
    /// It was too large to keep, or there was none.
    Omitted,
    Null,
    NullArray,
    Int(i64),
    Double(f64),
    Bool(bool),
    Status(&'a [u8]),
    Error(&'a [u8]),
    Bulk(&'a [u8]),
    /// Each word is for [`Self::read`].
    Array(Packed<'a>),
}

impl<'a> Brief<'a> {
    /// Appends a marker and the contents, or nothing at all.
    #[inline]
    pub(crate) fn write(reply: &Reply, out: &mut Vec<u8>) {
        match reply {
            Reply::Array(items) if items.len() <= MAX_ITEMS => write_array(items, out),
            scalar => write_scalar(scalar, out),
        }
    }

    #[inline]
    pub fn read(bytes: &'a [u8]) -> Self {
        let Some((marker, rest)) = bytes.split_first() else { return Self::Omitted };
        let number = || rest.try_into().expect("a number has eight bytes");
        match marker {
            b':' => Self::Int(i64::from_le_bytes(number())),
            b'_' => Self::Null,
            b'-' => Self::Error(rest),
            b'+' => Self::Status(rest),
            b'$' => Self::Bulk(rest),
            b',' => Self::Double(f64::from_le_bytes(number())),
            b'#' => Self::Bool(rest == [1]),
            b'*' => Self::Array(Packed(rest)),
            _ => Self::NullArray,
        }
    }
}

#[inline]
fn write_scalar(reply: &Reply, out: &mut Vec<u8>) {
    let mut put = |marker: u8, contents: &[u8]| {
        if contents.len() <= MAX_TEXT_BYTES {
            out.push(marker);
            out.extend_from_slice(contents);
        }
    };
    match reply {
        Reply::Int(number) => put(b':', &number.to_le_bytes()),
        Reply::Null => put(b'_', &[]),
        Reply::NullArray => put(b'~', &[]),
        Reply::Double(number) => put(b',', &number.to_le_bytes()),
        Reply::Bool(truth) => put(b'#', &[u8::from(*truth)]),
        Reply::Status(text) => put(b'+', text),
        Reply::Error(error) => put(b'-', error.as_bytes()),
        Reply::Bulk(bytes) => put(b'$', bytes),
        _ => {}
    }
}

fn write_array(items: &[Reply], out: &mut Vec<u8>) {
    let (start, mut word) = (out.len(), Vec::new());
    out.push(b'*');
    for item in items {
        word.clear();
        write_scalar(item, &mut word);
        if word.is_empty() {
            return out.truncate(start);
        }
        Packed::write(&word, out);
    }
}

#[cfg(test)]
mod tests {
    use locksim_resp::Error;

    use super::*;

    fn written(reply: Reply) -> Vec<u8> {
        let mut bytes = Vec::new();
        Brief::write(&reply, &mut bytes);
        bytes
    }

    #[test]
    fn small_replies_are_kept_whole() {
        let pairs = [
            (Reply::Int(i64::MIN), Brief::Int(i64::MIN)),
            (Reply::Null, Brief::Null),
            (Reply::NullArray, Brief::NullArray),
            (Reply::Double(0.5), Brief::Double(0.5)),
            (Reply::Bool(true), Brief::Bool(true)),
            (Reply::Bool(false), Brief::Bool(false)),
            (Reply::OK, Brief::Status(b"OK")),
            (Error::new("ERR no").into(), Brief::Error(b"ERR no")),
            (Reply::bulk(""), Brief::Bulk(b"")),
            (Reply::bulk([7; 256]), Brief::Bulk(&[7; 256])),
        ];
        for (reply, brief) in pairs {
            assert_eq!(Brief::read(&written(reply.clone())), brief);
            let array = written(Reply::Array(vec![reply; MAX_ITEMS]));
            let Brief::Array(items) = Brief::read(&array) else { panic!("{brief:?}") };
            assert!(items.iter().map(Brief::read).eq([brief; MAX_ITEMS]));
        }
    }

    #[test]
    fn large_or_nested_replies_are_omitted() {
        for reply in [
            Reply::bulk([7; 257]),
            Reply::Array(vec![Reply::Null; MAX_ITEMS + 1]),
            Reply::Array(vec![Reply::Null, Reply::Array(Vec::new())]),
        ] {
            assert_eq!(Brief::read(&written(reply)), Brief::Omitted);
        }
    }
}
