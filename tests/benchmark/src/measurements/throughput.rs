//! Lock scripts per second, and server CPU time for each.

use std::time::Duration;

use anyhow::Result;

use crate::Options;
use crate::load::Load;
use crate::median::medians;
use crate::server::{Layout, Locksim, Server, start_redis};
use crate::table::{Table, ratio};
use crate::usage::cpu_time;

const CONNECTIONS_AND_PIPELINES: [(usize, usize); 3] = [(1, 1), (24, 1), (6, 32)];
const COLUMNS: &[&str] = &[
    "Load",
    "Redis scripts/s",
    "locksim scripts/s",
    "Ratio",
    "Redis CPU µs/script",
    "locksim CPU µs/script",
    "Ratio",
];

pub fn measure(options: &Options) -> Result<Table> {
    let mut table = Table::new("Throughput", COLUMNS);
    for layout in Layout::ALL {
        let sim = Locksim::start(&options.locksim, layout)?;
        let redis = start_redis(layout);
        for (connections, pipeline) in CONNECTIONS_AND_PIPELINES {
            let load = Load { layout, connections, pipeline, names: 1, series: 0 };
            table.row(&load.to_string(), &compare(load, &*redis, &sim, options)?);
        }
    }
    Ok(table)
}

fn compare(
    load: Load,
    redis: &dyn Server,
    sim: &Locksim,
    options: &Options,
) -> Result<[String; 6]> {
    let [redis_rate, sim_rate, redis_cpu, sim_cpu] = medians(options.rounds, || {
        let redis = sample(load, redis, options.duration)?;
        let sim = sample(load, sim, options.duration)?;
        Ok([redis.per_second, sim.per_second, redis.cpu_micros, sim.cpu_micros])
    })?;
    Ok([
        format!("{redis_rate:.0}"),
        format!("{sim_rate:.0}"),
        ratio(sim_rate, redis_rate),
        format!("{redis_cpu:.1}"),
        format!("{sim_cpu:.1}"),
        ratio(redis_cpu, sim_cpu),
    ])
}

struct Sample {
    per_second: f64,
    cpu_micros: f64,
}

fn sample(load: Load, server: &dyn Server, duration: Duration) -> Result<Sample> {
    let cpu_before = cpu_time(&server.pids())?;
    let (scripts, elapsed) = load.run(&server.addrs(), duration)?;
    let cpu = cpu_time(&server.pids())? - cpu_before;
    Ok(Sample {
        per_second: scripts as f64 / elapsed.as_secs_f64(),
        cpu_micros: cpu.as_micros() as f64 / scripts as f64,
    })
}
