//! A simulation with no sockets, whose clock is tokio's.

mod clock;
mod connection;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

pub(crate) use clock::Follower;
pub use connection::Connection;
use locksim_world::{ClockMode, NodeId, NodeRef};

use crate::{Builder, Sim, StartError};

impl Builder {
    /// Starts with no sockets, and follows the clock of the current tokio runtime. Where that
    /// clock is paused, a client's own timers and the cluster share one virtual time: move it with
    /// `tokio::time::sleep`. Clients use [`Sim::connect`].
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use locksim::Sim;
    /// use tokio::io::{AsyncReadExt, AsyncWriteExt};
    ///
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let sim = Sim::builder().start_in_memory()?;
    /// let mut connection = sim.connect("master:job")?;
    /// connection.write_all(b"SET job me NX PX 30000\r\n").await?;
    /// assert_eq!(connection.read_u8().await?, b'+');
    ///
    /// tokio::time::sleep(Duration::from_secs(29)).await;
    /// assert_eq!(sim.locks()[0].ttl_ms, Some(1000));
    /// tokio::time::sleep(Duration::from_secs(1)).await;
    /// assert!(sim.locks().is_empty());
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Panics
    /// Outside a tokio runtime.
    pub fn start_in_memory(self) -> Result<Sim, StartError> {
        let mut sim = self.clock(ClockMode::Manual).launch(false)?;
        sim.follower = Some(Follower::start(Arc::downgrade(&sim.shell)));
        Ok(sim)
    }
}

impl Sim {
    /// Opens a connection that needs no socket, to a node or to one of [`Self::addrs`]. A Redis
    /// client that takes any stream can use it, as `redis::aio::MultiplexedConnection::new` does.
    pub fn connect(&self, node: impl Into<NodeRef>) -> io::Result<Connection> {
        let (node, mailboxes) = (node.into(), self.shell.mailboxes.clone());
        let is_named = |addr: &SocketAddr| node == NodeRef::Named(addr.to_string());
        let at_addr =
            self.addrs().iter().chain([&self.control_addr()]).position(is_named).map(NodeId);
        let id = self.with_world(move |world| {
            let node = at_addr
                .map_or_else(|| node.resolve(world.cluster()), Ok)
                .map_err(io::Error::other)?;
            let id = world.connect(node, (Ipv4Addr::LOCALHOST, 0).into());
            id.inspect(|&id| _ = mailboxes.lock().insert(id, Default::default()))
                .ok_or_else(|| io::Error::from(io::ErrorKind::ConnectionRefused))
        })?;
        Ok(Connection::new(id, &self.shell, self.follower.clone()))
    }
}
