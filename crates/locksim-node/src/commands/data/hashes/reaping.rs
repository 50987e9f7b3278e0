//! The end of fields whose deadline has come.

use locksim_resp::Argv;

use crate::context::Context;
use crate::dispatch::Request;
use crate::replica::MASTER;
use crate::value::Hash;
use crate::{Environment, Execution, Journal, Key, Node, Shard, command_named};

/// Replicas and the history see it as an `HDEL` that no client sent.
pub(crate) fn expire_fields(node: &mut Node, env: &mut dyn Environment, shard: Shard, key: &[u8]) {
    let command = command_named(b"hdel").expect("the table has HDEL");
    let mut cx = Context::new(node, env, MASTER, command, shard);
    let (now, mut due) = (cx.now, Vec::new());
    let removed = cx.shrink(key, "hexpired", |hash: &mut Hash| {
        due.extend(hash.deadlines().into_iter().flat_map(|all| all.due(now)).cloned());
        due.iter().filter(|field: &&Key| hash.remove(field)).count()
    });
    node.keyspace.schedule_fields(shard, key);
    if let Ok(1..) = removed {
        let words = [b"hdel", key].into_iter().chain(due.iter().map(|field| &**field));
        let argv = Argv::new(&words.collect::<Vec<_>>());
        let execution = Execution { client: MASTER, wall_time: now, journal: Journal::default() };
        Request { command, argv, shard }.commit(env, execution, None, true);
    }
}
