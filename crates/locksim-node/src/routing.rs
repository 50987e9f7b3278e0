//! Whether this node serves a command's keys, and where to send the client if not.

use locksim_resp::Error;

use crate::client::Session;
use crate::table::Flags;
use crate::{ClusterView, Environment, Node, NodeId, Slot, key_slot};

/// How a client wants to use some keys.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    asking: bool,
    replica_will_do: bool,
    /// Shard channels are routed like keys, but are never missing and survive an outage.
    channels: bool,
    /// `MIGRATE` works on whatever is left of a moving slot.
    emigrating: bool,
}

impl Access {
    const PLAIN: Self =
        Self { asking: false, replica_will_do: false, channels: false, emigrating: false };
    pub const MIGRATION: Self = Self { asking: true, ..Self::PLAIN };
    pub const EMIGRATION: Self = Self { emigrating: true, ..Self::PLAIN };

    pub fn new(session: &Session, flags: Flags, writes: bool) -> Self {
        let channels = flags.contains(Flags::PUBSUB);
        let replica_will_do = (session.reads_from_replica || channels) && !writes;
        Self { asking: session.asking, replica_will_do, channels, emigrating: false }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Misroute {
    CrossSlot,
    ClusterDown,
    /// Some of the keys have migrated and some have not.
    Split,
    Ask(Slot, NodeId),
    Moved(Slot, NodeId),
}

impl Misroute {
    pub fn into_error(self, env: &dyn Environment) -> Error {
        let redirect = |code, slot, node| format!("{code} {slot} {}", env.identity(node).address);
        match self {
            Self::CrossSlot => Error::new("CROSSSLOT Keys in request don't hash to the same slot"),
            Self::ClusterDown => Error::new("CLUSTERDOWN The cluster is down"),
            Self::Split => Error::new("TRYAGAIN Multiple keys request during rehashing of slot"),
            Self::Ask(slot, node) => redirect("ASK", slot, node).into(),
            Self::Moved(slot, node) => redirect("MOVED", slot, node).into(),
        }
    }
}

impl Node {
    /// The slot of `keys` if this node serves them; `None` without keys or without a cluster.
    pub(crate) fn route(
        &self,
        env: &dyn Environment,
        keys: &[&[u8]],
        access: Access,
    ) -> Result<Option<Slot>, Misroute> {
        let (Some(view), [first, others @ ..]) = (env.view(), keys) else { return Ok(None) };
        let slot = key_slot(first);
        if others.iter().any(|key| key_slot(key) != slot) {
            return Err(Misroute::CrossSlot);
        }
        if !view.serving && !access.channels {
            return Err(Misroute::ClusterDown);
        }
        let is_moving = || view.migrating.contains_key(&slot) || view.importing.contains_key(&slot);
        if access.emigrating && is_moving() {
            return Ok(Some(slot));
        }
        let missing = || {
            let is_missing = |key: &&&[u8]| self.keyspace.get(slot, key).is_none();
            if access.channels { 0 } else { keys.iter().filter(is_missing).count() }
        };
        if view.importing.contains_key(&slot) && access.asking {
            let several = others.iter().any(|key| key != first);
            return if several && missing() > 0 { Err(Misroute::Split) } else { Ok(Some(slot)) };
        }
        check_owner(view, env.me(), slot, access)?;
        match view.migrating.get(&slot).map(|&target| (target, missing())) {
            None | Some((_, 0)) => Ok(Some(slot)),
            Some((target, missing)) if missing == keys.len() => Err(Misroute::Ask(slot, target)),
            Some(_) => Err(Misroute::Split),
        }
    }
}

/// Why a client that is blocked on a slot cannot go on waiting here, if it cannot.
pub(crate) fn check_waiting(view: &ClusterView, me: NodeId, slot: Slot) -> Result<(), Misroute> {
    match view.serving {
        false => Err(Misroute::ClusterDown),
        true if view.importing.contains_key(&slot) => Ok(()),
        true => check_owner(view, me, slot, Access::PLAIN),
    }
}

fn check_owner(view: &ClusterView, me: NodeId, slot: Slot, access: Access) -> Result<(), Misroute> {
    let owner = view.slots.owner(slot);
    let served = owner == me || (access.replica_will_do && view.member(me).master == Some(owner));
    if served { Ok(()) } else { Err(Misroute::Moved(slot, owner)) }
}
