//! Redis's layout of a HyperLogLog in a string, so that counters can be copied to and from it.
//!
//! A header of 16 bytes holds `HYLL`, the encoding and the last estimate. The registers follow,
//! either six bits each (dense) or as runs of equal values (sparse).

use crate::commands::data::prelude::*;

pub(super) const REGISTERS: usize = 1 << 14;
/// All the registers at zero, in one run.
pub(super) const EMPTY: &[u8] = b"HYLL\x01\0\0\0\0\0\0\0\0\0\0\0\x7f\xff";

const HEADER_BYTES: usize = 16;
const DENSE_BYTES: usize = HEADER_BYTES + REGISTERS * 6 / 8;
const ENCODING_AT: usize = 4;
const ESTIMATE_AT: usize = 8;
/// Set in the header's last byte while the estimate is out of date.
const STALE: u8 = 0x80;
const MAX_SPARSE_VALUE: u8 = 32;

const CORRUPTED: Error = Error::new("INVALIDOBJ Corrupted HLL object detected");

/// A value, and how many registers in a row have it.
type Run = (u8, usize);

pub(super) fn check(bytes: &[u8]) -> Result<()> {
    match bytes.get(..=ENCODING_AT) {
        Some(b"HYLL\0") if bytes.len() == DENSE_BYTES => Ok(()),
        Some(b"HYLL\x01") if bytes.len() >= HEADER_BYTES => Ok(()),
        _ => Err(Error::new("WRONGTYPE Key is not a valid HyperLogLog string value.")),
    }
}

pub(super) fn is_dense(bytes: &[u8]) -> bool {
    bytes[ENCODING_AT] == 0
}

pub(super) fn cached_estimate(bytes: &[u8]) -> Option<i64> {
    let estimate = i64::from_le_bytes(*bytes[ESTIMATE_AT..].first_chunk()?);
    (estimate >= 0).then_some(estimate)
}

pub(super) fn cache_estimate(bytes: &mut [u8], estimate: i64) {
    bytes[ESTIMATE_AT..HEADER_BYTES].copy_from_slice(&estimate.to_le_bytes());
}

pub(super) fn forget_estimate(bytes: &mut [u8]) {
    bytes[HEADER_BYTES - 1] |= STALE;
}

fn runs(bytes: &[u8]) -> impl Iterator<Item = Run> {
    let mut codes = bytes[HEADER_BYTES..].iter().copied();
    std::iter::from_fn(move || {
        let code = codes.next()?;
        let low = usize::from(code & 0x3f);
        Some(match code {
            0..0x40 => (0, low + 1),
            0x40..0x80 => (0, (low << 8 | usize::from(codes.next()?)) + 1),
            _ => ((code >> 2 & 0x1f) + 1, low % 4 + 1),
        })
    })
}

/// Raises each of `registers` to the counter's.
pub(super) fn merge_into(registers: &mut [u8], bytes: &[u8]) -> Result<()> {
    let raise = |register: &mut u8, value: u8| *register = value.max(*register);
    if is_dense(bytes) {
        let groups = bytes[HEADER_BYTES..].as_chunks().0;
        let unpacked: Vec<[u8; 4]> = groups.iter().map(|&group| unpack(group)).collect();
        registers.iter_mut().zip(unpacked.as_flattened()).for_each(|(to, &from)| raise(to, from));
        return Ok(());
    }
    let mut rest = registers;
    for (value, len) in runs(bytes) {
        let run = rest.split_off_mut(..len).ok_or(CORRUPTED)?;
        run.iter_mut().for_each(|register| raise(register, value));
    }
    if rest.is_empty() { Ok(()) } else { Err(CORRUPTED) }
}

/// Four registers share three bytes: where they begin, and the register's shift in them.
fn dense_place(index: usize) -> (usize, usize) {
    (HEADER_BYTES + index / 4 * 3, index % 4 * 6)
}

fn dense_group(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], 0])
}

fn unpack(group: [u8; 3]) -> [u8; 4] {
    let bits = dense_group(&group, 0);
    ((bits & 0x3f) | (bits << 2 & 0x3f00) | (bits << 4 & 0x3f_0000) | (bits << 6 & 0x3f00_0000))
        .to_le_bytes()
}

fn dense_get(bytes: &[u8], index: usize) -> u8 {
    let (at, shift) = dense_place(index);
    (dense_group(bytes, at) >> shift & 0x3f) as u8
}

fn dense_put(bytes: &mut [u8], index: usize, value: u8) {
    let (at, shift) = dense_place(index);
    let group = dense_group(bytes, at) & !(0x3f << shift) | u32::from(value) << shift;
    bytes[at..at + 3].copy_from_slice(&group.to_le_bytes()[..3]);
}

/// Tells whether the register was lower. A sparse counter turns dense past `sparse_bytes`.
pub(super) fn raise(
    bytes: &mut Vec<u8>,
    (index, value): (usize, u8),
    sparse_bytes: usize,
) -> Result<bool> {
    if is_dense(bytes) {
        let is_higher = value > dense_get(bytes, index);
        if is_higher {
            dense_put(bytes, index, value);
        }
        return Ok(is_higher);
    }
    let mut end = 0;
    let mut all = runs(bytes).enumerate();
    let found = all.find(|(_, (_, len))| {
        end += len;
        index < end
    });
    let (place, (old, len)) = found.ok_or(CORRUPTED)?;
    drop(all);
    if value > old {
        let mut all: Vec<Run> = runs(bytes).collect();
        all.splice(place..=place, [(old, index + len - end), (value, 1), (old, end - index - 1)]);
        all.retain(|&(_, len)| len > 0);
        rewrite(bytes, &all, sparse_bytes)?;
    }
    Ok(value > old)
}

/// Replaces the registers, and keeps the header.
pub(super) fn rewrite(bytes: &mut Vec<u8>, runs: &[Run], sparse_bytes: usize) -> Result<()> {
    if runs.iter().map(|run| run.1).sum::<usize>() != REGISTERS {
        return Err(CORRUPTED);
    }
    bytes.truncate(HEADER_BYTES);
    for equal in runs.chunk_by(|a, b| a.0 == b.0) {
        push_run(bytes, equal[0].0.min(MAX_SPARSE_VALUE), equal.iter().map(|run| run.1).sum());
    }
    let is_sparse = bytes.len() <= sparse_bytes && runs.iter().all(|run| run.0 <= MAX_SPARSE_VALUE);
    bytes[ENCODING_AT] = is_sparse.into();
    if !is_sparse {
        bytes.resize(DENSE_BYTES, 0);
        let values = runs.iter().flat_map(|&(value, len)| std::iter::repeat_n(value, len));
        values.enumerate().for_each(|(index, value)| dense_put(bytes, index, value));
    }
    Ok(())
}

fn push_run(bytes: &mut Vec<u8>, value: u8, len: usize) {
    match (value, len) {
        (0, ..=64) => bytes.push(len as u8 - 1),
        (0, _) => bytes.extend((0x4000 | (len as u16 - 1)).to_be_bytes()),
        _ => {
            let lengths = (0..len).step_by(4).map(|done| (len - done).min(4) as u8);
            bytes.extend(lengths.map(|len| 0x80 | (value - 1) << 2 | (len - 1)));
        }
    }
}
