use crate::number::parse_int;
use crate::{Argv, Error, split_inline};

/// The longest argument or string value, as Redis's `proto-max-bulk-len` by default.
pub const MAX_BULK_BYTES: usize = 512 * 1024 * 1024;
const MAX_LINE_BYTES: usize = 64 * 1024;
const MAX_WORDS_BEFORE_AUTH: i64 = 10;
const MAX_BULK_BYTES_BEFORE_AUTH: usize = 16 * 1024;
/// A buffer that one large request grew past this is given back.
const KEPT_BUFFER_BYTES: usize = 256 * 1024;

/// A request that cannot be framed. The connection must close after the error reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProtocolError {
    #[error("too big inline request")]
    InlineTooLong,
    #[error("unbalanced quotes in request")]
    UnbalancedQuotes,
    #[error("too big mbulk count string")]
    WordCountTooLong,
    #[error("invalid multibulk length")]
    BadWordCount,
    #[error("unauthenticated multibulk length")]
    TooManyWordsBeforeAuth,
    #[error("too big bulk count string")]
    BulkLengthTooLong,
    #[error("expected '$', got '{}'", char::from(*.0))]
    NotABulk(u8),
    #[error("invalid bulk length")]
    BadBulkLength,
    #[error("unauthenticated bulk length")]
    BulkTooLongBeforeAuth,
}

impl From<ProtocolError> for Error {
    fn from(error: ProtocolError) -> Self {
        // Latin-1, so that the offending byte is quoted as it came.
        let text = format!("ERR Protocol error: {error}");
        text.chars().map(|character| character as u8).collect::<Vec<u8>>().into()
    }
}

/// Frames requests from a byte stream. It resumes where it stopped, so a request that arrives in
/// pieces is read once.
#[derive(Default)]
pub struct RequestReader {
    buffer: Vec<u8>,
    cursor: usize,
    request: Argv,
    words_missing: usize,
    bulk_length: Option<usize>,
}

impl RequestReader {
    pub fn feed(&mut self, bytes: &[u8]) {
        // Shifting only when half is spent keeps a long backlog linear.
        if self.cursor * 2 >= self.buffer.len() {
            self.buffer.drain(..self.cursor);
            self.cursor = 0;
        }
        self.buffer.extend_from_slice(bytes);
    }

    /// The bytes received that no returned request accounts for.
    pub fn backlog(&self) -> usize {
        self.unread().len() + self.request.size()
    }

    /// The next whole request, which is never empty. Limits are tighter before authentication.
    pub fn next_request(&mut self, authenticated: bool) -> Result<Option<Argv>, ProtocolError> {
        while self.words_missing == 0 {
            match self.unread().first() {
                None => {
                    self.release_buffer();
                    return Ok(None);
                }
                Some(b'*') => match self.read_word_count(authenticated)? {
                    Some(count) => self.words_missing = count,
                    None => return Ok(None),
                },
                Some(_) => match self.read_inline()? {
                    Some(words) if words.is_empty() => {}
                    words => return Ok(words.map(|words| Argv::new(&words))),
                },
            }
        }
        while self.words_missing > 0 {
            if self.bulk_length.is_none() {
                self.bulk_length = self.read_bulk_length(authenticated)?;
            }
            match self.bulk_length {
                // Like Redis, skip the two bytes after a word without looking at them.
                Some(length) if self.unread().len() >= length + 2 => {
                    self.request.push(&self.buffer[self.cursor..][..length]);
                    self.cursor += length + 2;
                    self.bulk_length = None;
                    self.words_missing -= 1;
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(self.request.take()))
    }

    /// The bytes after the last request that was returned.
    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.cursor..]
    }

    fn release_buffer(&mut self) {
        self.buffer.clear();
        self.buffer.shrink_to(KEPT_BUFFER_BYTES);
        self.cursor = 0;
    }

    fn read_inline(&mut self) -> Result<Option<Vec<Vec<u8>>>, ProtocolError> {
        let unread = self.unread();
        let Some(end) = memchr::memchr(b'\n', unread) else {
            return self.await_line(ProtocolError::InlineTooLong);
        };
        let line = unread[..end].strip_suffix(b"\r").unwrap_or(&unread[..end]);
        let words = split_inline(line).ok_or(ProtocolError::UnbalancedQuotes)?;
        self.cursor += end + 1;
        Ok(Some(words))
    }

    fn read_word_count(&mut self, authenticated: bool) -> Result<Option<usize>, ProtocolError> {
        let Some((_, count)) = self.read_header() else {
            return self.await_line(ProtocolError::WordCountTooLong);
        };
        match count.filter(|&count| count <= i64::from(i32::MAX)) {
            None => Err(ProtocolError::BadWordCount),
            Some(count) if count > MAX_WORDS_BEFORE_AUTH && !authenticated => {
                Err(ProtocolError::TooManyWordsBeforeAuth)
            }
            Some(count) => Ok(Some(count.max(0) as usize)),
        }
    }

    fn read_bulk_length(&mut self, authenticated: bool) -> Result<Option<usize>, ProtocolError> {
        let Some((marker, length)) = self.read_header() else {
            return self.await_line(ProtocolError::BulkLengthTooLong);
        };
        if marker != b'$' {
            return Err(ProtocolError::NotABulk(marker));
        }
        match length.and_then(|length| usize::try_from(length).ok()) {
            None => Err(ProtocolError::BadBulkLength),
            Some(length) if length > MAX_BULK_BYTES => Err(ProtocolError::BadBulkLength),
            Some(length) if length > MAX_BULK_BYTES_BEFORE_AUTH && !authenticated => {
                Err(ProtocolError::BulkTooLongBeforeAuth)
            }
            length => Ok(length),
        }
    }

    /// Consumes a line such as `$12\r\n`, giving its marker and its number if it has one.
    #[inline(always)]
    fn read_header(&mut self) -> Option<(u8, Option<i64>)> {
        // Nearly every one has one or two digits.
        let (marker, number, length) = match *self.unread() {
            [b'\r', ..] => return self.read_any_header(),
            [marker, ones @ b'0'..=b'9', b'\r', _, ..] => (marker, ones - b'0', 4),
            [marker, tens @ b'1'..=b'9', ones @ b'0'..=b'9', b'\r', _, ..] => {
                (marker, (tens - b'0') * 10 + (ones - b'0'), 5)
            }
            _ => return self.read_any_header(),
        };
        self.cursor += length;
        Some((marker, Some(number.into())))
    }

    fn read_any_header(&mut self) -> Option<(u8, Option<i64>)> {
        let unread = self.unread();
        let end = unread.iter().position(|&byte| byte == b'\r')?;
        unread.get(end + 1)?;
        let header = (unread[0], unread.get(1..end).and_then(parse_int));
        self.cursor += end + 2;
        Some(header)
    }

    fn await_line<T>(&self, too_long: ProtocolError) -> Result<Option<T>, ProtocolError> {
        if self.unread().len() > MAX_LINE_BYTES { Err(too_long) } else { Ok(None) }
    }
}
