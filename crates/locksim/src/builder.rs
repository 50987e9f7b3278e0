//! Choosing what to simulate, and where to listen.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use locksim_world::{
    Address, ClockMode, Entry, Layout, LayoutError, Millis, Scope, Setup, Topology, World,
};

use crate::data_file::DataFile;
use crate::shell::{Log, Port, Shell};
use crate::{DataError, Sim};

/// Why a [`Sim`] did not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Layout(#[from] LayoutError),
    #[error("cannot listen on {addr} for {name}: {cause}")]
    Listen { name: String, addr: SocketAddr, cause: io::Error },
    #[error("{nodes} nodes from port {first} would pass port 65535")]
    PortRange { first: u16, nodes: usize },
    #[error("{0} is reachable from other machines; set a password, or allow unprotected access")]
    Unprotected(IpAddr),
    #[error("the node timeout must be at least 1ms")]
    NoTimeout,
    #[error("cannot use the data file {path:?}: {cause}")]
    Data { path: PathBuf, cause: DataError },
    #[error("cannot start the server's thread: {0}")]
    System(#[from] io::Error),
}

/// The settings of a [`Sim`]. The default is a cluster of three masters and three replicas on
/// free loopback ports, with a real clock.
#[must_use = "call start()"]
pub struct Builder {
    topology: Topology,
    masters: Option<usize>,
    replicas: Option<usize>,
    port: u16,
    control_port: u16,
    bind: IpAddr,
    announce: Option<String>,
    password: Option<String>,
    allow_unprotected: bool,
    clock: ClockMode,
    seed: u64,
    node_timeout: Duration,
    scopes: Vec<Scope>,
    data: Option<PathBuf>,
    log: Log,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            topology: Topology::default(),
            masters: None,
            replicas: None,
            port: 0,
            control_port: 0,
            bind: Ipv4Addr::LOCALHOST.into(),
            announce: None,
            password: None,
            allow_unprotected: false,
            clock: ClockMode::default(),
            seed: 0,
            node_timeout: Duration::from_secs(15),
            scopes: Vec::new(),
            data: None,
            log: Box::new(drop),
        }
    }
}

impl Builder {
    pub fn topology(self, topology: Topology) -> Self {
        Self { topology, ..self }
    }

    pub fn masters(self, masters: impl Into<Option<usize>>) -> Self {
        Self { masters: masters.into(), ..self }
    }

    /// How many replicas each master has.
    pub fn replicas(self, replicas: impl Into<Option<usize>>) -> Self {
        Self { replicas: replicas.into(), ..self }
    }

    /// The first node's port; the others follow it. Zero picks free ones.
    pub fn port(self, port: u16) -> Self {
        Self { port, ..self }
    }

    pub fn control_port(self, control_port: u16) -> Self {
        Self { control_port, ..self }
    }

    /// Any address but loopback needs a password or [`Self::allow_unprotected`].
    pub fn bind(self, bind: IpAddr) -> Self {
        Self { bind, ..self }
    }

    /// The host that redirections and topology replies name.
    pub fn announce(self, host: impl Into<String>) -> Self {
        Self { announce: Some(host.into()), ..self }
    }

    /// Guards every node and the control port. As on Redis, an empty one is none.
    pub fn password(self, password: impl Into<String>) -> Self {
        Self { password: Some(password.into()).filter(|text| !text.is_empty()), ..self }
    }

    pub fn allow_unprotected(self, allow_unprotected: bool) -> Self {
        Self { allow_unprotected, ..self }
    }

    pub fn clock(self, clock: ClockMode) -> Self {
        Self { clock, ..self }
    }

    /// Fixes node ids, election delays and the results of random commands.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How long a node may be silent before the others suspect it.
    pub fn node_timeout(self, node_timeout: Duration) -> Self {
        Self { node_timeout, ..self }
    }

    /// Changes which names the observer takes for locks. It can be called more than once.
    pub fn observe(mut self, scope: Scope) -> Self {
        self.scopes.push(scope);
        self
    }

