//! Each event goes to the locks that it concerns.

use locksim_cluster::{Cluster, Promotion, Topology};
use locksim_node::{Change, Execution, NodeId, Removal, Shard};

use crate::Cause;
use crate::hold::Detail;
use crate::kinds::recognise;
use crate::ledger::{Scene, needs_quorum};
use crate::lock::{Lock, Standing};
use crate::names::{Names, could_be_lock};
use crate::operation::{Act, Operation};
use crate::table::{LockId, Table};
use crate::trace::{Probe, Trace};

/// In a cluster a shard is a slot, which the name already fixes.
pub(crate) fn database(shard: Shard, cluster: &Cluster) -> Shard {
    if cluster.layout().topology == Topology::Cluster { 0 } else { shard }
}

pub(crate) fn masters(cluster: &Cluster) -> Vec<NodeId> {
    let slots = cluster.slots();
    cluster.layout().nodes().filter(|&node| slots.serves_any(node)).collect()
}

/// Whether an operation on a key that is not known as a lock makes it one.
pub(crate) fn is_worth_tracking(op: &Operation, names: &Names) -> bool {
    let is_grant = matches!(op.act, Act::Granted(_));
    !names.excludes(op.lock)
        && (op.is_sure
            || (is_grant && (could_be_lock(op.lock, op.owner) || names.vouches_for(op.lock))))
}

impl Table {
    pub fn note_execution(&mut self, execution: &Execution, names: &Names, scene: &mut Scene) {
        let request = &execution.request();
        match request.command.name {
            "wait" => return self.end_wait(request, execution.is_failed_wait(), scene),
            "subscribe" | "ssubscribe" | "unsubscribe" | "sunsubscribe" => {
                return self.note_subscription(request, scene);
            }
            _ => scene.line().attempts.clear(),
        }
        Trace::each_in(execution, |trace| {
            let mut is_explained = false;
            for operation in &recognise(trace) {
                is_explained |= self.note_operation(operation, names, scene);
            }
            if !is_explained && !self.locks.is_empty() {
                self.note_outsider(trace, scene);
            }
        });
    }

    /// Tells whether it was about a lock.
    fn note_operation(&mut self, op: &Operation, names: &Names, scene: &mut Scene) -> bool {
        let known = self.index_of(database(op.shard, scene.cluster), op.lock);
        let Some(index) =
            known.or_else(|| is_worth_tracking(op, names).then(|| self.track(op, names, scene)))
        else {
            return false;
        };
        let lock = &mut self.locks[index];
        if lock.clashes_with(op) {
            lock.report_clash(op, scene);
            return true;
        }
        if !lock.adopt_kind(op) {
            return false;
        }
        let lease_end = match op.act {
            Act::Granted(_) | Act::Renewed | Act::Released(1..) => match op.lease {
                Some(lease) => Some(scene.now().saturating_add(lease)),
                None => scene.cluster.deadline(scene.moment.node, op.shard, op.lock),
            },
            _ => None,
        };
        let meant = lock.true_act(op, lease_end, scene).map(|act| Operation { act, ..op.clone() });
        let op = meant.as_ref().unwrap_or(op);
        if needs_quorum(scene.cluster) {
            lock.vote(op, lease_end, scene)
        } else {
            lock.apply(op, lease_end, scene)
        }
        if matches!(op.act, Act::Refused(_) | Act::Renewed) {
            self.check_for_deadlock(op.owner, scene);
        }
        true
    }

    fn track(&mut self, op: &Operation, names: &Names, scene: &mut Scene) -> usize {
        let id = LockId { database: database(op.shard, scene.cluster), name: op.lock.into() };
        let mut lock = Lock::new(id, op, scene.moment.node);
        if op.is_sure || names.vouches_for(op.lock) {
            lock.standing = Standing::Sure;
        }
        let (index, forgotten) = self.add(lock);
        if let Some(forgotten) = &forgotten {
            forgotten
                .holders()
                .for_each(|hold| scene.ledger.drop_holding(hold.owner(), &forgotten.id));
            scene.ledger.has_forgotten_locks = true;
            scene.ledger.findings.reach_limit("it keeps 100,000 lock names, and forgot others");
        }
        index
    }

    fn note_outsider(&mut self, trace: &Trace, scene: &mut Scene) {
        for step in
            trace.steps.iter().filter(|s| s.call.replicated || s.removes() || s.name == "get")
        {
            if matches!(step.name, "flushall" | "flushdb" | "swapdb") {
                self.reread_node(Cause::Deleted, &Detail::By(scene.client), scene);
            }
            for key in step.call.command.keys_in(&step.call.argv.words()) {
                if let Some(index) = self.index_of(database(step.call.shard, scene.cluster), key) {
                    self.locks[index].touch(&Probe { key, ..*step }, trace, scene);
                }
            }
        }
    }

    pub fn note_move(&mut self, change: &Change, scene: &mut Scene) {
        let (shard, key) = match change {
            Change::Removed { shard, key, .. } => (*shard, key),
            Change::Arrived { parcel, .. } => (parcel.shard, &parcel.key),
            _ => return,
        };
        let Some(index) = self.index_of(database(shard, scene.cluster), key) else { return };
        let (lock, node) = (&mut self.locks[index], scene.moment.node);
        match change {
            _ if needs_quorum(scene.cluster) => {
                lock.reread(Cause::LeaseExpired, &Detail::Early, scene)
            }
            Change::Arrived { .. } => lock.home = node,
            _ if lock.home != node => {}
            Change::Removed { cause: Removal::Expired, .. } => lock.expire(scene),
            _ => lock.reread(Cause::Deleted, &Detail::None, scene),
        }
    }

    pub fn reread_node(&mut self, cause: Cause, detail: &Detail, scene: &mut Scene) {
        let (node, everywhere) = (scene.moment.node, needs_quorum(scene.cluster));
        for lock in self
            .locks
            .values_mut()
            .filter(|lock| lock.is_held() && (everywhere || lock.home == node))
        {
            lock.reread(cause, detail, scene);
            lock.permits = 0;
            // Emptying a cache takes nothing from anyone.
            if cause == Cause::Deleted && lock.standing != Standing::Sure {
                lock.holds.retain(|hold| hold.is_on_server());
            }
        }
    }

    pub fn note_promotion(&mut self, promotion: &Promotion, scene: &mut Scene) {
        (scene.ledger.masters, scene.ledger.last_promotion) =
            (masters(scene.cluster), scene.moment.seq);
        let everywhere = needs_quorum(scene.cluster);
        for lock in self.locks.values_mut() {
            if everywhere || !scene.ledger.masters.contains(&lock.home) {
                let from = if everywhere { promotion.replaced } else { lock.home };
                let detail = Detail::Unreplicated {
                    from,
                    died_at: scene.ledger.died_at.get(&from).copied(),
                };
                lock.home = promotion.node;
                lock.reread(Cause::Failover, &detail, scene);
            }
        }
    }
}
