//! Each family of commands on a small collection and on a huge one.

use anyhow::{Result, ensure};
use locksim_test_support::{Client, encode_command, split_words};

use crate::Options;
use crate::median::{medians, millis};
use crate::server::{Layout, Locksim, Server, start_redis};
use crate::table::{Table, ratio};

const SIZES: [usize; 2] = [10_000, 1_000_000];
const BATCH: usize = 1000;
const TIMED_ROUNDS: usize = 5000;

/// A name, the command that adds an element, and a round of commands that leaves the size as it
/// was. `#` stands for an element's number, and `%` for a fraction that depends on it.
const FAMILIES: [(&str, &str, &[&str]); 11] = [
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
    (
        "Bitmaps",
        "SETBIT b # 1",
        &["GETBIT b #", "BITFIELD b INCRBY u8 # 1", "BITCOUNT b", "BITPOS b 0 0"],
    ),
    ("HyperLogLog", "PFADD p e#", &["PFADD p other#", "PFCOUNT p"]),
    (
        "Geo",
        "GEOADD g 1% 4% m#",
        &["GEOPOS g m#", "GEODIST g m# m1", "GEOSEARCH g FROMMEMBER m# BYRADIUS 1 m COUNT 3"],
    ),
];

pub fn measure(options: &Options) -> Result<Table> {
    let columns = &["Family", "Elements", "Redis µs/command", "locksim µs/command", "Ratio"];
    let mut table = Table::new("Collections", columns);
    let servers =
        (start_redis(Layout::OneNode), Locksim::start(&options.locksim, Layout::OneNode)?);
    let [mut redis, mut sim] = [servers.0.addrs()[0], servers.1.addrs()[0]].map(Client::connect);
    for (family, add, round) in FAMILIES {
        for size in SIZES {
            let filling = batches((1..=size).map(|n| fill(add, n)));
            let elements = (0..TIMED_ROUNDS).map(|turn| 1 + turn * 7919 % (size - 1));
            let timed =
                batches(elements.flat_map(|n| round.iter().map(move |command| fill(command, n))));
            for client in [&mut redis, &mut sim] {
                client.run("FLUSHALL");
                send(client, &filling)?;
            }
            let each = |client: &mut Client| {
                Ok::<_, anyhow::Error>(
                    millis(|| send(client, &timed))? * 1000.0 / (TIMED_ROUNDS * round.len()) as f64,
                )
            };
            let [theirs, ours] =
                medians(options.rounds, || Ok([each(&mut redis)?, each(&mut sim)?]))?;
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

fn fill(command: &str, n: usize) -> Vec<u8> {
    let line =
        command.replace('#', &n.to_string()).replace('%', &format!(".{:06}", n * 7919 % 1_000_000));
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
