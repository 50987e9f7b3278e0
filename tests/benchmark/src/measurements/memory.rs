//! Memory while idle and when full, and CPU while idle.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use locksim_test_support::Client;

use crate::Options;
use crate::load::hold_locks;
use crate::median::medians;
use crate::server::{Layout, Locksim, Server, start_redis};
use crate::table::{Table, ratio};
use crate::usage::{cpu_time, pss_mebibytes};

const PINGERS: usize = 500;
const PING_SECONDS: u32 = 10;

pub fn measure(options: &Options) -> Result<Table> {
    let mut table = Table::new("Memory and idle CPU", &["Measure", "Redis", "locksim", "Ratio"]);
    let mut compare =
        |name: String, layout, rounds, figure: &dyn Fn(&dyn Server) -> Result<f64>| {
            let [sim, redis] = medians(rounds, || {
                Ok([
                    figure(&Locksim::start(&options.locksim, layout)?)?,
                    figure(&*start_redis(layout))?,
                ])
            })?;
            table.row(&name, &[format!("{redis:.1}"), format!("{sim:.1}"), ratio(redis, sim)]);
            anyhow::Ok(())
        };
    let once = std::num::NonZeroU16::MIN;
    for layout in Layout::ALL {
        let name = layout.name();
        compare(format!("{name}, idle, MiB (PSS)"), layout, options.rounds, &|server| {
            pss_mebibytes(&server.pids())
        })?;
        compare(format!("{name}, a million locks, MiB (PSS)"), layout, once, &|server| {
            hold_locks(&server.addrs(), 1_000_000)?;
            pss_mebibytes(&server.pids())
        })?;
    }
    compare(
        format!("Six nodes, {PINGERS} connections pinging each second, % of a core"),
        Layout::SixNodes,
        once,
        &idle_percent,
    )?;
    Ok(table)
}

/// The pings are spread evenly, so that each wakes the server by itself.
#[expect(clippy::disallowed_methods, reason = "the load is paced in real time")]
fn idle_percent(server: &dyn Server) -> Result<f64> {
    let mut clients: Vec<Client> =
        server.addrs().into_iter().cycle().take(PINGERS).map(Client::connect).collect();
    let (before, start) = (cpu_time(&server.pids())?, Instant::now());
    for ping in 0..PINGERS as u32 * PING_SECONDS {
        std::thread::sleep(
            (Duration::from_secs(1) * ping / PINGERS as u32).saturating_sub(start.elapsed()),
        );
        ensure!(clients[ping as usize % PINGERS].run("PING") == "+PONG", "a ping failed");
    }
    Ok(100.0 * (cpu_time(&server.pids())? - before).as_secs_f64() / start.elapsed().as_secs_f64())
}
