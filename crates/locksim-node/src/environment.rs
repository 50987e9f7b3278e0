use std::fmt;

use locksim_resp::{Protocol, Reply};

use crate::{ClientId, ClusterView, Execution, Key, Millis, Publication, Shard};

/// A node's position in its deployment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub usize);

/// Where clients are told to find a node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// What never changes about a node.
#[derive(Clone, Debug)]
pub struct Identity {
    /// What actions and reports call it, such as `n1`.
    pub name: String,
    /// The 40 hexadecimal digits that Redis calls it.
    pub run_id: String,
    /// Shared by a master and its replicas.
    pub shard_id: String,
    pub address: Address,
}

/// A replica's link to its master.
#[derive(Clone, Copy, Debug)]
pub struct Upstream {
    pub master: NodeId,
    pub connected: bool,
    /// How long the link has been down or stalled.
    pub silent_for: Millis,
}

/// A connected replica, as its master knows it.
#[derive(Clone, Copy, Debug)]
pub struct ReplicaStatus {
    pub node: NodeId,
    pub acknowledged: u64,
    /// How long ago it last acknowledged anything.
    pub silent_for: Millis,
}

/// Everything outside one node, as that node sees it.
pub trait Environment {
    /// This node's wall clock.
    fn now(&self) -> Millis;
    fn random(&mut self) -> &mut fastrand::Rng;
    fn me(&self) -> NodeId;
    fn identity(&self, node: NodeId) -> &Identity;

    /// What this node believes about its cluster; `None` outside cluster mode.
    fn view(&self) -> Option<&ClusterView>;
    /// `None` on a master.
    fn upstream(&self) -> Option<Upstream>;
    fn replicas(&self) -> Vec<ReplicaStatus>;
    /// How far a node is in its replication stream.
    fn offset(&self, node: NodeId) -> u64;

    /// Records a finished request and ships its writes to the replicas.
    fn commit(&mut self, execution: Execution);
    /// Records that a key reached its deadline, and tells the replicas.
    fn expired(&mut self, shard: Shard, key: Key);
    /// Carries a message to other nodes' subscribers over the cluster bus.
    fn broadcast(&mut self, publication: Publication);

    /// Sends a command's reply or a push.
    fn send(&mut self, client: ClientId, protocol: Protocol, frame: Reply);
    /// Closes a connection once what was sent to it has left.
    fn close(&mut self, client: ClientId);
    /// Stops a client's requests until [`Self::resume`]. After `timeout`, if there is one, the
    /// node expects a call to [`crate::Node::time_out`].
    fn suspend(&mut self, client: ClientId, timeout: Option<Millis>);
    fn resume(&mut self, client: ClientId);
}
