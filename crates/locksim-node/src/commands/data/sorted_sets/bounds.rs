//! The three ways to name a run of a sorted set's members.

use std::ops::Range;

use locksim_resp::number::parse_int;

use crate::commands::data::float::parse_bound;
use crate::commands::data::prelude::*;
use crate::commands::data::ranks::span;
use crate::errors::NOT_AN_INTEGER;
use crate::value::SortedSet;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum By {
    Rank,
    Score,
    Name,
}

/// A place between members: just before those that equal a value, or just after them.
#[derive(Clone, Copy)]
pub(super) enum Cut<'a> {
    Start,
    End,
    Score { score: f64, after: bool },
    Name { name: &'a [u8], after: bool },
}

impl<'a> Cut<'a> {
    fn at_score(text: &[u8], is_upper: bool) -> Result<Self> {
        let open = text.strip_prefix(b"(");
        let score = parse_bound(open.unwrap_or(text));
        let score = score.ok_or(Error::new("ERR min or max is not a float"))?;
        Ok(Self::Score { score, after: is_upper == open.is_none() })
    }

    fn at_name(text: &'a [u8], is_upper: bool) -> Result<Self> {
        match text {
            [b'-'] | [b'-', 0, ..] => Ok(Self::Start),
            [b'+'] | [b'+', 0, ..] => Ok(Self::End),
            [b'[', name @ ..] => Ok(Self::Name { name, after: is_upper }),
            [b'(', name @ ..] => Ok(Self::Name { name, after: !is_upper }),
            _ => Err(Error::new("ERR min or max not valid string range item")),
        }
    }

    fn rank(self, set: &SortedSet) -> usize {
        match self {
            Self::Start => 0,
            Self::End => set.len(),
            Self::Score { score, after } => {
                set.count_leading(|_, other| other < score || (after && other == score))
            }
            Self::Name { name, after } => {
                set.count_leading(|other, _| other < name || (after && other == name))
            }
        }
    }
}

pub(super) enum Bounds<'a> {
    Ranks { first: i64, last: i64, reversed: bool },
    Cuts(Cut<'a>, Cut<'a>),
}

impl<'a> Bounds<'a> {
    /// `from` and `to` are in the order of travel.
    pub fn parse(by: By, from: &'a [u8], to: &'a [u8], reversed: bool) -> Result<Self> {
        let (lower, upper) = if reversed { (to, from) } else { (from, to) };
        let int = |text| parse_int(text).ok_or(NOT_AN_INTEGER);
        Ok(match by {
            By::Rank => Self::Ranks { first: int(from)?, last: int(to)?, reversed },
            By::Score => Self::Cuts(Cut::at_score(lower, false)?, Cut::at_score(upper, true)?),
            By::Name => Self::Cuts(Cut::at_name(lower, false)?, Cut::at_name(upper, true)?),
        })
    }

    /// Counted from the lowest member, whatever the direction.
    pub fn ranks(&self, set: &SortedSet) -> Range<usize> {
        match *self {
            Self::Ranks { first, last, reversed } => {
                let Range { start, end } = span(first, last, set.len());
                if reversed { set.len() - end..set.len() - start } else { start..end }
            }
            Self::Cuts(lower, upper) => {
                let start = lower.rank(set);
                start..upper.rank(set).max(start)
            }
        }
    }
}
