//! Memory while idle.

use anyhow::Result;

use crate::Options;
use crate::median::medians;
use crate::server::{Layout, Locksim, Server, start_redis};
use crate::table::{Table, ratio};
use crate::usage::pss_mebibytes;

pub fn measure(options: &Options) -> Result<Table> {
    let mut table = Table::new("Idle memory", &["PSS", "Redis MiB", "locksim MiB", "Ratio"]);
    for layout in Layout::ALL {
        let [sim, redis] = medians(options.rounds, || {
            let sim = Locksim::start(&options.locksim, layout)?;
            let redis = start_redis(layout);
            Ok([pss_mebibytes(&sim.pids())?, pss_mebibytes(&redis.pids())?])
        })?;
        table.row(layout.name(), &[format!("{redis:.1}"), format!("{sim:.1}"), ratio(redis, sim)]);
    }
    Ok(table)
}
