//! A running simulation.

use std::net::SocketAddr;
use std::sync::{Arc, mpsc};

use locksim_world::{Action, ActionError, Answer, World};

use crate::memory::Follower;
use crate::shell::Shell;
use crate::{Builder, StartError};

/// A simulated deployment, served from a thread of its own until this is dropped.
///
/// It needs no runtime, so it suits plain and async tests alike, and any number can run at once.
pub struct Sim {
    pub(crate) shell: Arc<Shell>,
    /// Set where the clock is tokio's.
    pub(crate) follower: Option<Arc<Follower>>,
    /// The nodes', then the control port's.
    addrs: Vec<SocketAddr>,
}

impl Sim {
    /// Starts three masters and three replicas on free ports.
    pub fn start() -> Result<Self, StartError> {
        Self::builder().start()
    }

    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn new(shell: Shell, addrs: Vec<SocketAddr>) -> Self {
        Self { shell: shell.into(), follower: None, addrs }
    }

    /// Where the nodes listen, in the order of their names.
    pub fn addrs(&self) -> Vec<SocketAddr> {
        self.addrs[..self.addrs.len() - 1].to_vec()
    }

    /// Where any Redis client can send `SIM` actions.
    pub fn control_addr(&self) -> SocketAddr {
        self.addrs[self.addrs.len() - 1]
    }

    /// Performs an action written as on the control port, such as `LAG n4 200ms`.
    pub fn act(&self, line: &str) -> Result<Answer, ActionError> {
        self.perform(line.parse()?)
    }

    /// Returns once the action has taken effect.
    pub fn perform(&self, action: Action) -> Result<Answer, ActionError> {
        let (sender, outcome) = mpsc::sync_channel(1);
        self.with_world(|world| world.act_then(action, move |outcome| _ = sender.send(outcome)));
        outcome.recv().expect("the locksim thread has failed; its panic is printed above")
    }

    /// Returns once the data file, if there is one, has every change. Dropping does the same, but can
    /// only log a failure.
    pub fn save(&self) -> std::io::Result<()> {
        self.with_world(World::save).map_err(std::io::Error::other)
    }

    pub(crate) fn with_world<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut World) -> T + Send + 'static,
    ) -> T {
        match &self.follower {
            Some(follower) => follower.run(&self.shell, job),
            None => self.shell.run(job),
        }
    }
}
