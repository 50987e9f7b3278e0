use std::borrow::Cow;

use crate::Error;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    #[default]
    Resp2 = 2,
    Resp3 = 3,
}

/// A reply in its RESP3 shape. Encoding lowers it for a RESP2 reader, so handlers need not know
/// who asked.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Status(Cow<'static, [u8]>),
    Error(Error),
    Int(i64),
    Bulk(Vec<u8>),
    /// A missing value: `$-1` in RESP2.
    Null,
    /// A missing array: `*-1` in RESP2.
    NullArray,
    Double(f64),
    /// A double that is already text, because it has more digits than an `f64`.
    Decimal(String),
    Bool(bool),
    BigNumber(Vec<u8>),
    Verbatim {
        format: [u8; 3],
        text: Vec<u8>,
    },
    Array(Vec<Reply>),
    Set(Vec<Reply>),
    Map(Vec<(Reply, Reply)>),
    /// Members with their scores or values: flat in RESP2, two-element arrays in RESP3.
    Pairs(Vec<(Reply, Reply)>),
    /// What `XREAD` gives: two-element arrays in RESP2, a map in RESP3.
    Keyed(Vec<(Reply, Reply)>),
    Push(Vec<Reply>),
    /// Any number of frames for one command, as `SUBSCRIBE` sends one per channel.
    Frames(Vec<Reply>),
}

impl Reply {
    pub const OK: Self = Self::status("OK");

    /// About what any reply occupies besides its bytes and its elements.
    pub const OVERHEAD: usize = 64;

    /// About the bytes that it occupies.
    pub fn size(&self) -> usize {
        let contents = match self {
            Self::Status(text) => text.len(),
            Self::Error(error) => error.as_bytes().len(),
            Self::Bulk(text) | Self::BigNumber(text) | Self::Verbatim { text, .. } => text.len(),
            Self::Decimal(text) => text.len(),
            Self::Array(items) | Self::Set(items) | Self::Push(items) | Self::Frames(items) => {
                items.iter().map(Self::size).sum()
            }
            Self::Map(pairs) | Self::Pairs(pairs) | Self::Keyed(pairs) => {
                pairs.iter().map(|(first, second)| first.size() + second.size()).sum()
            }
            Self::Int(_) | Self::Null | Self::NullArray | Self::Double(_) | Self::Bool(_) => 0,
        };
        Self::OVERHEAD + contents
    }

    pub const fn status(text: &'static str) -> Self {
        Self::Status(Cow::Borrowed(text.as_bytes()))
    }

    pub fn bulk(bytes: impl AsRef<[u8]>) -> Self {
        Self::Bulk(bytes.as_ref().to_vec())
    }

    pub fn bulk_or_null(bytes: Option<impl AsRef<[u8]>>) -> Self {
        bytes.map_or(Self::Null, Self::bulk)
    }

    /// An array of bulk strings.
    pub fn bulks(items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self::Array(items.into_iter().map(Self::bulk).collect())
    }

    /// A length, a number of things done, or a yes or no as 1 or 0.
    pub fn count(count: impl TryInto<i64>) -> Self {
        Self::Int(count.try_into().unwrap_or(i64::MAX))
    }

    /// Text for people, as `INFO` gives.
    pub fn text(text: impl Into<Vec<u8>>) -> Self {
        Self::Verbatim { format: *b"txt", text: text.into() }
    }

    /// A map with fixed field names.
    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Reply)>) -> Self {
        Self::Map(fields.into_iter().map(|(name, value)| (Self::bulk(name), value)).collect())
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}
