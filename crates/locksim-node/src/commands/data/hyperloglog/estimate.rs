//! Hashing, and the estimator of Otmar Ertl's "New cardinality estimation algorithms for
//! HyperLogLog sketches". Both agree with Redis, so the same elements give the same count.

use std::f64::consts::LN_2;

use super::format::REGISTERS;

const SEED: u64 = 0xadc8_3b19;
/// The bits of a hash that remain once it has picked a register.
const RANK_BITS: usize = 64 - REGISTERS.ilog2() as usize;

/// The register that an element falls in, and the value that it offers.
pub(super) fn observe(element: &[u8]) -> (usize, u8) {
    let hash = murmur2::murmur64a(element, SEED);
    let rank = ((hash / REGISTERS as u64) | (1 << RANK_BITS)).trailing_zeros() + 1;
    (hash as usize % REGISTERS, rank as u8)
}

pub(super) fn estimate(registers: &[u8]) -> i64 {
    // Neighbours are counted apart, so that equal ones do not wait for the same counter.
    let mut counts = [[0_u32; 4]; 64];
    for group in registers.as_chunks::<4>().0 {
        (0..4).for_each(|lane| counts[usize::from(group[lane] % 64)][lane] += 1);
    }
    estimate_from(counts.map(|lanes| lanes.iter().sum()))
}

/// From how many registers have each value.
pub(super) fn estimate_from(histogram: [u32; 64]) -> i64 {
    let histogram = histogram.map(f64::from);
    let m = REGISTERS as f64;
    let saturated = m * tau((m - histogram[RANK_BITS + 1]) / m);
    let sum = histogram[1..=RANK_BITS].iter().rfold(saturated, |sum, count| (sum + count) * 0.5);
    (0.5 / LN_2 * m * m / (sum + m * sigma(histogram[0] / m))).round() as i64
}

/// Adds terms until one no longer changes the sum.
fn converge(mut sum: f64, mut next_term: impl FnMut() -> f64) -> f64 {
    loop {
        let next = sum + next_term();
        if next == sum {
            return sum;
        }
        sum = next;
    }
}

fn sigma(mut x: f64) -> f64 {
    let mut weight = 0.5;
    converge(x, || {
        (x, weight) = (x * x, weight * 2.0);
        x * weight
    })
}

fn tau(mut x: f64) -> f64 {
    let mut weight = 1.0;
    let sum = converge(1.0 - x, || {
        (x, weight) = (x.sqrt(), weight * 0.5);
        -(1.0 - x) * (1.0 - x) * weight
    });
    sum / 3.0
}
