//! Sends generated sequences to a locksim master, and compares its data with its replica's.

use fastrand::Rng;
use locksim_test_support::{Client, Frame, join_words};

use super::session::Session;
use super::{MAX_STEPS, Request, families, sequence};
use crate::{Layout, Protocol, Server};

/// Gives each key with its deadline and its dump.
const SNAPSHOT: &str = "
    local rows = {}
    for database = 0, 1 do
        redis.call('SELECT', database)
        for _, key in ipairs(redis.call('KEYS', '*')) do
            local dump = redis.call('DUMP', key)
            rows[#rows + 1] = table.concat({database, key, redis.call('PEXPIRETIME', key), dump}, ' ')
        end
    end
    table.sort(rows)
    return rows";

/// Fails with the first sequence after which the two differ.
pub fn compare_with_replica(seed: u64, count: u32) -> Result<(), String> {
    let layout = Layout { replicas: 1, ..Layout::default() };
    let mut session = Session::start(Server::Locksim, &layout, Protocol::Resp3);
    let mut nodes = [0, 1].map(|node| session.deployment.inspector(node));
    let mut random = Rng::with_seed(seed);
    for _ in 0..count {
        let seeds: Vec<u64> = (0..MAX_STEPS).map(|_| random.u64(..)).collect();
        let body = sequence::body(random.usize(..families::ALL.len()), &seeds);
        session.send(&body);
        body.iter().for_each(|_| drop(session.answer()));
        let [master, replica] = nodes.each_mut().map(snapshot);
        if master != replica || session.is_lost {
            let lines = body.iter().map(|Request { words, .. }| join_words(words) + "\n");
            return Err(format!(
                "{}master: {master}\nreplica: {replica}",
                lines.collect::<String>()
            ));
        }
    }
    Ok(())
}

fn snapshot(node: &mut Client) -> Frame {
    let rows = node.call(&["EVAL_RO", SNAPSHOT, "0"]);
    assert!(matches!(rows, Frame::Array(_)), "{rows}");
    rows
}
