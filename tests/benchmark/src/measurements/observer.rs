//! What the lock observer costs, on more names than it keeps.

use std::time::Duration;

use anyhow::Result;

use crate::Options;
use crate::load::Load;
use crate::server::{Layout, Locksim, Server};
use crate::table::Table;
use crate::usage::pss_mebibytes;

const PASSES: usize = 5;
/// The two servers take short turns, so that a change in the machine's speed hits both alike.
const TURNS: usize = 50;
/// The turns of each pass take and free a million locks.
const LOAD: Load =
    Load { layout: Layout::SixNodes, connections: 6, pipeline: 32, names: 3344, series: 0 };

pub fn measure(options: &Options) -> Result<Table> {
    let columns = &[
        "Million operations so far",
        "Off, scripts/s",
        "On, scripts/s",
        "Cost",
        "Off, MiB",
        "On, MiB",
    ];
    let mut table = Table::new("The observer", columns);
    let off = Locksim::start_with(&options.locksim, LOAD.layout, &["--no-observer"])?;
    let on = Locksim::start(&options.locksim, LOAD.layout)?;
    for number in 1..=PASSES {
        let [rate_off, rate_on] = pass([&off, &on])?;
        let (memory_off, memory_on) = (pss_mebibytes(&off.pids())?, pss_mebibytes(&on.pids())?);
        let cost = format!("{:.0}%", 100.0 * (1.0 - rate_on / rate_off));
        let [rate_off, rate_on, memory_off, memory_on] =
            [rate_off, rate_on, memory_off, memory_on].map(|f| format!("{f:.0}"));
        table.row(&(2 * number).to_string(), &[rate_off, rate_on, cost, memory_off, memory_on]);
    }
    Ok(table)
}

/// Each server's scripts per second.
fn pass(servers: [&Locksim; 2]) -> Result<[f64; 2]> {
    let mut totals = [(0, Duration::ZERO); 2];
    for series in 0..TURNS {
        for (server, total) in servers.iter().zip(&mut totals) {
            let (scripts, elapsed) =
                Load { series, ..LOAD }.run(&server.addrs(), Duration::ZERO)?;
            *total = (total.0 + scripts, total.1 + elapsed);
        }
    }
    Ok(totals.map(|(scripts, elapsed)| scripts as f64 / elapsed.as_secs_f64()))
}
