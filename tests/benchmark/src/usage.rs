//! What processes have consumed.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};

/// The unit of the times in `/proc`, whatever rate the kernel itself ticks at.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// User and system time, over all threads.
pub fn cpu_time(pids: &[u32]) -> Result<Duration> {
    Ok(CLOCK_TICK * total(pids, "stat", cpu_ticks)?)
}

/// Proportional set size, which counts a page that the processes share only once.
pub fn pss_mebibytes(pids: &[u32]) -> Result<f64> {
    Ok(f64::from(total(pids, "smaps_rollup", pss_kibibytes)?) / 1024.0)
}

fn total(pids: &[u32], file: &str, parse: fn(&str) -> Option<u32>) -> Result<u32> {
    let read = |pid| {
        let path = format!("/proc/{pid}/{file}");
        let text = fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
        parse(&text).with_context(|| format!("cannot make sense of {path}"))
    };
    pids.iter().map(read).sum()
}

fn cpu_ticks(stat: &str) -> Option<u32> {
    // The process's name may contain anything. `utime` and `stime` come 12th and 13th after it.
    let (_, fields) = stat.rsplit_once(')')?;
    fields.split_whitespace().skip(11).take(2).map(|ticks| ticks.parse::<u32>().ok()).sum()
}

fn pss_kibibytes(rollup: &str) -> Option<u32> {
    let size = rollup.lines().find_map(|line| line.strip_prefix("Pss:"))?;
    size.trim().strip_suffix(" kB")?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_right_fields_are_read() {
        let stat = "7 (a) b) S 1 7 7 0 -1 4194304 103 0 0 0 40 2 500 600 20 0 1 0";
        assert_eq!(cpu_ticks(stat), Some(42));
        assert_eq!(pss_kibibytes("Rss:  900 kB\nPss:  412 kB\nPss_Anon:  96 kB\n"), Some(412));
    }
}
