//! Registers of six bits each.

use multiversion::multiversion;

use super::format::{HEADER_BYTES, REGISTERS};

#[multiversion(targets("x86_64+avx512bw+avx512vbmi", "x86_64+avx2"))]
pub(super) fn merge(registers: &mut [u8], groups: &[u8]) {
    let mut unpacked = [[0; 4]; REGISTERS / 4];
    unpacked.iter_mut().zip(groups.as_chunks().0).for_each(|(to, &group)| *to = unpack(group));
    registers.iter_mut().zip(unpacked.as_flattened()).for_each(|(to, &from)| *to = from.max(*to));
}

/// Four registers share three bytes: where they begin, and the register's shift in them.
fn place(index: usize) -> (usize, usize) {
    (HEADER_BYTES + index / 4 * 3, index % 4 * 6)
}

fn group_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], 0])
}

#[inline(always)]
fn unpack(group: [u8; 3]) -> [u8; 4] {
    let bits = group_at(&group, 0);
    ((bits & 0x3f) | (bits << 2 & 0x3f00) | (bits << 4 & 0x3f_0000) | (bits << 6 & 0x3f00_0000))
        .to_le_bytes()
}

#[multiversion(targets("x86_64+avx512bw+avx512vbmi", "x86_64+avx2"))]
pub(super) fn pack(groups: &mut [u8], registers: &[u8]) {
    for (group, &four) in groups.as_chunks_mut::<3>().0.iter_mut().zip(registers.as_chunks().0) {
        let all = u32::from_le_bytes(four);
        let bits =
            (all & 0x3f) | (all >> 2 & 0xfc0) | (all >> 4 & 0x3_f000) | (all >> 6 & 0xfc_0000);
        *group = [bits as u8, (bits >> 8) as u8, (bits >> 16) as u8];
    }
}

pub(super) fn get(bytes: &[u8], index: usize) -> u8 {
    let (at, shift) = place(index);
    (group_at(bytes, at) >> shift & 0x3f) as u8
}

pub(super) fn put(bytes: &mut [u8], index: usize, value: u8) {
    let (at, shift) = place(index);
    let group = group_at(bytes, at) & !(0x3f << shift) | u32::from(value) << shift;
    bytes[at..at + 3].copy_from_slice(&group.to_le_bytes()[..3]);
}
