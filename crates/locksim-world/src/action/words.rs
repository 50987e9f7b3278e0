//! Reading an action or a scenario step one word at a time.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use locksim_cluster::{Delay, Text};
use locksim_node::Millis;

const MAX_WORDS: usize = 256;
const MAX_WORD_BYTES: usize = 64 * 1024;
/// A thousand years, which keeps every sum of times far from overflow.
const MAX_SPAN: Millis = 1000 * 31_557_600_000;

/// Why some words are not an action.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub String);

pub(super) type Parsed<T> = Result<T, ParseError>;

pub struct Words(std::iter::Peekable<std::vec::IntoIter<Vec<u8>>>);

impl Words {
    pub fn new(words: Vec<Vec<u8>>) -> Parsed<Self> {
        if words.len() > MAX_WORDS || words.iter().any(|word| word.len() > MAX_WORD_BYTES) {
            let limit = format!("at most {MAX_WORDS} words of {MAX_WORD_BYTES} bytes");
            return Err(ParseError(format!("too long: an action has {limit}")));
        }
        Ok(Self(words.into_iter().peekable()))
    }

    /// Splits at blanks, honouring quotes as `redis-cli` does.
    pub fn split(line: &[u8]) -> Parsed<Self> {
        let words = locksim_resp::split_inline(line);
        Self::new(words.ok_or_else(|| ParseError("unbalanced quotes".to_owned()))?)
    }

    pub fn is_empty(&self) -> bool {
        self.0.len() == 0
    }

    /// The next word; `what` names it if it is missing.
    pub fn word(&mut self, what: &str) -> Parsed<Vec<u8>> {
        self.0.next().ok_or_else(|| ParseError(format!("missing {what}")))
    }

    pub fn rest(&mut self) -> Vec<Vec<u8>> {
        self.0.by_ref().collect()
    }

    /// Takes the next word if it is this keyword.
    pub fn flag(&mut self, keyword: &str) -> bool {
        self.0.next_if(|word| word.eq_ignore_ascii_case(keyword.as_bytes())).is_some()
    }

    /// Reads the value after a keyword, if the keyword is next.
    pub fn option<T>(
        &mut self,
        keyword: &str,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.flag(keyword).then(|| read(self)).transpose()
    }

    pub fn unless_empty<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        (!self.is_empty()).then(|| read(self)).transpose()
    }

    pub fn choice<T: Display + Clone>(&mut self, what: &str, choices: &[T]) -> Parsed<T> {
        let word = self.word(&format!("{what}; the choices are {}", choices.iter().join(", ")))?;
        choose(&word, what, choices)
    }

    pub fn span(&mut self) -> Parsed<Millis> {
        parse_span(&self.word("duration, such as 250ms or 30s")?)
    }

    pub(super) fn delay(&mut self) -> Parsed<Delay> {
        if self.flag("hold") {
            return Ok(Delay::Hold);
        }
        self.span().map(Delay::For).map_err(|error| ParseError(format!("{error}, or say hold")))
    }

    /// A number from 1 up.
    pub fn count(&mut self, what: &str) -> Parsed<u64> {
        let word = self.word(what)?;
        let number = locksim_resp::number::parse_int(&word).filter(|&number| number > 0);
        number.map(i64::unsigned_abs).ok_or_else(|| {
            ParseError(format!("{what} must be a whole number from 1, not '{}'", Text(&word)))
        })
    }

    pub fn finish(&mut self) -> Parsed<()> {
        self.0
            .next()
            .map_or(Ok(()), |word| Err(ParseError(format!("unexpected '{}'", Text(&word)))))
    }
}

/// The choice that `word` spells, in any case. The error names the nearest one.
pub fn choose<T: Display + Clone>(word: &[u8], what: &str, choices: &[T]) -> Parsed<T> {
    let typed = String::from_utf8_lossy(word).to_lowercase();
    let likeness = |choice: &&T| {
        (strsim::jaro_winkler(&typed, &choice.to_string().to_lowercase()) * 1000.0) as u32
    };
    if let Some(found) = choices.iter().find(|c| c.to_string().eq_ignore_ascii_case(&typed)) {
        return Ok(found.clone());
    }
    let nearest = choices.iter().max_by_key(likeness).filter(|choice| likeness(choice) > 700);
    let hint = nearest.map(|nearest| format!(" (did you mean {nearest}?)")).unwrap_or_default();
    let all = choices.iter().join(", ");
    Err(ParseError(format!("unknown {what} '{}'{hint}; the choices are {all}", Text(word))))
}

/// A duration with a unit, in whole milliseconds.
pub fn parse_span(word: &[u8]) -> Parsed<Millis> {
    let text = String::from_utf8_lossy(word).to_lowercase();
    let cause = match humantime::parse_duration(&text) {
        Ok(span) if span.as_millis() > MAX_SPAN as u128 => "is longer than 1000 years",
        Ok(span) if span.subsec_nanos() % 1_000_000 != 0 => "is finer than a millisecond",
        Ok(span) => return Ok(span.as_millis() as Millis),
        Err(_) if text.starts_with('-') => "is negative",
        Err(_) if text.parse::<f64>().is_ok() => "has no unit",
        Err(_) => "cannot be read",
    };
    let units = "write it like 250ms, 30s, 10m, 2h or 1d";
    Err(ParseError(format!("the duration '{}' {cause}; {units}", Text(word))))
}

/// A word as [`Words::split`] reads it back.
pub struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let plain = Text(self.0).to_string();
        if plain.as_bytes() == self.0 && !plain.is_empty() && !plain.contains([' ', '"', '\'']) {
            return f.write_str(&plain);
        }
        if plain.as_bytes() == self.0 {
            return write!(f, "\"{}\"", plain.replace('\\', r"\\").replace('"', "\\\""));
        }
        write!(f, "\"{}\"", self.0.escape_ascii())
    }
}
