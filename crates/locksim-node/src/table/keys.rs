use locksim_resp::Words;
use locksim_resp::number::parse_int;

use crate::args::Keyword;

/// Where a command's keys stand among its words; the name is word 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Keys {
    pub fixed: Option<KeyRange>,
    /// The position of a count that the keys follow, and the step from one key to the next.
    pub counted: Option<(usize, usize)>,
    pub marked: Option<Marked>,
}

/// Keys that follow a keyword.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marked {
    SortTarget,
    /// Those that `SORT_RO` forms from patterns, which no request lists.
    Unlisted,
    GeoTarget,
    Streams,
    /// They take the place of the one key, which is then empty.
    Emigrants,
}

impl Marked {
    fn pick<'a, 'w>(self, words: &'a [&'w [u8]]) -> &'a [&'w [u8]] {
        let mut at = match self {
            Self::Streams => 1,
            Self::SortTarget | Self::GeoTarget => 2,
            Self::Emigrants => 6,
            Self::Unlisted => return &[],
        };
        let mut target = &words[..0];
        while at + 1 < words.len() {
            let rest = &words[at + 1..];
            // An option's own arguments may be spelled like a keyword.
            at += match (self, Keyword::new(words[at]).folded()) {
                (Self::Streams, b"streams") => return &rest[..rest.len() / 2],
                (Self::SortTarget, b"store") | (Self::GeoTarget, b"store" | b"storedist")
                    if self == Self::SortTarget || at >= 5 =>
                {
                    target = &rest[..1];
                    2
                }
                (Self::Emigrants, b"keys") => return rest,
                (Self::Streams, b"group") | (Self::SortTarget, b"limit") => 3,
                (Self::Emigrants, b"auth2") => 3,
                (Self::SortTarget, b"by" | b"get") | (Self::Emigrants, b"auth") => 2,
                _ => 1,
            };
        }
        target
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct KeyRange {
    pub first: usize,
    /// Counts from the end if negative.
    pub last: isize,
    pub step: usize,
}

impl Keys {
    pub const NONE: Self = Self { fixed: None, counted: None, marked: None };
    pub const ONE: Self = Self::range(1, 1, 1);
    pub const ALL: Self = Self::range(1, -1, 1);

    pub const fn range(first: usize, last: isize, step: usize) -> Self {
        Self { fixed: Some(KeyRange { first, last, step }), ..Self::NONE }
    }

    /// Adds the keys that follow a count at `position`.
    pub const fn counted_at(self, position: usize, step: usize) -> Self {
        Self { counted: Some((position, step)), ..self }
    }

    pub const fn marked(self, marked: Marked) -> Self {
        Self { marked: Some(marked), ..self }
    }

    /// Whether `COMMAND`'s range is not enough to find them.
    pub fn are_movable(self) -> bool {
        self.counted.is_some() || self.marked.is_some()
    }

    /// A quick answer for nearly all that a lock's scripts call: one key, right after the name.
    #[inline]
    pub fn only<'a>(&self, words: &[&'a [u8]]) -> Option<&'a [u8]> {
        let is_one = *self == Self::ONE || (*self == Self::ALL && words.len() == 2);
        words.get(1).copied().filter(|_| is_one)
    }

    /// The keys of a request. A bad count gives none, which leaves the complaint to the handler.
    pub fn pick<'a>(self, words: &[&'a [u8]]) -> Words<'a> {
        let mut keys = Words::new();
        if let Some(KeyRange { first, last, step }) = self.fixed {
            let last = usize::try_from(last).unwrap_or(words.len().saturating_add_signed(last));
            (first..words.len().min(last + 1)).step_by(step).for_each(|at| keys.push(words[at]));
        }
        if let Some((position, step)) = self.counted {
            let Some(counted) = counted_words(words, position, step) else { return Words::new() };
            counted.iter().step_by(step).for_each(|key| keys.push(key));
        }
        if let Some(marked) = self.marked {
            let found = marked.pick(words);
            if marked == Marked::Emigrants && !found.is_empty() {
                keys.clear();
            }
            keys.extend_from_slice(found);
        }
        keys
    }
}

fn counted_words<W: AsRef<[u8]>>(words: &[W], at: usize, step: usize) -> Option<&[W]> {
    // To find keys Redis reads only the leading digits, though the command then refuses the rest.
    let text = words.get(at)?.as_ref().trim_ascii_start();
    let digits = text.split(|byte| !byte.is_ascii_digit()).next()?;
    let count = usize::try_from(parse_int(digits)?).ok()?;
    words[at + 1..].get(..count.checked_sub(1)?.checked_mul(step)? + 1)
}
