//! Lock traffic: every connection takes and frees a lock of its own, over and over.

mod generator;

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Result;
use locksim_test_support::{Client, encode_command};

use crate::server::Layout;
use generator::{Conversation, Exchange};

/// A hash tag for each of a cluster's masters, in slot order.
pub const MASTER_TAGS: [&str; 3] = ["b", "c", "a"];
/// As long as Redisson's: a UUID and a thread.
const OWNER: &str = "00000000-0000-4000-8000-000000000000:42";

#[derive(Clone, Copy)]
pub struct Load {
    pub layout: Layout,
    pub connections: usize,
    /// Scripts sent at a time: 1, or an even number.
    pub pipeline: usize,
    /// How many locks each connection goes through; above 1, a multiple of half the pipeline.
    pub names: usize,
    /// Loads with different numbers share no lock.
    pub series: usize,
}

impl Load {
    /// Returns how many scripts ran, and how long that took. Any unexpected reply is an error.
    pub fn run(self, addrs: &[SocketAddr], duration: Duration) -> Result<(usize, Duration)> {
        let masters = addrs.iter().zip(MASTER_TAGS).cycle();
        let conversations = masters.take(self.connections).enumerate().map(|(i, (&addr, tag))| {
            let number = self.series * self.connections + i;
            Conversation { addr, cycle: self.cycle(addr, &format!("{{{tag}}}lock:{number}")) }
        });
        let (exchanges, elapsed) = generator::run(conversations.collect(), duration)?;
        Ok((exchanges * self.pipeline, elapsed))
    }

    /// Like Redisson, which follows each script with `WAIT` if the master has a replica.
    fn waits(self) -> bool {
        matches!(self.layout, Layout::SixNodes) && self.pipeline == 1
    }

    fn cycle(self, addr: SocketAddr, lock: &str) -> Vec<Exchange> {
        let pair = self.acquire_and_release(addr);
        let scripts = pair(lock);
        if self.names > 1 {
            let batch = |first: usize| {
                let names = first..first + self.pipeline / 2;
                Exchange::pipelined(
                    &names.flat_map(|name| pair(&format!("{lock}:{name}"))).collect::<Vec<_>>(),
                )
            };
            (0..self.names).step_by(self.pipeline / 2).map(batch).collect()
        } else if self.pipeline > 1 {
            vec![Exchange::pipelined(scripts.iter().cycle().take(self.pipeline))]
        } else if self.waits() {
            let wait = exchange(&["WAIT", "1", "1000"], ":1\r\n");
            scripts.iter().map(|script| Exchange::pipelined([script, &wait])).collect()
        } else {
            scripts.into()
        }
    }

    fn acquire_and_release(self, addr: SocketAddr) -> impl Fn(&str) -> [Exchange; 2] {
        let mut client = Client::connect(addr);
        let [acquire, release] = [include_str!("acquire.lua"), include_str!("release.lua")]
            .map(|script| client.call(&["SCRIPT", "LOAD", script]).text());
        // As Redisson chooses. A plain message would cost a real cluster a broadcast.
        let publish = match self.layout {
            Layout::SixNodes => "SPUBLISH",
            Layout::OneNode => "PUBLISH",
        };
        move |lock| {
            let channel = format!("{lock}:channel");
            [
                exchange(&["EVALSHA", &acquire, "1", lock, "30000", OWNER], "$-1\r\n"),
                exchange(&["EVALSHA", &release, "2", lock, &channel, OWNER, publish], ":1\r\n"),
            ]
        }
    }
}

/// Takes `count` locks, spread over the masters, and leaves them held for an hour or a little more.
pub fn hold_locks(addrs: &[SocketAddr], count: usize) -> Result<()> {
    const BATCH: usize = 100;
    let masters = addrs.iter().zip(MASTER_TAGS);
    let (share, script) = (count / masters.len(), include_str!("acquire.lua"));
    let conversation = |(&addr, tag): (&SocketAddr, &str)| {
        let sha = Client::connect(addr).call(&["SCRIPT", "LOAD", script]).text();
        let take = |n: usize| {
            let (lock, lease) =
                (format!("{{{tag}}}lock:{n}"), (3_600_000 + n % 60_000).to_string());
            exchange(&["EVALSHA", &sha, "1", &lock, &lease, OWNER], "$-1\r\n")
        };
        let batch = |first| {
            Exchange::pipelined(&(first..share.min(first + BATCH)).map(take).collect::<Vec<_>>())
        };
        Conversation { addr, cycle: (0..share).step_by(BATCH).map(batch).collect() }
    };
    generator::run(masters.map(conversation).collect(), Duration::ZERO).map(drop)
}

impl fmt::Display for Load {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.connections == 1 { "" } else { "s" };
        write!(f, "{}, {} connection{plural}", self.layout.name(), self.connections)?;
        if self.pipeline > 1 {
            write!(f, ", pipeline {}", self.pipeline)?;
        }
        f.write_str(if self.waits() { ", with `WAIT`" } else { "" })
    }
}

fn exchange(command: &[&str], reply: &str) -> Exchange {
    Exchange { request: encode_command(command), reply: reply.into() }
}

#[cfg(test)]
mod tests {
    use locksim::Sim;

    use super::*;

    fn one_cycle(sim: &Sim, pipeline: usize) -> Result<usize> {
        let load = Load { layout: Layout::SixNodes, connections: 6, pipeline, names: 1, series: 0 };
        load.run(&sim.addrs(), Duration::ZERO).map(|(scripts, _)| scripts)
    }

    #[test]
    fn scripts_are_counted_and_waits_are_not() {
        let sim = Sim::start().unwrap();
        assert_eq!(one_cycle(&sim, 1).unwrap(), 6 * 2);
        assert_eq!(one_cycle(&sim, 32).unwrap(), 6 * 32);
    }

    #[test]
    fn an_error_reply_fails_the_run() {
        let sim = Sim::start().unwrap();
        assert_eq!(Client::connect(sim.addrs()[1]).run("SET {c}lock:4 text"), "+OK");
        let error = one_cycle(&sim, 32).unwrap_err().to_string();
        assert!(error.contains("WRONGTYPE"), "{error}");
    }
}
