//! What a node does as a replica, and when its role or its slots change.

use locksim_resp::Error;

use crate::context::{Context, Origin};
use crate::{Call, ClientId, Environment, Keyspace, Millis, Node, Shard};

const DEMOTED: Error = Error::new(
    "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)",
);
/// No connection has this number, and no replicated command asks who sent it.
const MASTER: ClientId = ClientId(0);

impl Node {
    /// Repeats a write that the master made when its clock showed `wall_time`.
    pub fn apply(&mut self, env: &mut dyn Environment, call: &Call, wall_time: Millis) {
        let mut cx = Context::new(self, env, MASTER, call.command, call.shard);
        (cx.origin, cx.now) = (Origin::Master, wall_time);
        cx.invoke(&call.argv.words());
    }

    /// Removes a key that expired on the master.
    pub fn apply_expiry(&mut self, shard: Shard, key: &[u8]) {
        self.keyspace.remove(shard, key);
        self.touch(shard, key);
    }

    /// Replaces all data, as a full synchronisation does.
    pub fn load(&mut self, keyspace: Keyspace) {
        self.spoil_watches(|old, shard, key| {
            old.get(shard, key).or(keyspace.get(shard, key)).is_some()
        });
        self.keyspace = keyspace;
    }

    /// A master that becomes a replica fails its blocked clients and closes their connections.
    pub fn step_down(&mut self, env: &mut dyn Environment) {
        for id in self.blocked_clients() {
            self.clients[&id].closing = true;
            self.end_block(env, id, DEMOTED.into());
        }
    }
}
