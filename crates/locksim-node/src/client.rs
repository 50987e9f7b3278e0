use std::fmt;
use std::net::SocketAddr;
use std::rc::Rc;

use locksim_resp::{Argv, Protocol, Words};

use crate::acl::{User, Users};
use crate::blocking::Blocked;
use crate::table::Flags;
use crate::tracking::Tracking;
use crate::{Command, Key, Millis, Scope, Shard, StableSet};

/// A connection's number, unique across all nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub u64);

impl fmt::Display for ClientId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What a node knows about one connection.
pub(crate) struct Client {
    pub peer: SocketAddr,
    pub connected_at: Millis,
    pub active_at: Millis,
    pub last_command: Option<&'static Command>,
    pub library_name: String,
    pub library_version: String,
    pub authenticated: bool,
    pub user: Rc<User>,
    pub session: Session,
    pub subscriptions: [StableSet<Key>; Scope::ALL.len()],
    pub watched: StableSet<(Shard, Key)>,
    pub watched_key_changed: bool,
    /// What its subscriptions and watched keys take.
    pub listed_bytes: usize,
    pub blocked: Option<Box<Blocked>>,
    /// The replication offset of its last write, which is what `WAIT` waits for.
    pub write_offset: u64,
    /// To be closed after the reply to its current request.
    pub closing: bool,
}

/// The settings that `RESET` puts back.
#[derive(Default)]
pub(crate) struct Session {
    pub name: String,
    pub protocol: Protocol,
    pub database: Shard,
    pub reads_from_replica: bool,
    pub asking: bool,
    pub replies: ReplyMode,
    pub no_evict: bool,
    pub no_touch: bool,
    pub transaction: Option<Transaction>,
    pub tracking: Option<Box<Tracking>>,
    pub monitoring: bool,
}

impl Session {
    /// The connection that hears its invalidations: 0 for itself, and -1 without tracking.
    pub fn redirect(&self) -> i64 {
        self.tracking.as_ref().map_or(-1, |tracking| tracking.redirect.map_or(0, |id| id.0 as i64))
    }

    /// Ends what `ASKING` and `CLIENT CACHING` grant for one command or transaction.
    pub fn end_request(&mut self, command: Option<&Command>) {
        if self.transaction.is_none() {
            self.asking = self.asking && command.is_some_and(|it| it.name == "asking");
            if let Some(tracking) = &mut self.tracking {
                tracking.excepted &= command.is_some_and(|it| it.name.starts_with("client|"));
            }
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ReplyMode {
    #[default]
    On,
    Off,
    /// This many replies are left out.
    Skip(u8),
}

#[derive(Clone, Default)]
pub(crate) struct Transaction {
    pub queue: Vec<(&'static Command, Argv)>,
    /// A command was refused while queueing, so `EXEC` will be too.
    pub spoiled: bool,
    pub bytes: usize,
}

impl Transaction {
    pub fn push(&mut self, command: &'static Command, argv: Argv) {
        const COMMAND_OVERHEAD: usize = 48;
        self.bytes += COMMAND_OVERHEAD + argv.size();
        self.queue.push((command, argv));
    }

    /// The traits that any of its commands has.
    pub fn flags(&self) -> Flags {
        self.queue.iter().map(|(command, _)| command.flags).collect()
    }

    /// The keys that decide where it may run.
    pub fn keys(&self) -> Words<'_> {
        let routed = self.queue.iter().filter(|(it, _)| !it.flags.contains(Flags::ROUTES_ITSELF));
        routed.flat_map(|(command, argv)| command.keys.pick(&argv.words())).collect()
    }
}

impl Client {
    pub fn new(peer: SocketAddr, now: Millis, users: &Users) -> Self {
        Self {
            peer,
            connected_at: now,
            active_at: now,
            last_command: None,
            library_name: String::new(),
            library_version: String::new(),
            authenticated: users.are_open,
            user: users.default_user().clone(),
            session: Session::default(),
            subscriptions: Default::default(),
            watched: StableSet::default(),
            watched_key_changed: false,
            listed_bytes: 0,
            blocked: None,
            write_offset: 0,
            closing: false,
        }
    }

    pub fn is_subscriber(&self) -> bool {
        self.subscriptions.iter().any(|names| !names.is_empty())
    }

    /// RESP2 cannot tell messages from replies, so a subscriber is limited to a few commands.
    pub fn is_confined_to_pubsub(&self) -> bool {
        self.session.protocol == Protocol::Resp2 && self.is_subscriber()
    }
}

impl ReplyMode {
    /// Accounts for one reply, and tells whether it is sent.
    pub fn admit(&mut self) -> bool {
        let admitted = *self == Self::On;
        if let Self::Skip(left) = *self {
            *self = if left > 1 { Self::Skip(left - 1) } else { Self::On };
        }
        admitted
    }
}
