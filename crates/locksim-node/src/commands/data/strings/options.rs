//! The options of `SET`, `GETEX` and `MSETEX`.

use xxhash_rust::xxh3::xxh3_64;

use super::string;
use crate::Millis;
use crate::commands::data::expiry::Form;
use crate::commands::data::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Grammar {
    Set,
    GetEx,
    MSetEx,
}

#[derive(Clone, Copy, PartialEq)]
enum Lifetime {
    Keep,
    Persist,
    Until(Form),
}

#[derive(Default)]
pub(super) struct Options<'a> {
    pub get: bool,
    must_exist: Option<bool>,
    comparison: Option<Comparison>,
    operand: &'a [u8],
    lifetime: Option<Lifetime>,
    amount: &'a [u8],
}

impl<'a> Options<'a> {
    pub fn if_absent() -> Self {
        Self { must_exist: Some(false), ..Self::default() }
    }

    pub fn expiring(form: Form, amount: &'a [u8]) -> Self {
        Self { lifetime: Some(Lifetime::Until(form)), amount, ..Self::default() }
    }

    pub fn read(mut args: Args<'a>, grammar: Grammar) -> Result<Self> {
        let mut options = Self::default();
        let sets = grammar != Grammar::GetEx;
        while let Some(option) = args.keyword() {
            match option.folded() {
                b"nx" if sets => settle(&mut options.must_exist, false)?,
                b"xx" if sets => settle(&mut options.must_exist, true)?,
                b"get" if grammar == Grammar::Set => options.get = true,
                b"keepttl" if sets => settle(&mut options.lifetime, Lifetime::Keep)?,
                b"persist" if !sets => settle(&mut options.lifetime, Lifetime::Persist)?,
                b"ex" => options.expire(Form::EX, args.word()?)?,
                b"px" => options.expire(Form::PX, args.word()?)?,
                b"exat" => options.expire(Form::EXAT, args.word()?)?,
                b"pxat" => options.expire(Form::PXAT, args.word()?)?,
                // Redis takes `NX` or `XX` after a comparison, but not before one.
                name if grammar == Grammar::Set && options.must_exist.is_none() => {
                    settle(&mut options.comparison, Comparison::named(name).ok_or(SYNTAX)?)?;
                    options.operand = args.word()?;
                }
                _ => return Err(SYNTAX),
            }
        }
        Ok(options)
    }

    fn expire(&mut self, form: Form, amount: &'a [u8]) -> Result<()> {
        self.amount = amount;
        settle(&mut self.lifetime, Lifetime::Until(form))
    }

    pub fn keeps_deadline(&self) -> bool {
        self.lifetime == Some(Lifetime::Keep)
    }

    pub fn persists(&self) -> bool {
        self.lifetime == Some(Lifetime::Persist)
    }

    pub fn deadline(&self, cx: &Context) -> Result<Option<Millis>> {
        let Some(Lifetime::Until(form)) = self.lifetime else { return Ok(None) };
        form.positive_deadline(cx, self.amount).map(Some)
    }

    /// Whether the conditions let `key` be set.
    pub fn allow(&self, cx: &Context, key: &[u8]) -> Result<bool> {
        if self.must_exist.is_some_and(|wanted| wanted != cx.exists(key)) {
            return Ok(false);
        }
        self.comparison.map_or(Ok(true), |test| test.holds(string(cx, key)?, self.operand))
    }
}

/// An option may be repeated, but not contradicted.
fn settle<T: Copy + PartialEq>(slot: &mut Option<T>, choice: T) -> Result<()> {
    if *slot.get_or_insert(choice) == choice { Ok(()) } else { Err(SYNTAX) }
}

/// `IFEQ`, `IFNE`, `IFDEQ` or `IFDNE`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Comparison {
    by_digest: bool,
    equal: bool,
}

impl Comparison {
    pub fn named(name: &[u8]) -> Option<Self> {
        let (by_digest, equal) = match name {
            b"ifeq" => (false, true),
            b"ifne" => (false, false),
            b"ifdeq" => (true, true),
            b"ifdne" => (true, false),
            _ => return None,
        };
        Some(Self { by_digest, equal })
    }

    pub fn holds(self, held: Option<&[u8]>, operand: &[u8]) -> Result<bool> {
        let equal = match held {
            None => false,
            Some(held) if !self.by_digest => held == operand,
            Some(held) if operand.len() == DIGEST_DIGITS => {
                operand.eq_ignore_ascii_case(digest(held).as_bytes())
            }
            Some(_) => return Err(Error::new("ERR must be exactly 16 hexadecimal characters")),
        };
        Ok(equal == self.equal)
    }
}

const DIGEST_DIGITS: usize = 16;

pub(super) fn digest(value: &[u8]) -> String {
    format!("{:0DIGEST_DIGITS$x}", xxh3_64(value))
}
