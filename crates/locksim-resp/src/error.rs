use std::borrow::Cow;
use std::fmt;

/// The text of an error reply, code included, such as `ERR syntax error`.
///
/// It is bytes because Redis quotes arguments in its errors as they came.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Cow<'static, [u8]>);

impl Error {
    pub const fn new(text: &'static str) -> Self {
        Self(Cow::Borrowed(text.as_bytes()))
    }

    /// An error that quotes a client's word. Redis prints it as a C string, so it ends at a NUL.
    pub fn quoting(before: &str, word: &[u8], after: &str) -> Self {
        let end = memchr::memchr(0, word).unwrap_or(word.len());
        [before.as_bytes(), &word[..end], after.as_bytes()].concat().into()
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl From<Vec<u8>> for Error {
    fn from(text: Vec<u8>) -> Self {
        Self(Cow::Owned(text))
    }
}

impl From<String> for Error {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0.escape_ascii())
    }
}
