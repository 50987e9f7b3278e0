//! The receiving ends of connections that have no socket.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;

use locksim_world::ClientId;

#[derive(Default)]
pub(crate) struct Mailbox {
    pub bytes: VecDeque<u8>,
    pub is_closed: bool,
    pub reader: Option<Waker>,
}

#[derive(Clone, Default)]
pub(crate) struct Mailboxes(Arc<Mutex<BTreeMap<ClientId, Mailbox>>>);

impl Mailboxes {
    pub fn lock(&self) -> MutexGuard<'_, BTreeMap<ClientId, Mailbox>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` closes the connection.
    pub fn deliver(&self, id: ClientId, bytes: Option<&[u8]>) {
        if let Some(mailbox) = self.lock().get_mut(&id).filter(|mailbox| !mailbox.is_closed) {
            mailbox.bytes.extend(bytes.unwrap_or_default());
            mailbox.is_closed = bytes.is_none();
            mailbox.reader.take().into_iter().for_each(Waker::wake);
        }
    }

    /// Closes a connection, and drops what it has not read.
    pub fn abort(&self, id: ClientId) {
        self.lock().entry(id).and_modify(|mailbox| mailbox.bytes = VecDeque::new());
        self.deliver(id, None);
    }

    pub fn close_all(&self) {
        let ids: Vec<ClientId> = self.lock().keys().copied().collect();
        ids.into_iter().for_each(|id| self.deliver(id, None));
    }
}
