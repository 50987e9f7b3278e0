use locksim_resp::Error;
use locksim_resp::number::parse_int;

use crate::errors::{NOT_AN_INTEGER, Result, SYNTAX};

/// A cursor over the arguments that follow a command's name.
#[derive(Clone, Copy)]
pub(crate) struct Args<'a>(&'a [&'a [u8]]);

impl<'a> Args<'a> {
    pub fn new(words: &'a [&'a [u8]]) -> Self {
        Self(words)
    }

    /// The arguments not yet read.
    pub fn rest(&self) -> &'a [&'a [u8]] {
        self.0
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn optional(&mut self) -> Option<&'a [u8]> {
        self.0.split_off_first().copied()
    }

    pub fn word(&mut self) -> Result<&'a [u8]> {
        self.optional().ok_or(SYNTAX)
    }

    /// The next `count` arguments, if there are that many.
    pub fn take(&mut self, count: usize) -> Option<&'a [&'a [u8]]> {
        self.0.split_off(..count)
    }

    pub fn int(&mut self) -> Result<i64> {
        self.int_or(NOT_AN_INTEGER)
    }

    pub fn int_or(&mut self, error: Error) -> Result<i64> {
        parse_int(self.word()?).ok_or(error)
    }

    /// An integer no lower than `least`; `error` also answers one that is malformed.
    pub fn at_least(&mut self, least: usize, error: &'static str) -> Result<usize> {
        let number = parse_int(self.word()?).and_then(|number| usize::try_from(number).ok());
        number.filter(|&number| number >= least).ok_or(Error::new(error))
    }

    /// A positive integer that fits a C `int`; `error` answers anything else.
    pub fn small_count(&mut self, error: &'static str) -> Result<usize> {
        let count = self.at_least(1, error)?;
        i32::try_from(count).and(Ok(count)).map_err(|_| Error::new(error))
    }

    pub fn int_between(&mut self, least: i64, most: i64) -> Result<i64> {
        let number = self.int()?;
        if (least..=most).contains(&number) {
            return Ok(number);
        }
        Err(format!("ERR value is out of range, value must between {least} and {most}").into())
    }

    /// The remaining arguments two by two, if none is left over.
    pub fn pairs(self) -> Option<&'a [[&'a [u8]; 2]]> {
        let (pairs, leftover) = self.0.as_chunks();
        leftover.is_empty().then_some(pairs)
    }

    /// The next argument as an option's name, if any is left.
    pub fn keyword(&mut self) -> Option<Keyword<'a>> {
        self.optional().map(Keyword::new)
    }

    /// The value that the next argument names among `choices`, in any case.
    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        let word = self.word()?;
        let found = choices.iter().find(|(name, _)| word.eq_ignore_ascii_case(name.as_bytes()));
        found.map(|&(_, value)| value).ok_or(SYNTAX)
    }

    /// Rejects leftovers.
    pub fn finish(self) -> Result<()> {
        if self.is_empty() { Ok(()) } else { Err(SYNTAX) }
    }
}

/// A word folded to lower case, without allocating, to be matched against known names.
pub(crate) struct Keyword<'a> {
    /// As the client spelled it.
    pub raw: &'a [u8],
    folded: [u8; 32],
}

impl<'a> Keyword<'a> {
    pub fn new(raw: &'a [u8]) -> Self {
        let mut folded = [0; 32];
        let length = raw.len().min(folded.len());
        folded[..length].copy_from_slice(&raw[..length]);
        // The whole array at once takes a few vector instructions.
        folded.make_ascii_lowercase();
        Self { raw, folded }
    }

    /// Empty if the word is longer than any known name.
    pub fn folded(&self) -> &[u8] {
        self.folded.get(..self.raw.len()).unwrap_or_default()
    }
}
