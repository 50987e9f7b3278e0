use std::fmt;

use locksim_resp::{Error, Protocol, Reply};

use crate::{Change, ClientId, ClusterView, Millis, Mode, Node, Offer, Parcel, Publication, Slot};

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
    /// The id of the shard that it founded, if it began as a master.
    pub shard_id: String,
    pub mode: Mode,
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

/// How saving has gone.
#[derive(Clone, Copy, Debug)]
pub struct Saves {
    /// When the latest one that succeeded began, or else when the deployment did.
    pub last_at: Millis,
    /// The asking node's [`Node::changes`] at that time.
    pub changes: u64,
    pub has_failed: bool,
    pub is_in_progress: bool,
}

/// What a command asks of the deployment, to be done as soon as the command ends.
#[derive(Clone, Copy, Debug)]
pub enum Order {
    /// Settings have changed.
    Review,
    SetSlot(Slot, SlotState),
    /// This replica wants to replace its master.
    TakeOver(Consent),
    /// This sentinel wants a replica to replace the master.
    Promote(NodeId),
}

#[derive(Clone, Copy, Debug)]
pub enum SlotState {
    Stable,
    Migrating(NodeId),
    Importing(NodeId),
    OwnedBy(NodeId),
}

/// Who must agree to a failover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    MasterAndVoters,
    Voters,
    Nobody,
}

/// Everything outside one node, as that node sees it.
pub trait Environment {
    /// This node's wall clock.
    fn now(&self) -> Millis;
    fn random(&mut self) -> &mut fastrand::Rng;
    fn me(&self) -> NodeId;
    fn identity(&self, node: NodeId) -> &Identity;

    /// What this node believes about its cluster; `None` on a standalone node.
    fn view(&self) -> Option<&ClusterView>;
    fn view_of(&self, node: NodeId) -> &ClusterView;
    fn reaches(&self, node: NodeId) -> bool;
    /// `None` for a master.
    fn upstream_of(&self, node: NodeId) -> Option<Upstream>;
    fn upstream(&self) -> Option<Upstream> {
        self.upstream_of(self.me())
    }
    fn replicas(&self) -> Vec<ReplicaStatus>;
    /// How far a node is in its replication stream.
    fn offset(&self, node: NodeId) -> u64;

    /// Records what happened, and ships its writes to the replicas.
    fn commit(&mut self, change: Change);
    fn order(&mut self, order: Order);
    /// Offers a key to the node at an address; `None` if none answers there.
    fn offer(
        &mut self,
        host: &[u8],
        port: u16,
        parcel: Parcel,
        terms: Offer,
    ) -> Option<Result<(), Error>>;
    /// Carries a message to other nodes' subscribers over the cluster bus.
    fn broadcast(&mut self, publication: Publication);

    /// Starts to save every master's data, of which `own` holds this node's.
    fn begin_save(&mut self, own: &Node);
    /// Waits for the save in progress, if there is one.
    fn finish_save(&mut self) -> Result<(), String>;
    fn saves(&self) -> Saves;

    /// Sends a command's reply or a push.
    fn send(&mut self, client: ClientId, protocol: Protocol, frame: Reply);
    /// Closes a connection once what was sent to it has left.
    fn close(&mut self, client: ClientId);
    /// Stops a client's requests until [`Self::resume`]. After `timeout`, if there is one, the
    /// node expects a call to [`crate::Node::time_out`].
    fn suspend(&mut self, client: ClientId, timeout: Option<Millis>);
    fn resume(&mut self, client: ClientId);
}
