//! Redis's layout of a HyperLogLog in a string, so that counters can be copied to and from it.
//!
//! A header of 16 bytes holds `HYLL`, the encoding and the last estimate. The registers follow,
//! either six bits each (dense) or as runs of equal values (sparse).

use super::dense;
use super::sparse::{MAX_SPARSE_VALUE, Spot, push_run, runs};
use crate::commands::data::prelude::*;

pub(super) const REGISTERS: usize = 1 << 14;
/// All the registers at zero, in one run.
pub(super) const EMPTY: &[u8] = b"HYLL\x01\0\0\0\0\0\0\0\0\0\0\0\x7f\xff";

pub(super) const HEADER_BYTES: usize = 16;
const DENSE_BYTES: usize = HEADER_BYTES + REGISTERS * 6 / 8;
const ENCODING_AT: usize = 4;
const ESTIMATE_AT: usize = 8;
/// Set in the header's last byte while the estimate is out of date.
const STALE: u8 = 0x80;

const CORRUPTED: Error = Error::new("INVALIDOBJ Corrupted HLL object detected");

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

/// How many of a sparse counter's registers have each value.
pub(super) fn sparse_histogram(bytes: &[u8]) -> Result<[u32; 64]> {
    let (mut histogram, mut left) = ([0; 64], REGISTERS);
    for (value, len) in runs(&bytes[HEADER_BYTES..]) {
        left = left.checked_sub(len).ok_or(CORRUPTED)?;
        histogram[usize::from(value)] += len as u32;
    }
    if left == 0 { Ok(histogram) } else { Err(CORRUPTED) }
}

/// Raises each of `registers` to the counter's.
pub(super) fn merge_into(registers: &mut [u8], bytes: &[u8]) -> Result<()> {
    if is_dense(bytes) {
        dense::merge(registers, &bytes[HEADER_BYTES..]);
        return Ok(());
    }
    let mut rest = registers;
    for (value, len) in runs(&bytes[HEADER_BYTES..]) {
        let run = rest.split_off_mut(..len).ok_or(CORRUPTED)?;
        if value > 0 {
            run.iter_mut().for_each(|register| *register = value.max(*register));
        }
    }
    if rest.is_empty() { Ok(()) } else { Err(CORRUPTED) }
}

/// Tells whether the register was lower. A sparse counter turns dense past `sparse_bytes`.
pub(super) fn raise(
    bytes: &mut Vec<u8>,
    (index, value): (usize, u8),
    sparse_bytes: usize,
) -> Result<bool> {
    if is_dense(bytes) {
        let is_higher = value > dense::get(bytes, index);
        if is_higher {
            dense::put(bytes, index, value);
        }
        return Ok(is_higher);
    }
    let spot = Spot::find(bytes, index).ok_or(CORRUPTED)?;
    if value <= spot.run.0 {
        return Ok(false);
    }
    let (replaced, codes) = spot.recode(bytes, value);
    if value <= MAX_SPARSE_VALUE && bytes.len() + codes.len() - replaced.len() <= sparse_bytes {
        bytes.splice(replaced, codes);
    } else {
        let mut registers = vec![0; REGISTERS];
        merge_into(&mut registers, bytes)?;
        registers[index] = value;
        rewrite(bytes, &registers, 0);
    }
    Ok(true)
}

/// Replaces the registers, and keeps the header.
pub(super) fn rewrite(bytes: &mut Vec<u8>, registers: &[u8], sparse_bytes: usize) {
    bytes.truncate(HEADER_BYTES);
    let is_sparse = registers.chunk_by(u8::eq).all(|equal| {
        push_run(bytes, equal[0], equal.len());
        equal[0] <= MAX_SPARSE_VALUE && bytes.len() <= sparse_bytes
    });
    bytes[ENCODING_AT] = is_sparse.into();
    if !is_sparse {
        bytes.resize(DENSE_BYTES, 0);
        dense::pack(&mut bytes[HEADER_BYTES..], registers);
    }
}
