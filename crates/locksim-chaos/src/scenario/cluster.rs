//! The `[cluster]` table: the flags of `serve`, as keys.

use std::net::{IpAddr, Ipv4Addr};

use locksim_world::{Address, ClockMode, Layout, Millis, Scope, Setup, Topology, World};
use strum::{VariantArray, VariantNames};

use super::section::{Field, Read};

/// 2030-01-01, so that every run of a seed has the same times.
pub(crate) const EPOCH: Millis = 1_893_456_000_000;
const FIRST_PORT: u16 = 30001;
const KEYS: [&str; 14] = [
    "topology",
    "masters",
    "replicas",
    "node-timeout",
    "password",
    "seed",
    "include",
    "exclude",
    "config",
    "clock",
    "port",
    "control-port",
    "bind",
    "announce",
];

#[derive(Clone, Debug)]
pub struct ClusterSettings {
    pub layout: Layout,
    pub node_timeout: Millis,
    pub password: Option<String>,
    pub seed: Option<u64>,
    pub scopes: Vec<Scope>,
    /// For `CONFIG SET` on every data node.
    pub config: Vec<(String, String)>,
    // The rest matter only where there are sockets.
    pub clock: ClockMode,
    pub port: u16,
    pub control_port: u16,
    pub bind: IpAddr,
    pub announce: Option<String>,
}

impl ClusterSettings {
    pub fn usual(topology: Topology) -> Self {
        Self {
            layout: Layout::new(topology, None, None).expect("the defaults are valid"),
            node_timeout: 15_000,
            password: None,
            seed: None,
            scopes: Vec::new(),
            config: Vec::new(),
            clock: ClockMode::Real,
            port: 0,
            control_port: 0,
            bind: Ipv4Addr::LOCALHOST.into(),
            announce: None,
        }
    }

    pub(super) fn read(field: &Field, usual: Topology) -> Read<Self> {
        let (section, usual) = (field.section(&KEYS)?, Self::usual(usual));
        let number = |key, most| section.get(key, |field| field.number(0, most));
        let topology =
            section.get("topology", |field| field.choice("topology", Topology::VARIANTS))?;
        let topology = topology.and_then(|name| name.parse().ok()).unwrap_or(usual.layout.topology);
        let [masters, replicas] =
            [number("masters", 100)?, number("replicas", 100)?].map(|n| n.map(|n| n as usize));
        let globs =
            |key| section.get(key, |field| field.each(|glob| Ok(glob.text()?.as_bytes().to_vec())));
        let included = globs("include")?.into_iter().flatten().map(Scope::Include);
        let timeout = |field: &Field| {
            Some(field.span()?)
                .filter(|&span| span > 0)
                .ok_or_else(|| field.error("node-timeout must be at least 1ms"))
        };
        let bind = |field: &Field| {
            field.text()?.parse().map_err(|_| field.error("bind must be an IP address"))
        };
        let mut settings = Self {
            layout: Layout::new(topology, masters, replicas).map_err(|error| field.error(error))?,
            node_timeout: section.get("node-timeout", timeout)?.unwrap_or(usual.node_timeout),
            password: section.get("password", Field::word)?.filter(|password| !password.is_empty()),
            seed: number("seed", super::Seeds::LAST)?,
            scopes: included
                .chain(globs("exclude")?.into_iter().flatten().map(Scope::Exclude))
                .collect(),
            config: Vec::new(),
            clock: section
                .get("clock", |field| field.choice("clock", <ClockMode as VariantArray>::VARIANTS))?
                .unwrap_or(usual.clock),
            port: number("port", 65535)?.unwrap_or(0) as u16,
            control_port: number("control-port", 65535)?.unwrap_or(0) as u16,
            bind: section.get("bind", bind)?.unwrap_or(usual.bind),
            announce: section.get("announce", Field::word)?,
        };
        for entry in section.get("config", Field::entries)?.into_iter().flatten() {
            settings
                .world(0)
                .configure(entry.key, &entry.word()?)
                .map_err(|cause| entry.error(cause))?;
            settings.config.push((entry.key.to_owned(), entry.word()?));
        }
        Ok(settings)
    }

    pub(crate) fn world(&self, seed: u64) -> World {
        let address = |port| Address { host: "127.0.0.1".to_owned(), port };
        let addresses = (FIRST_PORT..).take(self.layout.nodes().len() + 1).map(address).collect();
        let (layout, node_timeout, password) =
            (self.layout, self.node_timeout, self.password.clone());
        let setup = Setup { layout, addresses, password, seed, node_timeout, start: EPOCH };
        let mut world = World::new(setup, ClockMode::Manual).observing(self.scopes.clone());
        for (name, value) in &self.config {
            world.configure(name, value).expect("it was tried when the file was read");
        }
        world
    }
}

/// The node that listens at an address which a simulated node gave.
pub(crate) fn node_at(port: &str) -> Option<locksim_world::NodeId> {
    Some(locksim_world::NodeId(port.parse::<u16>().ok()?.checked_sub(FIRST_PORT)?.into()))
}