    /// Loads this file if it exists, and saves to it on `SAVE`, periodically and on drop.
    pub fn data(self, file: impl Into<PathBuf>) -> Self {
        Self { data: Some(file.into()), ..self }
    }

    /// Calls `log` with each fault, election and finding. It runs on the server's thread, so it
    /// must neither block nor call the [`Sim`].
    pub fn log(self, log: impl FnMut(Entry) + Send + 'static) -> Self {
        Self { log: Box::new(log), ..self }
    }

    /// Returns once every port accepts connections.
    pub fn start(self) -> Result<Sim, StartError> {
        self.launch(true)
    }

    pub(crate) fn launch(self, listens: bool) -> Result<Sim, StartError> {
        let layout = Layout::new(self.topology, self.masters, self.replicas)?;
        if !self.bind.is_loopback() && self.password.is_none() && !self.allow_unprotected {
            return Err(StartError::Unprotected(self.bind));
        }
        let path = self.data.clone().unwrap_or_default();
        let unusable = |cause| StartError::Data { path: path.clone(), cause };
        let data = self.data.as_deref().map(DataFile::open).transpose().map_err(unusable)?;
        let ports = if listens { self.listen(layout)? } else { Vec::new() };
        // Without sockets an address is only a name, for redirections to use.
        let named = |index| SocketAddr::new(self.bind, index as u16 + 1);
        let addr = |index| ports.get(index).map_or_else(|| named(index), Port::local_addr);
        let addrs: Vec<SocketAddr> = (0..=layout.nodes().len()).map(addr).collect();
        let (setup, clock) = (self.setup(layout, &addrs)?, self.clock);
        // Keys cannot change threads, so the world's own decodes them.
        let (report, outcome) = std::sync::mpsc::channel();
        let shell = Shell::spawn(ports, self.log, setup.start, move || {
            let mut world = World::new(setup, clock).observing(self.scopes);
            let loaded = data.map_or(Ok(()), |(file, bytes)| file.attach(bytes, &mut world));
            let world = loaded.is_ok().then_some(world);
            _ = report.send(loaded);
            world
        })?;
        if self.data.is_some() {
            outcome
                .recv()
                .expect("loading has failed; its panic is printed above")
                .map_err(unusable)?;
        }
        Ok(Sim::new(shell, addrs))
    }

    fn listen(&self, layout: Layout) -> Result<Vec<Port>, StartError> {
        let (first, nodes) = (self.port, layout.nodes().len());
        let number = |index: usize| match first {
            _ if index == nodes => Ok(self.control_port),
            0 => Ok(0),
            _ => first.checked_add(index as u16).ok_or(StartError::PortRange { first, nodes }),
        };
        let open = |node: locksim_world::NodeId| {
            let addr = SocketAddr::new(self.bind, number(node.0)?);
            Port::open(addr).map_err(|cause| StartError::Listen {
                name: layout.name(node),
                addr,
                cause,
            })
        };
        layout.nodes().chain([layout.control()]).map(open).collect()
    }

    #[expect(clippy::disallowed_methods, reason = "a served cluster starts at wall time")]
    pub(crate) fn setup(&self, layout: Layout, addrs: &[SocketAddr]) -> Result<Setup, StartError> {
        let address = |addr: &SocketAddr| Address {
            host: self.announce.clone().unwrap_or_else(|| addr.ip().to_string()),
            port: addr.port(),
        };
        let node_timeout = Some(millis(self.node_timeout)).filter(|&timeout| timeout > 0);
        Ok(Setup {
            layout,
            addresses: addrs.iter().map(address).collect(),
            password: self.password.clone(),
            seed: self.seed,
            node_timeout: node_timeout.ok_or(StartError::NoTimeout)?,
            start: millis(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()),
        })
    }
}

/// Whole milliseconds, capped far enough below the type's limit that times can be added.
pub(crate) fn millis(span: Duration) -> Millis {
    span.as_millis().min(1 << 56) as Millis
}
