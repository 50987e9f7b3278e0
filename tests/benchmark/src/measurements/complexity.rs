//! Each family of commands on a small collection and on a huge one.

use std::time::Duration;

use anyhow::{Result, ensure};
use locksim_test_support::{Client, encode_command, split_words};

use crate::Options;
use crate::median::medians;
use crate::server::{Layout, Locksim, Server, start_redis};
use crate::table::{Table, ratio};
use crate::usage::cpu_time;

const SIZES: [usize; 2] = [10_000, 1_000_000];
const BATCH: usize = 1000;
const DISTINCT_ROUNDS: usize = 5000;
const MAX_ROUNDS_AT_ONCE: usize = 200;
/// Of CPU time, which is read in ticks of 10 ms.
const SAMPLE: Duration = Duration::from_millis(300);

/// A name, the command that adds an element, and a round of commands that leaves the size as it
/// was. `#` stands for an element's number, `%` for a fraction that depends on it, and `$` for
/// its group of 500.
const FAMILIES: [(&str, &str, &[&str]); 16] = [
    (
        "Keys",
        "SET k# v EX 1000#",
        &["TTL k#", "RENAME k# other", "RENAME other k#", "RANDOMKEY", "SCAN # COUNT 10", "DBSIZE"],
    ),
    ("Strings", "APPEND s x", &["GETRANGE s # #", "SETRANGE s # y", "STRLEN s"]),
    (
        "Hashes",
        "HSET h f# v",
        &["HGET h f#", "HDEL h f#", "HSET h f# v", "HRANDFIELD h 3", "HSCAN h # COUNT 10"],
    ),
    (
        "Field expiry",
        "HSETEX h EX 1000# FIELDS 1 f# v",
        &["HTTL h FIELDS 1 f#", "HPERSIST h FIELDS 1 f#", "HEXPIRE h 1000# FIELDS 1 f#"],
    ),
    (
        "Lists",
        "RPUSH l e#",
        &[
            "LINDEX l #",
            "LSET l # e",
            "LRANGE l # #",
            "LMOVE l l LEFT RIGHT",
            "LPUSH l x",
            "LTRIM l 1 -1",
        ],
    ),
    ("List searches", "RPUSH l e#", &["LINSERT l BEFORE e# x", "LPOS l x", "LREM l 1 x"]),
    (
        "Sets",
        "SADD s m#",
        &["SISMEMBER s m#", "SREM s m#", "SADD s m#", "SRANDMEMBER s 3", "SSCAN s # COUNT 10"],
    ),
    (
        "Sorted sets",
        "ZADD z # m#",
        &[
            "ZRANK z m#",
            "ZRANGE z # #",
            "ZCOUNT z 0 #",
            "ZREM z m#",
            "ZADD z # m#",
            "ZRANGEBYSCORE z # +inf LIMIT 0 5",
        ],
    ),
    (
        "Streams",
        "XADD x 1-# f v",
        &[
            "XRANGE x 1-# + COUNT 5",
            "XREVRANGE x 1-# - COUNT 5",
            "XREAD COUNT 2 STREAMS x 1-#",
            "XLEN x",
        ],
    ),
    ("Bitmaps", "SETBIT b # 1", &["GETBIT b #", "BITFIELD b INCRBY u8 # 1", "BITPOS b 0 0"]),
    ("Bit counts", "SETBIT b # 1", &["BITCOUNT b"]),
    ("Bit logic", "SETBIT b # 1", &["BITOP NOT c b", "BITOP XOR d b c"]),
    ("HyperLogLog", "PFADD p e#", &["PFADD p other#", "PFCOUNT p"]),
    ("HyperLogLog, sparse", "PFADD s$ e#", &["PFADD s$ other#", "PFCOUNT s$"]),
    ("HyperLogLog unions", "PFADD p e#", &["PFMERGE q p", "PFCOUNT q", "PFCOUNT p q"]),
    (
        "Geo",
        "GEOADD g 1% 4% m#",
        &["GEOPOS g m#", "GEODIST g m# m1", "GEOSEARCH g FROMMEMBER m# BYRADIUS 1 m COUNT 3"],
    ),
];

pub fn measure(options: &Options) -> Result<Table> {
    let columns =
        &["Family", "Elements", "Redis CPU µs/command", "locksim CPU µs/command", "Ratio"];
    let mut table = Table::new("Collections", columns);
    let servers =
        (start_redis(Layout::OneNode), Locksim::start(&options.locksim, Layout::OneNode)?);
    let [mut redis, mut sim] = [servers.0.addrs()[0], servers.1.addrs()[0]].map(Client::connect);
    for (family, add, round) in FAMILIES {
        for size in SIZES {
            let filling = batches((1..=size).map(|n| fill(add, n)));
            let elements = (0..DISTINCT_ROUNDS).map(|turn| 1 + turn * 7919 % (size - 1));
            let rounds: Vec<Vec<u8>> = elements
                .map(|n| round.iter().flat_map(|command| fill(command, n)).collect())
                .collect();
            for client in [&mut redis, &mut sim] {
                client.run("FLUSHALL");
                send(client, &filling)?;
            }
            let [theirs, ours] = medians(options.rounds, || {
                let each = |server, client| cpu_micros(server, client, &rounds, round.len());
                Ok([each(&*servers.0, &mut redis)?, each(&servers.1, &mut sim)?])
            })?;
            table.row(
                family,
                &[
                    size.to_string(),
                    format!("{theirs:.2}"),
                    format!("{ours:.2}"),
                    ratio(theirs, ours),
                ],
            );
        }
    }
    Ok(table)
}

/// For each command. Pipelines start short, because one command may take milliseconds.
fn cpu_micros(
    server: &dyn Server,
    client: &mut Client,
    rounds: &[Vec<u8>],
    length: usize,
) -> Result<f64> {
    let (pids, mut rounds, mut done) = (server.pids(), rounds.iter().cycle(), 0);
    let start = cpu_time(&pids)?;
    loop {
        let count = done.clamp(1, MAX_ROUNDS_AT_ONCE);
        let bytes = rounds.by_ref().take(count).flatten().copied().collect();
        send(client, &[(bytes, count * length)])?;
        done += count;
        let used = cpu_time(&pids)? - start;
        if used >= SAMPLE {
            return Ok(used.as_secs_f64() * 1e6 / (done * length) as f64);
        }
    }
}

fn fill(command: &str, n: usize) -> Vec<u8> {
    let line =
        command.replace('#', &n.to_string()).replace('%', &format!(".{:06}", n * 7919 % 1_000_000));
    let line = line.replace('$', &(n / 500).to_string());
    encode_command(&split_words(&line).expect("it has no quotes"))
}

/// Pipelines, each with its number of commands.
fn batches(commands: impl Iterator<Item = Vec<u8>>) -> Vec<(Vec<u8>, usize)> {
    commands.collect::<Vec<_>>().chunks(BATCH).map(|batch| (batch.concat(), batch.len())).collect()
}

fn send(client: &mut Client, batches: &[(Vec<u8>, usize)]) -> Result<()> {
    for (bytes, count) in batches {
        client.send_raw(bytes);
        for reply in (0..*count).map(|_| client.read()) {
            ensure!(!reply.is_error(), "a command failed: {reply}");
        }
    }
    Ok(())
}
