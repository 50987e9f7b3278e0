//! Moving a slot from one master to another.

use locksim_node::{NodeId, Slot, SlotState};

use crate::{Cluster, EventKind, Refusal, Topology};

/// How far a migration goes. Each stage includes those before it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    /// The source is migrating and the target importing; the keys stay.
    Begin,
    /// The keys are on the target; the slot is still the source's.
    Keys,
    Finish,
}

impl Cluster {
    pub fn migrate(&mut self, slot: Slot, target: NodeId, stage: Stage) -> Result<(), Refusal> {
        let source = self.check_migration(slot, target)?;
        if !self.hosts[source].view.migrating.contains_key(&slot) {
            self.set_slot(target, slot, SlotState::Importing(source));
            self.set_slot(source, slot, SlotState::Migrating(target));
        }
        if stage >= Stage::Keys {
            self.move_keys(slot, source, target);
        }
        if stage == Stage::Finish {
            self.set_slot(target, slot, SlotState::OwnedBy(target));
        }
        self.reconcile();
        Ok(())
    }

    /// Returns the slot's owner.
    fn check_migration(&self, slot: Slot, target: NodeId) -> Result<NodeId, Refusal> {
        if self.layout().topology != Topology::Cluster {
            return Err(Refusal::NoSlots(self.layout().topology));
        }
        let source = self.slots().owner(slot);
        self.require_master(target)?;
        [source, target].into_iter().try_for_each(|node| self.require_running(node))?;
        let other = self.hosts[source].view.migrating.get(&slot).filter(|&&to| to != target);
        if source == target {
            let valid = self.names(self.masters().filter(|&node| node != source));
            Err(Refusal::AlreadyOwner { slot, node: self.name(source), valid })
        } else if let Some(&other) = other {
            Err(Refusal::AlreadyMigrating { slot, target: self.name(other) })
        } else if !self.reaches(source, target) {
            Err(Refusal::Unreachable { from: self.name(source), to: self.name(target) })
        } else {
            Ok(source)
        }
    }

    fn move_keys(&mut self, slot: Slot, source: NodeId, target: NodeId) {
        for key in self.node(source).keys_in(slot) {
            let parcel = self.with_node(source, |node, env| node.pack(slot, &key, env.now()));
            if let Some(parcel) = parcel {
                self.with_node(target, |node, env| node.adopt(env, source, parcel));
            }
        }
        self.with_node(source, |node, env| node.abandon(env, slot));
    }

    pub(crate) fn set_slot(&mut self, node: NodeId, slot: Slot, state: SlotState) {
        let view = &mut self.hosts[node].view;
        let source = view.slots.owner(slot);
        match state {
            SlotState::Importing(source) => _ = view.importing.insert(slot, source),
            SlotState::Migrating(target) => {
                view.migrating.insert(slot, target);
                self.record(EventKind::Migration { slot, source, target, finished: false });
            }
            SlotState::Stable => _ = (view.migrating.remove(&slot), view.importing.remove(&slot)),
            SlotState::OwnedBy(target) => {
                view.migrating.remove(&slot);
                view.slots.assign(slot, target);
                if target == node && source != node {
                    self.claim_slots(node, node);
                    self.record(EventKind::Migration { slot, source, target, finished: true });
                }
            }
        }
    }

    /// Completes every migration that was begun, so that no key is left out of clients' reach.
    pub(crate) fn finish_migrations(&mut self) {
        let open = self.layout().nodes().flat_map(|node| {
            let view = &self.hosts[node].view;
            let outgoing = view.migrating.iter().map(|(&slot, &target)| (slot, target));
            outgoing.chain(view.importing.keys().map(move |&slot| (slot, node)))
        });
        for (slot, target) in open.collect::<Vec<_>>() {
            // A failover may have replaced either end since, even one that does not know it yet.
            self.reconcile();
            let target = self.hosts[target].master().unwrap_or(target);
            for node in self.layout().nodes() {
                self.set_slot(node, slot, SlotState::Stable);
            }
            // Refused only when the slot has already arrived.
            _ = self.migrate(slot, target, Stage::Finish);
        }
    }
}
