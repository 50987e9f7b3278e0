//! Repeated sampling.

use std::num::NonZeroU16;

use anyhow::Result;

/// Runs `round` repeatedly, and returns the median of each figure that it yields.
pub fn medians<const N: usize>(
    rounds: NonZeroU16,
    mut round: impl FnMut() -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let samples = (0..rounds.get()).map(|_| round()).collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|figure| median(samples.iter().map(|row| row[figure]).collect())))
}

/// How many milliseconds `work` takes.
pub fn millis<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = std::time::Instant::now();
    work().map(|_| start.elapsed().as_secs_f64() * 1000.0)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_figure_has_its_own_median() {
        let samples = [[9.0, 10.0], [1.0, 30.0], [2.0, 900.0], [4.0, 20.0]];
        for (rounds, expected) in [(1, [9.0, 10.0]), (3, [2.0, 30.0]), (4, [3.0, 25.0])] {
            let mut samples = samples.into_iter();
            let found = medians(rounds.try_into().unwrap(), || Ok(samples.next().unwrap()));
            assert_eq!(found.unwrap(), expected);
        }
    }
}
