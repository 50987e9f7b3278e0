//! Registers as runs of equal values.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::format::HEADER_BYTES;

pub(super) const MAX_SPARSE_VALUE: u8 = 32;

/// A value, and how many registers in a row have it.
type Run = (u8, usize);

/// The run that `codes` start with, and how many bytes it takes.
fn first_run(codes: &[u8]) -> Option<(Run, usize)> {
    let (code, next) = (*codes.first()?, codes.get(1).copied().unwrap_or(0));
    let (low, is_long, is_value) = (usize::from(code & 0x3f), code >> 6 == 1, code >= 0x80);
    // The three kinds come in random order, so a branch on them is often guessed wrong.
    let zeros = select_unpredictable(is_long, low << 8 | usize::from(next), low);
    let run = select_unpredictable(is_value, ((code >> 2 & 0x1f) + 1, low % 4), (0, zeros));
    let size = 1 + usize::from(is_long);
    (size <= codes.len()).then_some(((run.0, run.1 + 1), size))
}

pub(super) fn runs(mut codes: &[u8]) -> impl Iterator<Item = Run> {
    std::iter::from_fn(move || {
        let (run, size) = first_run(codes)?;
        codes = &codes[size..];
        Some(run)
    })
}

/// Where a register is in a sparse counter.
pub(super) struct Spot {
    pub(super) run: Run,
    /// The bytes of that run.
    code: Range<usize>,
    /// How many of its registers come first.
    before: usize,
    /// Where the last run of zeros before it ends.
    stretch_start: usize,
}

impl Spot {
    pub(super) fn find(bytes: &[u8], index: usize) -> Option<Self> {
        let (mut at, mut before, mut stretch_start) = (HEADER_BYTES, index, HEADER_BYTES);
        loop {
            let (run, size) = first_run(&bytes[at..])?;
            if before < run.1 {
                return Some(Self { run, code: at..at + size, before, stretch_start });
            }
            (at, before) = (at + size, before - run.1);
            stretch_start = select_unpredictable(run.0 == 0, at, stretch_start);
        }
    }

    /// The bytes to replace, and their replacement. Only runs up to the nearest zeros can merge.
    pub(super) fn recode(&self, bytes: &[u8], value: u8) -> (Range<usize>, Vec<u8>) {
        let Self { run: (old, len), ref code, before, stretch_start } = *self;
        let end = code.end + runs(&bytes[code.end..]).take_while(|run| run.0 > 0).count();
        let split = [(old, before), (value, 1), (old, len - before - 1)];
        let all =
            runs(&bytes[stretch_start..code.start]).chain(split).chain(runs(&bytes[code.end..end]));
        let (all, mut codes) = (all.filter(|run| run.1 > 0).collect::<Vec<_>>(), Vec::new());
        for equal in all.chunk_by(|a, b| a.0 == b.0) {
            push_run(&mut codes, equal[0].0, equal.iter().map(|run| run.1).sum());
        }
        (stretch_start..end, codes)
    }
}

pub(super) fn push_run(bytes: &mut Vec<u8>, value: u8, len: usize) {
    let value = value.min(MAX_SPARSE_VALUE);
    match (value, len) {
        (0, ..=64) => bytes.push(len as u8 - 1),
        (0, _) => bytes.extend((0x4000 | (len as u16 - 1)).to_be_bytes()),
        _ => {
            let lengths = (0..len).step_by(4).map(|done| (len - done).min(4) as u8);
            bytes.extend(lengths.map(|len| 0x80 | (value - 1) << 2 | (len - 1)));
        }
    }
}
