//! Registers as runs of equal values.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::LazyLock;

use super::format::HEADER_BYTES;

pub(super) const MAX_SPARSE_VALUE: u8 = 32;

/// A value, and how many registers in a row have it.
type Run = (u8, usize);

/// The run that `codes` start with, and how many bytes it takes.
fn first_run(codes: &[u8]) -> Option<(Run, usize)> {
    let code = *codes.first()?;
    let low = usize::from(code & 0x3f);
    Some(match code {
        0..0x40 => ((0, low + 1), 1),
        0x40..0x80 => ((0, (low << 8 | usize::from(*codes.get(1)?)) + 1), 2),
        _ => (((code >> 2 & 0x1f) + 1, low % 4 + 1), 1),
    })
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

/// What each byte adds to the count of registers if it begins a code.
static LENGTHS: LazyLock<[u16; 256]> = LazyLock::new(|| {
    std::array::from_fn(|code| first_run(&[code as u8, 0]).map_or(0, |(run, _)| run.1 as u16))
});

impl Spot {
    /// It takes a byte at a time with no branch on the kind of code, which follows no pattern.
    pub(super) fn find(bytes: &[u8], index: usize) -> Option<Self> {
        let (lengths, mut passed, mut is_second_byte) = (&*LENGTHS, 0, false);
        let mut stretch_start = HEADER_BYTES;
        for (at, &byte) in bytes.iter().enumerate().skip(HEADER_BYTES) {
            let length =
                select_unpredictable(is_second_byte, byte.into(), lengths[usize::from(byte)]);
            if passed + usize::from(length) > index {
                let start = at - usize::from(is_second_byte);
                let counted = if is_second_byte { lengths[usize::from(bytes[start])] } else { 0 };
                let (run, size) = first_run(&bytes[start..])?;
                let before = index - (passed - usize::from(counted));
                return Some(Self { run, code: start..start + size, before, stretch_start });
            }
            passed += usize::from(length);
            stretch_start =
                select_unpredictable(is_second_byte | (byte < 0x40), at + 1, stretch_start);
            is_second_byte = !is_second_byte & (byte >> 6 == 1);
        }
        None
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_register_is_found_in_its_run() {
        let (mut bytes, mut index) = (vec![0; HEADER_BYTES], 0);
        let mut stretch_start = HEADER_BYTES;
        // Some of the long runs have a second byte that looks like each kind of code.
        for run in
            [(0, 65), (3, 4), (1, 1), (0, 64), (32, 2), (0, 257), (0, 0x181), (0, 0x2c5), (2, 3)]
        {
            let start = bytes.len();
            push_run(&mut bytes, run.0, run.1);
            for before in 0..run.1 {
                let spot = Spot::find(&bytes, index + before).unwrap();
                let found = (spot.run, spot.code, spot.before, spot.stretch_start);
                assert_eq!(found, (run, start..bytes.len(), before, stretch_start));
            }
            index += run.1;
            stretch_start = if run.0 == 0 { bytes.len() } else { stretch_start };
            assert!(Spot::find(&bytes, index).is_none());
        }
    }
}
