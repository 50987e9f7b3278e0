//! A reply, with every distinction that the wire makes.

use std::fmt;

use crate::quote;

/// One RESP2 or RESP3 frame. Each variant shows how it prints.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Frame {
    /// `+OK`
    Status(Vec<u8>),
    /// `-ERR syntax error`
    Error(Vec<u8>),
    /// `42`
    Integer(i64),
    /// `"text\r\n\xff"`
    Bulk(Vec<u8>),
    /// `nil`, for RESP2's `$-1`
    NullBulk,
    /// `nil-array`, for RESP2's `*-1`
    NullArray,
    /// `null`, for RESP3's `_`
    Null,
    /// `[1, "a"]`
    Array(Vec<Frame>),
    /// `{"a": 1, "b": 2}`, in wire order
    Map(Vec<(Frame, Frame)>),
    /// `set[1, "a"]`, in wire order
    Set(Vec<Frame>),
    /// `push["message", "channel", "text"]`
    Push(Vec<Frame>),
    /// `double(1.5)`, with the exact text that was sent
    Double(String),
    /// `true`
    Boolean(bool),
    /// `big(12345678901234567890)`
    BigNumber(String),
    /// `verbatim("txt:text")`
    Verbatim(Vec<u8>),
}

impl Frame {
    /// The content of a status, an error or a string, without a verbatim string's format.
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Status(bytes) | Self::Error(bytes) | Self::Bulk(bytes) => Some(bytes),
            Self::Verbatim(bytes) => bytes.get("txt:".len()..),
            _ => None,
        }
    }

    /// [`Self::bytes`] as text. Panics on other frames.
    #[track_caller]
    pub fn text(&self) -> String {
        let Some(bytes) = self.bytes() else { panic!("expected text, got {self}") };
        String::from_utf8_lossy(bytes).into_owned()
    }

    /// Panics unless this is an integer.
    #[track_caller]
    pub fn integer(&self) -> i64 {
        let Self::Integer(value) = self else { panic!("expected an integer, got {self}") };
        *value
    }

    /// The elements of an array, a set or a push. Panics on other frames.
    #[track_caller]
    pub fn items(&self) -> &[Frame] {
        match self {
            Self::Array(items) | Self::Set(items) | Self::Push(items) => items,
            _ => panic!("expected an array, got {self}"),
        }
    }

    /// The value of a `name:value` line, as `INFO` and `CLUSTER INFO` print them.
    pub fn field(&self, name: &str) -> Option<&str> {
        let text = std::str::from_utf8(self.bytes()?).ok()?;
        text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))
    }

    pub fn is_error(&self) -> bool {
        matches!(self, Self::Error(_))
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(text) => write!(f, "+{}", unquoted(text)),
            Self::Error(text) => write!(f, "-{}", unquoted(text)),
            Self::Integer(value) => write!(f, "{value}"),
            Self::Bulk(bytes) => f.write_str(&quote(bytes)),
            Self::NullBulk => f.write_str("nil"),
            Self::NullArray => f.write_str("nil-array"),
            Self::Null => f.write_str("null"),
            Self::Array(items) => write!(f, "[{}]", listed(items)),
            Self::Map(pairs) => {
                let pairs = pairs.iter().map(|(key, value)| format!("{key}: {value}"));
                write!(f, "{{{}}}", listed(pairs))
            }
            Self::Set(items) => write!(f, "set[{}]", listed(items)),
            Self::Push(items) => write!(f, "push[{}]", listed(items)),
            Self::Double(text) => write!(f, "double({text})"),
            Self::Boolean(value) => write!(f, "{value}"),
            Self::BigNumber(text) => write!(f, "big({text})"),
            Self::Verbatim(bytes) => write!(f, "verbatim({})", quote(bytes)),
        }
    }
}

fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn unquoted(text: &[u8]) -> String {
    text.escape_ascii().to_string().replace("\\'", "'").replace("\\\"", "\"")
}
