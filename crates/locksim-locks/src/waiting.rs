//! Who waits. A server sees only attempts and subscriptions, so unless a harness says, this is
//! inferred: an owner waits if it failed again after its client subscribed, or if it keeps polling.

use locksim_cluster::Cluster;
use locksim_node::{ClientId, Key, Millis};

use crate::ledger::{Ledger, Scene};
use crate::lock::Lock;
use crate::operation::{Mode, Operation};
use crate::releases::fingerprint;
use crate::{LockKind, Step};

/// Attempts closer together than this belong to one wait.
const POLL_GAP: Millis = 1000;
const POLLS_THAT_SHOW_WAITING: u32 = 3;
const MAX_WAITERS: usize = 8192;

pub(crate) struct Waiter {
    pub mode: Mode,
    pub since: Millis,
    pub first_seq: u64,
    pub last_seq: u64,
    pub last_at: Millis,
    pub attempts: u32,
    /// The subscription through which it expects to be woken.
    pub listener: Option<(ClientId, Key)>,
    /// When its own timer would wake it.
    pub wakes_at: Option<Millis>,
    /// The clock has jumped since it fell asleep, so its own timer is late.
    pub has_overslept: bool,
    /// Its client may undo the attempt, so a release that finds nothing is to be expected.
    pub will_compensate: bool,
}

impl Waiter {
    pub fn new(mode: Mode, scene: &Scene) -> Self {
        let (since, seq) = (scene.now(), scene.moment.seq);
        Self {
            mode,
            since,
            first_seq: seq,
            last_seq: seq,
            last_at: since,
            attempts: 0,
            listener: None,
            wakes_at: None,
            has_overslept: false,
            will_compensate: false,
        }
    }
}

/// What a fair or multi lock tells its waiter may follow the client's clock, which no jump of ours
/// moves. For those, the moment that counts is when the key expires.
fn wake_time(op: &Operation, told: Option<Millis>, scene: &Scene) -> Option<Millis> {
    let by_timer = scene.now().saturating_add(told.filter(|&ttl| ttl >= 0)?);
    let expiry = || scene.cluster.deadline(scene.moment.node, op.shard, op.lock);
    let follows_client = matches!(op.kind, LockKind::Fair | LockKind::Multi);
    follows_client.then(expiry).flatten().or(Some(by_timer))
}

impl Lock {
    /// `None` if it is not waiting; otherwise whether it is known to wait without limit.
    pub fn wait_of(&self, owner: &[u8], ledger: &Ledger, cluster: &Cluster) -> Option<bool> {
        let (now, crowd) = (cluster.now(), self.crowd.as_deref()?);
        let waiter = crowd.waiters.get(owner)?;
        if let Some(told) = ledger.told(owner).filter(|told| told.reports_waits) {
            let (_, until) = told.wait.as_ref().filter(|(lock, _)| *lock == self.id.name)?;
            return until.is_none_or(|until| now <= until).then_some(until.is_none());
        }
        let polls = waiter.attempts >= POLLS_THAT_SHOW_WAITING && now - waiter.last_at <= POLL_GAP;
        let is_polling = polls && waiter.listener.is_none();
        (is_polling || crowd.live_listener(waiter, cluster).is_some()).then_some(false)
    }

    pub fn waiters<'a>(
        &'a self,
        ledger: &'a Ledger,
        cluster: &'a Cluster,
    ) -> impl Iterator<Item = &'a Key> {
        let all = self.crowd.iter().flat_map(|crowd| crowd.waiters.keys());
        all.filter(|owner| self.wait_of(owner, ledger, cluster).is_some())
    }

    /// Whether the owner's last attempt belongs to the wait that it is in now.
    fn goes_on(&self, owner: &[u8], scene: &Scene) -> bool {
        let Some(crowd) = &self.crowd else { return false };
        crowd.waiters.get(owner).is_some_and(|waiter| {
            scene.now() - waiter.last_at <= POLL_GAP
                || crowd.live_listener(waiter, scene.cluster).is_some()
                || self.wait_of(owner, scene.ledger, scene.cluster).is_some()
        })
    }

    pub fn refuse(&mut self, op: &Operation, told: Option<Millis>, scene: &mut Scene) {
        let (now, goes_on) = (scene.now(), self.goes_on(op.owner, scene));
        self.tally.failed_attempts += 1;
        self.releasers.retain(|releaser| *releaser != fingerprint(op.owner));
        // An owner that asks anew after its lease has ended does not think that it holds the lock.
        if let Some(index) = self.position(op.owner, &op.mode) {
            match &self.holds[index] {
                hold if hold.is_on_server() && hold.mode == op.mode && !scene.is_stale() => return,
                hold if !hold.is_on_server() && !hold.is_believed(now) => {
                    _ = self.holds.remove(index)
                }
                _ => {}
            }
        }
        self.thin_crowd(scene);
        let crowd = self.crowd();
        let index = match crowd.waiters.get_index_of(op.owner) {
            Some(index) if goes_on => index,
            _ => crowd.waiters.insert_full(op.owner.into(), Waiter::new(op.mode.clone(), scene)).0,
        };
        let Waiter { attempts, first_seq, .. } = crowd.waiters[index];
        if attempts > 0 && crowd.live_listener(&crowd.waiters[index], scene.cluster).is_none() {
            crowd.waiters[index].listener = crowd.pair(op.owner, first_seq);
        }
        let (owner, waiter) = crowd.waiters.get_index_mut(index).expect("it was just found");
        (waiter.attempts, waiter.last_at, waiter.last_seq) =
            (attempts.saturating_add(1), now, scene.moment.seq);
        waiter.wakes_at = wake_time(op, told, scene);
        (waiter.mode, waiter.has_overslept) = (op.mode.clone(), false);
        // Redlock libraries release after every failed attempt, even on a single master.
        waiter.will_compensate = op.kind == LockKind::Setnx;
        let owner = owner.clone();
        scene.note_attempt(&self.id, &owner, false);
        self.mark(Step::Refuse, &owner, scene);
        scene.ledger.trail.amend(|mark| mark.continues_wait = goes_on);
        if let Some(record) = scene.ledger.owners.get_mut(&owner) {
            record.awaits = Some(self.id.clone());
        }
    }

    /// Owners that tried once and left would otherwise pile up.
    fn thin_crowd(&mut self, scene: &mut Scene) {
        let count = self.crowd().waiters.len();
        if count < 64 || !count.is_power_of_two() {
            return;
        }
        let owners: Vec<Key> = self.crowd().waiters.keys().cloned().collect();
        let stays: Vec<bool> = owners.iter().map(|owner| self.goes_on(owner, scene)).collect();
        let mut stays = stays.into_iter();
        self.crowd().waiters.retain(|_, _| stays.next().unwrap_or(true));
        if self.crowd().waiters.len() >= MAX_WAITERS {
            let oldest = self.crowd().waiters.drain(..MAX_WAITERS / 2);
            if oldest.into_iter().any(|(_, waiter)| waiter.attempts > 1) {
                scene.ledger.findings.reach_limit("it keeps 8,192 waiters for each lock");
            }
        }
    }

    /// Returns whether the owner had been waiting until now.
    pub fn end_wait(&mut self, owner: &[u8], scene: &Scene) -> bool {
        let goes_on = self.goes_on(owner, scene);
        let waiter = self.crowd.as_mut().and_then(|crowd| crowd.waiters.shift_remove(owner));
        if let Some(waiter) = waiter.filter(|_| goes_on) {
            self.tally.waits.add(scene.now() - waiter.since);
        }
        goes_on
    }
}
