//! The two contestants, behind one interface.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use locksim_test_support::{RedisCluster, RedisServer};
use serde::Deserialize;

#[derive(Clone, Copy)]
pub enum Layout {
    SixNodes,
    OneNode,
}

impl Layout {
    pub const ALL: [Self; 2] = [Self::SixNodes, Self::OneNode];

    pub fn name(self) -> &'static str {
        match self {
            Self::SixNodes => "Six nodes",
            Self::OneNode => "One node",
        }
    }
}

/// A running deployment, stopped on drop.
pub trait Server {
    /// Masters first, in slot order.
    fn addrs(&self) -> Vec<SocketAddr>;
    fn pids(&self) -> Vec<u32>;
}

pub fn start_redis(layout: Layout) -> Box<dyn Server> {
    match layout {
        Layout::SixNodes => Box::new(RedisCluster::start()),
        Layout::OneNode => Box::new(RedisServer::start()),
    }
}

impl Server for RedisCluster {
    fn addrs(&self) -> Vec<SocketAddr> {
        self.addrs()
    }

    fn pids(&self) -> Vec<u32> {
        self.pids()
    }
}

impl Server for RedisServer {
    fn addrs(&self) -> Vec<SocketAddr> {
        vec![self.addr()]
    }

    fn pids(&self) -> Vec<u32> {
        vec![self.pid()]
    }
}

/// A `locksim serve` child process.
pub struct Locksim {
    process: KillOnDrop,
    ready: Ready,
}

/// The line that `serve --json` prints.
#[derive(Deserialize)]
struct Ready {
    control: SocketAddr,
    dashboard: Option<SocketAddr>,
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    addr: SocketAddr,
}

impl Locksim {
    pub fn start(binary: &Path, layout: Layout) -> Result<Self> {
        Self::start_with(binary, layout, &[])
    }

    pub fn start_with(binary: &Path, layout: Layout, flags: &[&str]) -> Result<Self> {
        let topology = match layout {
            Layout::SixNodes => "cluster",
            Layout::OneNode => "standalone",
        };
        let mut process = Command::new(binary)
            .args(["serve", "--port", "0", "--json", "--topology", topology])
            .args(flags)
            .stderr(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
            .map(KillOnDrop)
            .with_context(|| format!("cannot run {}", binary.display()))?;
        let mut line = String::new();
        BufReader::new(process.0.stdout.as_mut().expect("it is piped")).read_line(&mut line)?;
        let ready = serde_json::from_str(&line)
            .with_context(|| format!("{} did not announce its ports", binary.display()))?;
        Ok(Self { process, ready })
    }

    pub fn dashboard_addr(&self) -> Result<SocketAddr> {
        self.ready.dashboard.context("it serves no dashboard")
    }

    pub fn control_addr(&self) -> SocketAddr {
        self.ready.control
    }
}

impl Server for Locksim {
    fn addrs(&self) -> Vec<SocketAddr> {
        self.ready.nodes.iter().map(|node| node.addr).collect()
    }

    fn pids(&self) -> Vec<u32> {
        vec![self.process.0.id()]
    }
}

struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        // A process that has ended already needs no more.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
