//! Finding out what a request would do, without doing it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use locksim_node::{Change, ClientId, Execution, Key, NodeId, Shard};
use locksim_resp::Argv;

use crate::seat::Seat;
use crate::{Cluster, EventKind};

/// A script that keeps reaching for further keys is no lock's.
const MAX_ROUNDS: usize = 8;

impl Cluster {
    /// Runs a request on a scratch node. Which keys it needs shows only as it runs, so it is run
    /// again with copies of those that it touched, until it touches no other.
    pub fn rehearse(&mut self, node: NodeId, client: ClientId, argv: &Argv) -> Option<Execution> {
        self.expire_due_keys(node);
        let mut copied: Vec<(Shard, Key)> = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let (execution, before) = (self.try_out(node, client, argv, &copied)?, copied.len());
            for call in execution.journal.calls() {
                let keys = call.command.keys_in(&call.argv.words());
                let existing =
                    keys.into_iter().filter(|key| self.content(node, call.shard, key).is_some());
                copied.extend(existing.map(|key| (call.shard, Key::from(key))));
            }
            copied.sort();
            copied.dedup();
            if copied.len() == before {
                return Some(execution);
            }
        }
        None
    }

    fn try_out(
        &mut self,
        node: NodeId,
        client: ClientId,
        argv: &Argv,
        keys: &[(Shard, Key)],
    ) -> Option<Execution> {
        let (random, last_event) = (self.random.clone(), self.last_event);
        let (outputs, events) = (self.outputs.len(), self.events.len());
        self.is_rehearsing = true;
        // A panic is reported when the request runs for real.
        _ = catch_unwind(AssertUnwindSafe(|| {
            Seat::lend(self, node, |node, env| {
                node.with_understudy(client, keys, |understudy| {
                    understudy.execute(env, client, argv.clone())
                });
            })
        }));
        (self.is_rehearsing, self.random, self.last_event) = (false, random, last_event);
        self.outputs.truncate(outputs);
        self.orders.clear();
        self.events.drain(events..).find_map(|event| match event.kind {
            EventKind::Data { change: Change::Executed(execution), .. } => Some(execution),
            _ => None,
        })
    }
}
