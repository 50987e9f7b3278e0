//! The cluster as one node sees it.

use locksim_node::{
    Change, ClientId, ClusterView, Environment, Identity, Millis, Mode, Node, NodeId, Offer, Order,
    Parcel, Publication, ReplicaStatus, Saves, Scope, Upstream,
};
use locksim_resp::{Error, Protocol, Reply};

use crate::{Cluster, EventKind, Output};

/// What one request may push to all clients together. Those that it would reach later are closed.
const MAX_PUSHED_BYTES: usize = 1 << 30;

pub(crate) struct Seat<'a> {
    cluster: &'a mut Cluster,
    me: NodeId,
    node: Option<Box<Node>>,
}

/// Puts the node back even if its handler panicked.
impl Drop for Seat<'_> {
    fn drop(&mut self) {
        self.cluster.hosts[self.me].node = self.node.take();
    }
}

struct Surroundings<'a> {
    cluster: &'a mut Cluster,
    me: NodeId,
}

impl Seat<'_> {
    pub fn lend<T>(
        cluster: &mut Cluster,
        me: NodeId,
        work: impl FnOnce(&mut Node, &mut dyn Environment) -> T,
    ) -> T {
        let mut seat = Seat { node: cluster.hosts[me].node.take(), cluster, me };
        let node = seat.node.as_mut().expect("no node calls into itself");
        let env = &mut Surroundings { cluster: seat.cluster, me };
        let outcome = work(node, env);
        node.send_invalidations(env, None);
        outcome
    }
}

impl Environment for Surroundings<'_> {
    fn now(&self) -> Millis {
        self.cluster.now + self.cluster.hosts[self.me].faults.skew
    }

    fn random(&mut self) -> &mut fastrand::Rng {
        &mut self.cluster.random
    }

    fn me(&self) -> NodeId {
        self.me
    }

    fn identity(&self, node: NodeId) -> &Identity {
        &self.cluster.identities[node.0]
    }

    fn view(&self) -> Option<&ClusterView> {
        let has_view = matches!(self.identity(self.me).mode, Mode::Cluster | Mode::Sentinel);
        has_view.then(|| self.view_of(self.me))
    }

    fn view_of(&self, node: NodeId) -> &ClusterView {
        &self.cluster.hosts[node].view
    }

    fn reaches(&self, node: NodeId) -> bool {
        self.cluster.reaches(self.me, node)
    }

    fn upstream_of(&self, node: NodeId) -> Option<Upstream> {
        self.cluster.hosts[node].link.as_ref().map(|link| link.upstream(self.cluster.now))
    }

    fn replicas(&self) -> Vec<ReplicaStatus> {
        let Cluster { hosts, now, .. } = &*self.cluster;
        let status = |&node| Some(hosts[node].link.as_ref()?.status(node, *now));
        hosts[self.me].replicas.iter().filter_map(status).collect()
    }

    fn offset(&self, node: NodeId) -> u64 {
        self.cluster.hosts[node].position.offset
    }

    fn commit(&mut self, change: Change) {
        self.cluster.replicate(self.me, &change);
        self.cluster.record(EventKind::Data { node: self.me, change });
    }

    fn order(&mut self, order: Order) {
        self.cluster.orders.push_back((self.me, order));
    }

    fn offer(
        &mut self,
        host: &[u8],
        port: u16,
        parcel: Parcel,
        terms: Offer,
    ) -> Option<Result<(), Error>> {
        let (me, layout) = (self.me, self.cluster.layout());
        let is_named = |node| {
            let address = &self.identity(node).address;
            let aliases = [address.host.as_bytes(), b"localhost", b"127.0.0.1"];
            address.port == port && aliases.contains(&host)
        };
        let target = layout.nodes().find(|&node| is_named(node) && layout.holds_data(node))?;
        (target != me && self.reaches(target)).then(|| {
            self.cluster.with_node(target, |node, env| node.consider(env, me, parcel, terms))
        })
    }

    fn broadcast(&mut self, publication: Publication) {
        for peer in self.cluster.layout().nodes().filter(|&peer| peer != self.me) {
            let view = &self.cluster.hosts[self.me].view;
            let is_concerned = publication.scope != Scope::Shard
                || view.leader_of(peer) == view.leader_of(self.me);
            if is_concerned && self.cluster.reaches(self.me, peer) {
                Seat::lend(self.cluster, peer, |node, env| node.deliver(env, &publication));
            }
        }
    }

    fn begin_save(&mut self, own: &Node) {
        self.cluster.begin_save(Some(own));
    }

    fn finish_save(&mut self) -> Result<(), String> {
        self.cluster.finish_save()
    }

    fn saves(&self) -> Saves {
        self.cluster.saves(self.me)
    }

    fn send(&mut self, client: ClientId, protocol: Protocol, frame: Reply) {
        let Cluster { outputs, pushed_bytes, .. } = self.cluster;
        if let Reply::Push(_) = frame {
            *pushed_bytes = pushed_bytes.saturating_add(frame.size());
            if *pushed_bytes > MAX_PUSHED_BYTES {
                return outputs.push_back(Output::Close(client));
            }
        }
        outputs.push_back(Output::Send(client, protocol, frame));
    }

    fn close(&mut self, client: ClientId) {
        self.cluster.outputs.push_back(Output::Close(client));
    }

    fn suspend(&mut self, client: ClientId, timeout: Option<Millis>) {
        self.cluster.outputs.push_back(Output::Suspend(client, timeout));
    }

    fn resume(&mut self, client: ClientId) {
        self.cluster.outputs.push_back(Output::Resume(client));
    }
}
