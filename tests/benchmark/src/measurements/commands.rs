//! Plain commands under `redis-benchmark`, on one node.

use std::process::Command;

use anyhow::{Context, Result};
use locksim_test_support::Client;

use crate::Options;
use crate::median::medians;
use crate::server::{Layout, Locksim, Server, start_redis};
use crate::table::{Table, ratio};

const COMMANDS: [&str; 6] = [
    "SET key:__rand_int__ value",
    "GET key:__rand_int__",
    "HSET hash field:__rand_int__ value",
    "LPUSH list value",
    "ZADD ranking __rand_int__ member:__rand_int__",
    "PUBLISH channel message",
];

pub fn measure(options: &Options) -> Result<Table> {
    let columns =
        &["50 connections, 100,000 keys", "Redis requests/s", "locksim requests/s", "Ratio"];
    let mut table = Table::new("Plain commands", columns);
    let (sim, redis) =
        (Locksim::start(&options.locksim, Layout::OneNode)?, start_redis(Layout::OneNode));
    for (pipeline, requests) in [(1, 100_000), (32, 1_000_000)] {
        for command in COMMANDS {
            let rate = |server| rate(server, command, pipeline, requests);
            let [redis_rate, sim_rate] =
                medians(options.rounds, || Ok([rate(&*redis)?, rate(&sim)?]))?;
            let name =
                format!("`{}`, pipeline {pipeline}", command.split(' ').next().unwrap_or_default());
            table.row(
                &name,
                &[
                    format!("{redis_rate:.0}"),
                    format!("{sim_rate:.0}"),
                    ratio(sim_rate, redis_rate),
                ],
            );
        }
    }
    Ok(table)
}

fn rate(server: &dyn Server, command: &str, pipeline: u32, requests: u32) -> Result<f64> {
    let addr = server.addrs()[0];
    Client::connect(addr).run("DEL list");
    let flags = format!("-p {} -n {requests} -P {pipeline} -r 100000 --csv {command}", addr.port());
    let output = Command::new("redis-benchmark")
        .args(flags.split(' '))
        .output()
        .context("cannot run redis-benchmark")?;
    let text = String::from_utf8(output.stdout)?;
    let figure =
        text.lines().last().and_then(|row| row.split(',').nth(1)?.trim_matches('"').parse().ok());
    figure.with_context(|| format!("redis-benchmark printed no rate for {command}: {text}"))
}
