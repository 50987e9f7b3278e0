//! JSON text as tokens.

use std::borrow::Cow;

use crate::fault::Fault;
use crate::value::before_nul;
use crate::vm::read_c_number;

/// The letter after a backslash, and the byte that it stands for.
pub const ESCAPES: [(u8, u8); 8] = [
    (b'"', b'"'),
    (b'\\', b'\\'),
    (b'/', b'/'),
    (b'b', 0x08),
    (b'f', 0x0c),
    (b'n', b'\n'),
    (b'r', b'\r'),
    (b't', b'\t'),
];

#[derive(PartialEq)]
pub enum Token<'a> {
    /// A bracket, a brace, a comma or a colon.
    Mark(u8),
    Text(Cow<'a, [u8]>),
    Number(f64),
    Bool(bool),
    Null,
    End,
    Invalid(&'static str),
}

pub struct Tokens<'a> {
    text: &'a [u8],
    /// Where the last token starts, or where it went wrong.
    start: usize,
    end: usize,
    /// Whether to read numbers that C knows and JSON does not.
    lenient: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8], lenient: bool) -> Self {
        Self { text: before_nul(text), start: 0, end: 0, lenient }
    }

    /// How many bytes have been read.
    pub fn position(&self) -> usize {
        self.end
    }

    pub fn next(&mut self) -> Token<'a> {
        let blanks = self.text[self.end..].iter().take_while(|byte| b" \t\r\n".contains(byte));
        self.start = self.end + blanks.count();
        let rest = &self.text[self.start..];
        let (token, length) = match rest {
            [] => (Token::End, 0),
            [mark @ (b'[' | b']' | b'{' | b'}' | b',' | b':'), ..] => (Token::Mark(*mark), 1),
            [b'"', ..] => return self.string().unwrap_or_else(Token::Invalid),
            [b't', b'r', b'u', b'e', ..] => (Token::Bool(true), 4),
            [b'f', b'a', b'l', b's', b'e', ..] => (Token::Bool(false), 5),
            [b'n', b'u', b'l', b'l', ..] => (Token::Null, 4),
            [b'-' | b'0'..=b'9', ..] => self.number(rest),
            _ if self.lenient && is_beyond_json(rest) => self.number(rest),
            _ => (Token::Invalid("invalid token"), 0),
        };
        self.end = self.start + length;
        token
    }

    /// The error for the last token, where something else was due.
    pub fn unexpected(&self, expected: &str, found: &Token) -> Fault {
        let found = match found {
            Token::Mark(b'[') => "T_ARR_BEGIN",
            Token::Mark(b']') => "T_ARR_END",
            Token::Mark(b'{') => "T_OBJ_BEGIN",
            Token::Mark(b'}') => "T_OBJ_END",
            Token::Mark(b',') => "T_COMMA",
            Token::Mark(_) => "T_COLON",
            Token::Text(_) => "T_STRING",
            Token::Number(_) => "T_NUMBER",
            Token::Bool(_) => "T_BOOLEAN",
            Token::Null => "T_NULL",
            Token::End => "T_END",
            Token::Invalid(reason) => reason,
        };
        let at = self.start + 1;
        Fault::located(format!("Expected {expected} but found {found} at character {at}"))
    }

    fn number(&self, text: &[u8]) -> (Token<'a>, usize) {
        match read_c_number(text).filter(|_| self.lenient || !is_beyond_json(text)) {
            Some((number, length)) => (Token::Number(number), length),
            None => (Token::Invalid("invalid number"), 0),
        }
    }

    fn string(&mut self) -> Result<Token<'a>, &'static str> {
        let (opening, mut text) = (self.start, Cow::Borrowed(&[][..]));
        self.end = opening + 1;
        loop {
            let rest = &self.text[self.end..];
            let (plain, rest) =
                rest.split_at(memchr::memchr2(b'"', b'\\', rest).unwrap_or(rest.len()));
            match text.is_empty() {
                true => text = plain.into(),
                false => text.to_mut().extend(plain),
            }
            self.start = self.end + plain.len();
            self.end = self.start;
            self.end += match rest {
                [] => return Err("unexpected end of string"),
                [b'"', ..] => break,
                escape => unescape(escape, text.to_mut())?,
            };
        }
        (self.start, self.end) = (opening, self.end + 1);
        Ok(Token::Text(text))
    }
}

/// Whether the text starts with a plus, a leading zero, a hex prefix, `inf` or `nan`.
fn is_beyond_json(text: &[u8]) -> bool {
    match text.strip_prefix(b"-").unwrap_or(text) {
        [b'+', ..] | [b'0', b'x' | b'X' | b'0'..=b'9', ..] => true,
        [a, b, c, ..] => matches!(&[a, b, c].map(u8::to_ascii_lowercase), b"inf" | b"nan"),
        _ => false,
    }
}

/// Appends what an escape stands for, and returns its length.
fn unescape(escape: &[u8], out: &mut Vec<u8>) -> Result<usize, &'static str> {
    if escape.starts_with(b"\\u") {
        let units = escape.chunks(6).map_while(code_unit);
        let decoded = char::decode_utf16(units).next().and_then(Result::ok);
        let decoded = decoded.ok_or("invalid unicode escape code")?;
        out.extend(decoded.encode_utf8(&mut [0; 4]).bytes());
        return Ok(6 * decoded.len_utf16());
    }
    let known = ESCAPES.iter().find(|(letter, _)| Some(letter) == escape.get(1));
    out.push(known.ok_or("invalid escape code")?.1);
    Ok(2)
}

fn code_unit(escape: &[u8]) -> Option<u16> {
    let digits = escape.strip_prefix(b"\\u").filter(|digits| digits.len() == 4)?;
    digits
        .iter()
        .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}
