//! What a node does as a replica.

use locksim_resp::Error;

use crate::context::{Context, Origin};
use crate::{Change, ClientId, Environment, Keyspace, Node};

const DEMOTED: Error = Error::new(
    "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)",
);
/// No connection has this number, and no replicated command asks who sent it.
pub(crate) const MASTER: ClientId = ClientId(0);

impl Node {
    /// Repeats what its master did.
    pub fn apply(&mut self, env: &mut dyn Environment, change: &Change) {
        match change {
            Change::Executed(execution) => {
                for call in execution.journal.calls().filter(|call| call.replicated) {
                    let mut cx = Context::new(self, env, MASTER, call.command, call.shard);
                    (cx.origin, cx.now) = (Origin::Master, execution.wall_time);
                    cx.invoke(&call.argv.words());
                }
            }
            Change::Removed { shard, key, .. } => {
                self.keyspace.remove_expired(*shard, key);
                self.touch(*shard, key);
                self.notify(env, *shard, key, "del");
            }
            Change::Arrived { parcel, wall_time, .. } => self.unpack(parcel, *wall_time),
        }
        self.serve_ready_keys(env);
    }

    /// Replaces all data, as a full synchronisation does.
    pub fn load(&mut self, keyspace: Keyspace) {
        self.spoil_watches(|old, shard, key| {
            old.get(shard, key).or(keyspace.get(shard, key)).is_some()
        });
        self.keyspace = keyspace;
        self.tracker.invalidate_all();
        self.reload_functions();
        // Offsets in the old stream mean nothing in the new one.
        self.clients.values_mut().for_each(|client| client.write_offset = 0);
    }

    /// A master that becomes a replica fails its blocked clients and closes their connections.
    pub fn step_down(&mut self, env: &mut dyn Environment) {
        for id in self.blocked_clients() {
            // One that a pause holds back has not run yet, and is routed anew when it does.
            if !self.postponed.contains(&id) {
                self.clients[&id].closing = true;
                self.end_block(env, id, DEMOTED.into());
            }
        }
    }
}
