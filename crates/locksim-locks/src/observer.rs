//! The observer's inputs.

use locksim_cluster::{Cluster, Event, EventKind, Process};
use locksim_node::{Change, ClientId, Execution, Millis, NodeId, Shard};

use crate::hold::{Detail, Moment};
use crate::kinds::recognise;
use crate::ledger::{Ledger, Scene};
use crate::lock::Standing;
use crate::names::Names;
use crate::operation::{Act, Operation};
use crate::routing::{database, is_worth_tracking, masters};
use crate::table::Table;
use crate::trace::Trace;
use crate::{Cause, Fact, Findings, LockKind, Scope, WakeUp};

/// No connection has this number.
const NOBODY: ClientId = ClientId(0);

pub struct Observer {
    pub(crate) table: Table,
    pub(crate) ledger: Ledger,
    names: Names,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Phase {
    Acquire,
    Renew,
    Release,
}

/// What a request would do to a lock.
pub struct Glimpse<'a> {
    /// `None` for an attempt that fails.
    pub phase: Option<Phase>,
    pub lock: &'a [u8],
    pub owner: Option<&'a [u8]>,
}

impl Observer {
    pub fn new(cluster: &Cluster) -> Self {
        let ledger =
            Ledger { origin: cluster.now(), masters: masters(cluster), ..Ledger::default() };
        Self { table: Table::default(), ledger, names: Names::default() }
    }

    /// Forgets everything but which names to look at.
    pub fn reset(&mut self, cluster: &Cluster) {
        *self = Self { names: std::mem::take(&mut self.names), ..Self::new(cluster) };
    }

    pub fn set_scope(&mut self, scope: Scope, cluster: &Cluster) {
        self.names.apply(scope);
        self.ledger.masters = masters(cluster);
        self.table.locks.retain(|id, lock| {
            if self.names.vouches_for(&id.name) {
                lock.standing = Standing::Sure;
            }
            let is_excluded = self.names.excludes(&id.name);
            lock.holders()
                .filter(|_| is_excluded)
                .for_each(|hold| self.ledger.drop_holding(hold.owner(), id));
            !is_excluded
        });
    }

    pub fn findings(&self) -> &Findings {
        &self.ledger.findings
    }

    pub fn findings_mut(&mut self) -> &mut Findings {
        &mut self.ledger.findings
    }

    pub fn tell(&mut self, owner: &[u8], fact: Fact, cluster: &Cluster) {
        let moment = Moment { at: cluster.now(), seq: cluster.last_event(), node: NodeId(0) };
        self.table.learn(
            owner,
            fact,
            &mut Scene { ledger: &mut self.ledger, cluster, moment, client: NOBODY },
        );
    }

    /// Call before the clock jumps. Returns the times at which to call [`Self::take_wake_ups`].
    /// With `in_step`, owners that a harness has told of need none: their own timers move too.
    pub fn foresee_jump(&mut self, in_step: bool) -> Vec<Millis> {
        self.table.oversleep(|owner| in_step && self.ledger.told(owner).is_some())
    }

    pub fn take_wake_ups(&mut self, cluster: &Cluster) -> Vec<WakeUp> {
        self.table.take_wake_ups(cluster)
    }

    /// Takes each event before the next request runs, because it may read the nodes' data.
    pub fn observe(&mut self, event: &Event, cluster: &Cluster) {
        let Some(node) = event.kind.node().filter(|_| !self.names.is_off) else { return };
        let (table, moment) = (&mut self.table, Moment { at: event.at, seq: event.seq, node });
        let client = event.kind.client().unwrap_or(NOBODY);
        let scene = &mut Scene { ledger: &mut self.ledger, cluster, moment, client };
        match &event.kind {
            EventKind::Data { change: Change::Executed(execution), .. } => {
                table.note_execution(execution, &self.names, scene);
            }
            EventKind::Data { change, .. } => table.note_move(change, scene),
            EventKind::AwaitsReplicas { .. } => table.begin_wait(scene),
            EventKind::Muted { .. } => table.set_muted(true, scene),
            EventKind::Unmuted { .. } => table.set_muted(false, scene),
            EventKind::Disconnected { .. } => table.hang_up(scene),
            EventKind::Process { process: Process::Dead, .. } => {
                _ = scene.ledger.died_at.insert(node, event.at)
            }
            EventKind::Process { .. } => _ = scene.ledger.died_at.remove(&node),
            EventKind::Wiped { .. } => table.reread_node(Cause::Restart, &Detail::None, scene),
            EventKind::Promoted(promotion) => table.note_promotion(promotion, scene),
            EventKind::Migration { finished: true, .. } => scene.ledger.masters = masters(cluster),
            _ => {}
        }
    }

    /// The lock operations in a request that has not run for real.
    pub fn glimpse<'a>(&self, execution: &'a Execution, cluster: &Cluster) -> Vec<Glimpse<'a>> {
        let mut glimpses = Vec::new();
        let tracked = |shard: Shard, name: &[u8]| {
            self.table.index_of(database(shard, cluster), name).map(|i| &self.table.locks[i])
        };
        Trace::each_in(execution, |trace| {
            let operations = recognise(trace);
            let counts = |op: &&Operation| {
                tracked(op.shard, op.lock).is_some() || is_worth_tracking(op, &self.names)
            };
            glimpses.extend(operations.iter().filter(counts).map(|op| {
                let phase = match op.act {
                    Act::Granted(_) | Act::Permits(1..) => Some(Phase::Acquire),
                    Act::Renewed | Act::RenewalMissed => Some(Phase::Renew),
                    Act::Released(_) | Act::ReleaseMissed { .. } | Act::Permits(..=-1) => {
                        Some(Phase::Release)
                    }
                    _ => None,
                };
                Glimpse { phase, lock: op.lock, owner: Some(op.owner) }
            }));
            // A token lock may be released or renewed by a command that names no owner.
            for step in trace.steps.iter().filter(|_| operations.is_empty()) {
                let phase = match tracked(step.call.shard, step.key) {
                    Some(lock) if lock.kind != LockKind::Setnx => None,
                    Some(_) if step.deletes() => Some(Phase::Release),
                    Some(_) if step.sets_expiry() => Some(Phase::Renew),
                    _ => None,
                };
                glimpses.extend(phase.map(|_| Glimpse { phase, lock: step.key, owner: None }));
            }
        });
        glimpses
    }
}
