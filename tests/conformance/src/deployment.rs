//! Running servers of either make.

use std::any::Any;
use std::net::SocketAddr;
use std::time::Duration;

use locksim::{Sim, Topology};
use locksim_test_support::{Client, RedisCluster, RedisServer};

const NODE_TIMEOUT: Duration = Duration::from_secs(15);
const REDIS_SETTINGS: [(&str, &str); 1] = [
    // Redis notices a blocked client's timeout on its next tick, by default up to 100 ms late.
    ("hz", "500"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Server {
    Redis,
    Locksim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Resp2,
    Resp3,
}

/// The default is one node without a password.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// Six nodes: three masters, then their replicas.
    pub cluster: bool,
    /// Of the one master outside cluster mode.
    pub replicas: usize,
    pub password: Option<String>,
}

/// Stops its servers on drop.
pub(crate) struct Deployment {
    pub addrs: Vec<SocketAddr>,
    pub layout: Layout,
    _servers: Box<dyn Any>,
}

impl Deployment {
    pub fn start(server: Server, layout: &Layout) -> Self {
        let (addrs, _servers) = match server {
            Server::Redis => start_redis(layout),
            Server::Locksim => start_locksim(layout),
        };
        Self { addrs, layout: layout.clone(), _servers }
    }

    /// An authenticated connection for the harness's own questions.
    pub fn inspector(&self, node: usize) -> Client {
        let mut client = Client::connect(self.addrs[node]);
        if let Some(password) = &self.layout.password {
            assert_eq!(client.call(&["AUTH", password]).to_string(), "+OK");
        }
        client
    }
}

fn start_redis(layout: &Layout) -> (Vec<SocketAddr>, Box<dyn Any>) {
    let mut settings = REDIS_SETTINGS.to_vec();
    settings.extend(layout.password.as_deref().map(|password| ("requirepass", password)));
    if layout.cluster {
        let cluster = RedisCluster::start_with(NODE_TIMEOUT, &settings);
        return (cluster.addrs(), Box::new(cluster));
    }
    let mut nodes = vec![RedisServer::start_with(&settings)];
    for _ in 0..layout.replicas {
        nodes.push(nodes[0].start_replica());
    }
    (nodes.iter().map(RedisServer::addr).collect(), Box::new(nodes))
}

fn start_locksim(layout: &Layout) -> (Vec<SocketAddr>, Box<dyn Any>) {
    let builder = match layout.cluster {
        true => Sim::builder().node_timeout(NODE_TIMEOUT),
        false => Sim::builder().topology(Topology::Standalone).replicas(layout.replicas),
    };
    let password = layout.password.clone().unwrap_or_default();
    let sim = builder.password(password).start().expect("locksim starts");
    (sim.addrs(), Box::new(sim))
}
