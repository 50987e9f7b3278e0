//! The ways to give a test an empty six-node cluster, each against forming a real one.

use std::net::SocketAddr;
use std::time::Instant;

use anyhow::{Result, ensure};
use locksim::Sim;
use locksim_test_support::Client;

use crate::Options;
use crate::load::MASTER_TAGS;
use crate::median::medians;
use crate::server::{Layout, Locksim, Server, start_redis};
use crate::table::{Table, ratio};

const KEYS_PER_MASTER: usize = 100;

pub fn measure(options: &Options) -> Result<Table> {
    let start_binary = || Locksim::start(&options.locksim, Layout::SixNodes);
    let figures: [f64; 8] = medians(options.rounds, || {
        let pairs = [
            millis_until_empty(start_binary, Locksim::addrs)?,
            millis_until_empty(|| Ok(start_redis(Layout::SixNodes)), |redis| redis.addrs())?,
            millis_until_empty(|| Ok(Sim::start()?), Sim::addrs)?,
            millis_to_reset(&start_binary()?)?,
        ];
        Ok(pairs.as_flattened().try_into()?)
    })?;
    let [binary, redis, library, reset]: [[f64; 2]; 4] = figures.as_chunks().0.try_into()?;
    let columns =
        &["Six empty nodes", "Ready, ms", "Each has answered a new connection, ms", "Ratio"];
    let mut table = Table::new("Start-up", columns);
    for (way, [ready, answered]) in [
        ("Forming a Redis cluster", redis),
        ("`locksim serve`", binary),
        ("`Sim::start`, in process", library),
        ("`SIM RESET`", reset),
    ] {
        table.row(
            way,
            &[format!("{ready:.2}"), format!("{answered:.2}"), ratio(redis[1], answered)],
        );
    }
    Ok(table)
}

fn millis_to_reset(sim: &Locksim) -> Result<[f64; 2]> {
    for (addr, tag) in sim.addrs().into_iter().zip(MASTER_TAGS) {
        let mut master = Client::connect(addr);
        (0..KEYS_PER_MASTER)
            .try_for_each(|key| expect(&mut master, &format!("SET {{{tag}}}{key} v"), "+OK"))?;
    }
    let mut control = Client::connect(sim.control_addr());
    expect(&mut control, "PING", "+PONG")?;
    millis_until_empty(|| expect(&mut control, "SIM RESET", "+OK"), |()| sim.addrs())
}

/// Times `prepare` alone, and with a request to each node over a new connection.
fn millis_until_empty<T>(
    prepare: impl FnOnce() -> Result<T>,
    addrs: impl FnOnce(&T) -> Vec<SocketAddr>,
) -> Result<[f64; 2]> {
    let start = Instant::now();
    let cluster = prepare()?;
    let ready = start.elapsed();
    for addr in addrs(&cluster) {
        expect(&mut Client::connect(addr), "DBSIZE", "0")?;
    }
    Ok([ready, start.elapsed()].map(|span| span.as_secs_f64() * 1000.0))
}

fn expect(client: &mut Client, command: &str, expected: &str) -> Result<()> {
    let reply = client.run(command);
    ensure!(reply == expected, "{command} answered {reply}");
    Ok(())
}
