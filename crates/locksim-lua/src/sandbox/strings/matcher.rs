//! Lua's patterns, matched without recursion and with every step counted.

use std::ops::Range;

use super::classes;
use crate::fault::{Fault, Result};
use crate::meter::Meter;
use crate::value::{Value, before_nul};

const MAX_CAPTURES: usize = 32;
/// How many repetitions of one match may have another length left to try.
const MAX_CHOICES: usize = 10_000;

/// How far a match has come.
#[derive(Clone, Copy)]
struct Progress<'a> {
    at: usize,
    pattern: &'a [u8],
    captures: usize,
    /// A bit for each capture that has not ended.
    unfinished: u32,
}

/// A repetition to come back to, and where the match went on after it.
enum Choice<'a> {
    Shorter { then: Progress<'a>, start: usize },
    Longer { then: Progress<'a>, class: &'a [u8] },
}

pub struct Matcher<'a> {
    subject: &'a [u8],
    pattern: &'a [u8],
    meter: &'a Meter,
    now: Progress<'a>,
    choices: Vec<Choice<'a>>,
    /// Each capture's start and end. The capture of a position has no end.
    bounds: Vec<(usize, Option<usize>)>,
}

impl<'a> Matcher<'a> {
    pub fn new(subject: &'a [u8], pattern: &'a [u8], meter: &'a Meter) -> Self {
        let pattern = before_nul(pattern);
        let now = Progress { at: 0, pattern, captures: 0, unfinished: 0 };
        Self { subject, pattern, meter, now, choices: Vec::new(), bounds: Vec::new() }
    }

    /// The first match that starts at `from` or, unless it is anchored, later.
    pub fn search(&mut self, from: usize, anchored: bool) -> Result<Option<Range<usize>>> {
        let last = if anchored { from.min(self.subject.len()) } else { self.subject.len() };
        for start in from..=last {
            if self.matches_at(start)? {
                return Ok(Some(start..self.now.at));
            }
        }
        Ok(None)
    }

    pub fn capture_count(&self) -> usize {
        self.now.captures
    }

