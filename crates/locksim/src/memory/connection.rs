//! A stream to a node.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll};

use locksim_world::{ClientId, World};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use super::Follower;
use crate::shell::{Mailboxes, Shell};

/// A connection to a node with no socket under it. Faults hit it as they hit any other.
pub struct Connection {
    id: ClientId,
    shell: Weak<Shell>,
    follower: Option<Arc<Follower>>,
    mailboxes: Mailboxes,
}

impl Connection {
    pub(super) fn new(id: ClientId, shell: &Arc<Shell>, follower: Option<Arc<Follower>>) -> Self {
        Self { id, shell: Arc::downgrade(shell), follower, mailboxes: shell.mailboxes.clone() }
    }

    /// What `CLIENT ID` would answer, for [`crate::ClientRef::Id`].
    pub fn id(&self) -> ClientId {
        self.id
    }

    fn run(&self, job: impl FnOnce(&mut World, ClientId) + Send + 'static) -> io::Result<()> {
        let (id, shell) = (self.id, self.shell.upgrade().ok_or(io::ErrorKind::BrokenPipe)?);
        match &self.follower {
            Some(follower) => follower.run(&shell, move |world| job(world, id)),
            None => shell.run(move |world| job(world, id)),
        }
        Ok(())
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let mut mailboxes = self.mailboxes.lock();
        let mailbox = mailboxes.get_mut(&self.id).expect("it lives as long as its connection");
        if mailbox.bytes.is_empty() && !mailbox.is_closed {
            mailbox.reader = Some(cx.waker().clone());
            return Poll::Pending;
        }
        let count = io::Read::read(&mut mailbox.bytes, buffer.initialize_unfilled())?;
        buffer.advance(count);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Connection {
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        if self.mailboxes.lock()[&self.id].is_closed {
            return Poll::Ready(Err(io::ErrorKind::BrokenPipe.into()));
        }
        let owned = bytes.to_vec();
        Poll::Ready(self.run(move |world, id| world.receive(id, &owned)).map(|()| bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(self.run(World::disconnect))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // It fails only where the simulation has ended first.
        _ = self.run(World::disconnect);
        self.mailboxes.lock().remove(&self.id);
    }
}
