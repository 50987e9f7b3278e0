//! Keys and slots that change hands.

use locksim_resp::Error;

use crate::commands::announce_changes;
use crate::errors::Result;
use crate::routing::Access;
use crate::{
    Change, ClusterView, Environment, Key, Millis, Mode, Node, NodeId, Parcel, Removal, Shard, Slot,
};

/// The terms on which `MIGRATE` offers a key.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    /// A user and a password.
    pub credentials: Option<(&'a [u8], &'a [u8])>,
    pub database: i64,
    pub replace: bool,
}

impl Node {
    pub fn keys_in(&self, shard: Shard) -> Vec<Key> {
        self.keyspace.tables().get(&shard).into_iter().flat_map(|t| t.keys().cloned()).collect()
    }

    pub fn pack(&self, shard: Shard, key: &[u8], now: Millis) -> Option<Parcel> {
        let entry = self.keyspace.get(shard, key)?;
        let ttl = entry.deadline().map(|deadline| deadline.saturating_sub(now));
        Some(Parcel { shard, key: key.into(), value: entry.value.clone(), ttl })
    }

    pub(crate) fn unpack(&mut self, parcel: &Parcel, now: Millis) {
        let deadline = parcel.ttl.map(|ttl| now.saturating_add(ttl));
        self.keyspace.insert(parcel.shard, &parcel.key, parcel.value.clone(), deadline, now);
        self.touch(parcel.shard, &parcel.key);
    }

    /// Takes in a key unconditionally.
    pub fn adopt(&mut self, env: &mut dyn Environment, from: NodeId, parcel: Parcel) {
        let wall_time = env.now();
        self.unpack(&parcel, wall_time);
        self.notify(env, parcel.shard, &parcel.key, "restore");
        env.commit(Change::Arrived { from, parcel: Box::new(parcel), wall_time });
        self.serve_ready_keys(env);
    }

    /// Takes in a key if a `RESTORE` from the offering node would be accepted.
    pub fn consider(
        &mut self,
        env: &mut dyn Environment,
        from: NodeId,
        mut parcel: Parcel,
        offer: Offer,
    ) -> Result<()> {
        self.check_credentials(offer.credentials)?;
        match self.route(env, &[&parcel.key], Access::MIGRATION) {
            Ok(Some(_)) if offer.database == 0 => {}
            Ok(Some(_)) => return Err(Error::new("ERR SELECT is not allowed in cluster mode")),
            Ok(None) => parcel.shard = crate::commands::database(offer.database)?,
            Err(misroute) => return Err(misroute.into_error(env)),
        }
        if let Some(error) = self.write_ban(env) {
            return Err(error);
        }
        if !offer.replace && self.keyspace.get(parcel.shard, &parcel.key).is_some() {
            return Err(Error::new("BUSYKEY Target key name already exists."));
        }
        self.adopt(env, from, parcel);
        Ok(())
    }

    /// Drops the keys of a slot that is another master's.
    pub fn abandon(&mut self, env: &mut dyn Environment, slot: Slot) {
        for key in self.keys_in(slot) {
            self.keyspace.remove(slot, &key);
            self.touch(slot, &key);
            env.commit(Change::Removed { shard: slot, key, cause: Removal::SlotLost });
        }
    }

    /// Draws the consequences of a change in what this node believes.
    pub fn view_changed(&mut self, env: &mut dyn Environment, old: &ClusterView) {
        let Some(new) = env.view().cloned() else { return };
        if self.mode == Mode::Sentinel {
            return announce_changes(self, env, old, &new);
        }
        if old.slots != new.slots {
            let moved = |slot| old.slots.owner(slot) != new.slots.owner(slot);
            self.end_shard_subscriptions(env, moved);
            // A demoted master keeps its keys until its new master replaces them all.
            if env.upstream().is_none() {
                let me = env.me();
                let held = self.keyspace.tables().keys().copied();
                let lost = held.filter(|&slot| old.slots.owner(slot) == me && moved(slot));
                lost.collect::<Vec<_>>().into_iter().for_each(|slot| self.abandon(env, slot));
            }
        }
        self.redirect_blocked(env);
    }
}