    /// A capture of the last match. Where there are none, the whole match counts as the first.
    pub fn capture(&self, index: usize, whole: &Range<usize>) -> Result<Value<'a>> {
        match self.bounds[..self.now.captures].get(index) {
            None if index == 0 => Ok(Value::Text(&self.subject[whole.clone()])),
            None => Err(Fault::located("invalid capture index")),
            Some(_) if self.is_unfinished(index) => Err(Fault::located("unfinished capture")),
            Some(&(start, Some(end))) => Ok(Value::Text(&self.subject[start..end])),
            Some(&(position, None)) => Ok(Value::Number(position as f64 + 1.0)),
        }
    }

    fn is_unfinished(&self, index: usize) -> bool {
        self.now.unfinished & 1 << index != 0
    }

    fn matches_at(&mut self, at: usize) -> Result<bool> {
        self.now = Progress { at, pattern: self.pattern, captures: 0, unfinished: 0 };
        self.choices.clear();
        while !self.now.pattern.is_empty() {
            self.meter.spend(1)?;
            match self.step()? {
                Some((length, rest)) => {
                    (self.now.at, self.now.pattern) = (self.now.at + length, rest)
                }
                None if self.backtrack()? => {}
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Matches the next item. Returns how many bytes it takes, and the pattern after it.
    fn step(&mut self) -> Result<Option<(usize, &'a [u8])>> {
        let (length, rest) = match self.now.pattern {
            [b'(', b')', rest @ ..] => (self.start_capture(false).map(|()| Some(0))?, rest),
            [b'(', rest @ ..] => (self.start_capture(true).map(|()| Some(0))?, rest),
            [b')', rest @ ..] => (self.end_capture().map(|()| Some(0))?, rest),
            [b'$'] => (self.ahead().is_empty().then_some(0), &[][..]),
            [b'%', b'b', open, close, rest @ ..] => (self.balanced(*open, *close)?, rest),
            [b'%', b'b', ..] => return Err(Fault::located("unbalanced pattern")),
            [b'%', b'f', rest @ ..] => self.frontier(rest)?,
            [b'%', digit @ b'0'..=b'9', rest @ ..] => (self.captured_again(*digit)?, rest),
            pattern => self.repetition(pattern)?,
        };
        Ok(length.map(|length| (length, rest)))
    }

    fn ahead(&self) -> &'a [u8] {
        &self.subject[self.now.at..]
    }

    fn start_capture(&mut self, has_end: bool) -> Result<()> {
        if self.now.captures == MAX_CAPTURES {
            return Err(Fault::located("too many captures"));
        }
        self.bounds.truncate(self.now.captures);
        self.bounds.push((self.now.at, None));
        self.now.unfinished |= u32::from(has_end) << self.now.captures;
        self.now.captures += 1;
        Ok(())
    }

    fn end_capture(&mut self) -> Result<()> {
        let innermost = self.now.unfinished.checked_ilog2();
        let index = innermost.ok_or_else(|| Fault::located("invalid pattern capture"))?;
        self.bounds[index as usize].1 = Some(self.now.at);
        self.now.unfinished ^= 1 << index;
        Ok(())
    }

    fn captured_again(&self, digit: u8) -> Result<Option<usize>> {
        let index = usize::from(digit.wrapping_sub(b'1'));
        if index >= self.now.captures || self.is_unfinished(index) {
            return Err(Fault::located("invalid capture index"));
        }
        let (start, Some(end)) = self.bounds[index] else { return Ok(None) };
        self.meter.spend_on_bytes(end - start)?;
        Ok(self.ahead().starts_with(&self.subject[start..end]).then_some(end - start))
    }

    fn balanced(&self, open: u8, close: u8) -> Result<Option<usize>> {
        let Some(inside) = self.ahead().strip_prefix(&[open]) else { return Ok(None) };
        let mut depth = 1_usize;
        let end = inside.iter().position(|&byte| {
            depth = if byte == close { depth - 1 } else { depth + usize::from(byte == open) };
            depth == 0
        });
        self.meter.spend(end.unwrap_or(inside.len()) as u64).map(|()| end.map(|end| end + 2))
    }

    fn frontier(&self, pattern: &'a [u8]) -> Result<(Option<usize>, &'a [u8])> {
        if !pattern.starts_with(b"[") {
            return Err(Fault::located("missing '[' after '%f' in pattern"));
        }
        let (set, rest) = classes::split(pattern)?;
        let sides = [self.subject[..self.now.at].last(), self.ahead().first()];
        let inside = sides.map(|byte| classes::accepts(set, byte.copied().unwrap_or(0)));
        self.meter.spend(set.len() as u64).map(|()| ((inside == [false, true]).then_some(0), rest))
    }

    fn repetition(&mut self, pattern: &'a [u8]) -> Result<(Option<usize>, &'a [u8])> {
        let (class, rest) = classes::split(pattern)?;
        self.meter.spend(class.len() as u64 / 4)?;
        let (least, most, rest) = match rest {
            [b'-', rest @ ..] => {
                self.remember(Choice::Longer {
                    then: Progress { pattern: rest, ..self.now },
                    class,
                })?;
                return Ok((Some(0), rest));
            }
            [b'?', rest @ ..] => (0, 1, rest),
            [b'*', rest @ ..] => (0, usize::MAX, rest),
            [b'+', rest @ ..] => (1, usize::MAX, rest),
            _ => (1, 1, rest),
        };
        let count = self.count(class, most)?;
        if count > least {
            let then = Progress { at: self.now.at + count, pattern: rest, ..self.now };
            self.remember(Choice::Shorter { then, start: self.now.at + least })?;
        }
        Ok(((count >= least).then_some(count), rest))
    }

    /// How many of the next bytes are in a class, up to `most`.
    fn count(&self, class: &[u8], most: usize) -> Result<usize> {
        let mut count = 0;
        for &byte in self.ahead().iter().take(most) {
            self.meter.spend(1 + class.len() as u64 / 4)?;
            if !classes::accepts(class, byte) {
                break;
            }
            count += 1;
        }
        Ok(count)
    }

    fn remember(&mut self, choice: Choice<'a>) -> Result<()> {
        self.choices.push(choice);
        if self.choices.len() > MAX_CHOICES {
            Err(Fault::located("pattern too complex"))
        } else {
            Ok(())
        }
    }

    /// Gives the latest repetition its next length. Fails if none has one left.
    fn backtrack(&mut self) -> Result<bool> {
        while let Some(choice) = self.choices.pop() {
            self.choices.push(match choice {
                Choice::Shorter { then, start } if then.at > start => {
                    self.now = Progress { at: then.at - 1, ..then };
                    Choice::Shorter { then: self.now, start }
                }
                Choice::Shorter { .. } => continue,
                Choice::Longer { then, class } => {
                    self.meter.spend(class.len() as u64 / 4)?;
                    if !self.subject.get(then.at).is_some_and(|&byte| classes::accepts(class, byte))
                    {
                        continue;
                    }
                    self.now = Progress { at: then.at + 1, ..then };
                    Choice::Longer { then: self.now, class }
                }
            });
            return Ok(true);
        }
        Ok(false)
    }
}
