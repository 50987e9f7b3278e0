//! What the lock observer costs, on more names than it keeps.

use std::time::Duration;

use anyhow::Result;

use crate::Options;
use crate::load::Load;
use crate::server::{Layout, Locksim, Server};
use crate::table::Table;
use crate::usage::pss_mebibytes;

const PASSES: usize = 5;
/// Each pass takes and frees a million locks.
const LOAD: Load = Load { layout: Layout::SixNodes, connections: 6, pipeline: 32, names: 166_672 };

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
    let pass = |server: &Locksim| {
        let (scripts, elapsed) = LOAD.run(&server.addrs(), Duration::ZERO)?;
        anyhow::Ok((scripts as f64 / elapsed.as_secs_f64(), pss_mebibytes(&server.pids())?))
    };
    for number in 1..=PASSES {
        let ((rate_off, memory_off), (rate_on, memory_on)) = (pass(&off)?, pass(&on)?);
        let cost = format!("{:.0}%", 100.0 * (1.0 - rate_on / rate_off));
        let [rate_off, rate_on, memory_off, memory_on] =
            [rate_off, rate_on, memory_off, memory_on].map(|f| format!("{f:.0}"));
        table.row(&(2 * number).to_string(), &[rate_off, rate_on, cost, memory_off, memory_on]);
    }
    Ok(table)
}
