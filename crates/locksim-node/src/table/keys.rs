use locksim_resp::Words;
use locksim_resp::number::parse_int;

/// Where a command's keys stand among its words; the name is word 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Keys {
    pub fixed: Option<KeyRange>,
    /// The position of a count that the keys follow, and the step from one key to the next.
    pub counted: Option<(usize, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct KeyRange {
    pub first: usize,
    /// Counts from the end if negative.
    pub last: isize,
    pub step: usize,
}

impl Keys {
    pub const NONE: Self = Self { fixed: None, counted: None };
    pub const ONE: Self = Self::range(1, 1, 1);
    pub const ALL: Self = Self::range(1, -1, 1);

    pub const fn range(first: usize, last: isize, step: usize) -> Self {
        Self { fixed: Some(KeyRange { first, last, step }), counted: None }
    }

    /// Adds the keys that follow a count at `position`.
    pub const fn counted_at(self, position: usize, step: usize) -> Self {
        Self { counted: Some((position, step)), ..self }
    }

    /// The keys of a request. A bad count gives none, which leaves the complaint to the handler.
    pub fn pick<'a>(self, words: &[&'a [u8]]) -> Words<'a> {
        let mut keys = Words::new();
        if let Some(KeyRange { first, last, step }) = self.fixed {
            let last = usize::try_from(last).unwrap_or(words.len().saturating_add_signed(last));
            keys.extend(words.iter().take(last + 1).skip(first).step_by(step).copied());
        }
        if let Some((position, step)) = self.counted {
            let Some(counted) = counted_words(words, position, step) else { return Words::new() };
            keys.extend(counted.iter().step_by(step).copied());
        }
        keys
    }
}

fn counted_words<'a, W: AsRef<[u8]>>(words: &'a [W], at: usize, step: usize) -> Option<&'a [W]> {
    let count = usize::try_from(parse_int(words.get(at)?.as_ref())?).ok()?;
    words[at + 1..].get(..count.checked_sub(1)?.checked_mul(step)? + 1)
}
