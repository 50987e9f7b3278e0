//! An actor's steps, round after round.

use locksim_world::{Fact, Millis, Text};

use super::{Exit, Failure, Grant, Locker, Presence, Request, Watchdog};
use crate::scenario::{Actor, LockSpec, LockType, Step};
use crate::truth::{Ending, Throw, TrueHold};

/// One level of a lock that the actor is in.
struct Level {
    grant: Grant,
    /// Its place among the true holds, which re-entries share.
    hold: usize,
    is_renewed: bool,
    /// The step that will unlock it, in this round.
    unlock_at: Option<usize>,
}

pub(super) struct Routine<'a, L> {
    me: &'a Presence,
    locker: &'a L,
    watchdog: &'a Watchdog,
    actor: &'a Actor,
    levels: Vec<Level>,
}

impl<'a, L: Locker> Routine<'a, L> {
    pub fn new(me: &'a Presence, locker: &'a L, watchdog: &'a Watchdog, actor: &'a Actor) -> Self {
        Self { me, locker, watchdog, actor, levels: Vec::new() }
    }

    pub async fn run(mut self) -> Exit {
        for _ in 0..self.actor.repeat {
            let mut index = 0;
            while let Some(step) = self.actor.steps.get(index) {
                if *step == Step::Crash {
                    return Exit::Crashed;
                }
                index = match self.perform(index).await {
                    Ok(next) => next,
                    Err(failure) => {
                        self.throw(step, &failure);
                        break;
                    }
                };
                self.me.work(0).await;
            }
            self.end_round().await;
        }
        Exit::Finished
    }

    /// Returns the step to go on with.
    async fn perform(&mut self, index: usize) -> Result<usize, Failure> {
        let steps = &self.actor.steps;
        match &steps[index] {
            Step::Lock(spec) => {
                let unlock_at = Step::matching_unlock(steps, index);
                if !self.lock(spec, unlock_at).await? {
                    return Ok(unlock_at.map_or(steps.len(), |unlock| unlock + 1));
                }
            }
            Step::Unlock(key) => self.unlock(key).await?,
            Step::ForceUnlock(key) => self.force(key).await?,
            Step::Work(span) => self.me.work(*span).await,
            Step::Write { resource, fenced } => self.write(resource, *fenced)?,
            Step::Pause(span) => {
                self.me.with(|stage| stage.pause(self.me.index, *span));
                self.me.sleep(*span).await;
            }
            Step::Crash => {}
        }
        Ok(index + 1)
    }

    async fn lock(&mut self, spec: &LockSpec, unlock_at: Option<usize>) -> Result<bool, Failure> {
        let (kind, is_renewed) = (spec.kind.unwrap_or(self.actor.kind), spec.lease.is_none());
        let (lease, only_reads) =
            (spec.lease.unwrap_or(self.actor.tuning.watchdog), kind == LockType::Read);
        let deadline = spec.wait.map(|wait| self.me.now() + wait);
        self.me.with(|stage| {
            stage.truth.blocked_on[self.me.index] =
                deadline.is_none().then(|| (spec.key.clone(), only_reads));
            stage.busy_until = stage.busy_until.max(deadline.unwrap_or(0));
        });
        let outcome = self.locker.acquire(Request { key: &spec.key, kind, lease, deadline }).await;
        self.me.with(|stage| stage.truth.blocked_on[self.me.index] = None);
        let Some(grant) = outcome? else { return Ok(false) };
        let is_renewed =
            is_renewed && self.actor.scripts.as_ref().is_none_or(|scripts| scripts.renew.is_some());
        if is_renewed {
            self.watchdog.watch(&grant);
            self.me.with(|stage| stage.tell(&grant.owner, Fact::Renews(grant.key.clone())));
        }
        let outer = self
            .levels
            .iter()
            .find(|level| (&level.grant.key, level.grant.kind) == (&grant.key, kind));
        let (actor, lock, from) = (self.me.name(), spec.key.clone(), self.me.now());
        let hold = outer.map(|level| level.hold).unwrap_or_else(|| {
            let hold = TrueHold {
                actor,
                lock,
                only_reads,
                from,
                until: Millis::MAX,
                ending: Ending::Kept,
                is_leaked: false,
                token: grant.token,
            };
            self.me.with(|stage| {
                stage.truth.holds.push(hold);
                stage.truth.holds.len() - 1
            })
        });
        self.me.with(|stage| stage.truth.holds[hold].is_leaked = false);
        self.levels.push(Level { grant, hold, is_renewed, unlock_at });
        Ok(true)
    }

    async fn unlock(&mut self, key: &[u8]) -> Result<(), Failure> {
        let level = self
            .levels
            .iter()
            .rposition(|level| level.grant.key == key)
            .map(|at| self.levels.remove(at));
        let ended = level
            .as_ref()
            .map(|level| level.hold)
            .filter(|&hold| self.levels.iter().all(|l| l.hold != hold));
        let grant = level.map_or_else(|| self.imagined(key), |level| level.grant);
        self.end(ended, Ending::Unanswered);
        let outcome = self.locker.release(&grant).await;
        if ended.is_some() || outcome != Ok(true) {
            self.watchdog.forget(&grant);
        }
        let was_held = outcome?;
        self.end(ended, Ending::Answered { at: self.me.now(), was_held });
        was_held.then_some(()).ok_or(Failure::NotHeld)
    }

    fn end(&self, hold: Option<usize>, ending: Ending) {
        self.me.with(|stage| {
            let now = stage.now();
            if let Some(hold) = hold.map(|hold| &mut stage.truth.holds[hold]) {
                (hold.until, hold.ending) = (hold.until.min(now), ending);
            }
        });
    }

    /// What the actor sends to release a lock that it never took.
    fn imagined(&self, key: &[u8]) -> Grant {
        let (kind, owner, lease) =
            (self.actor.kind, self.locker.owner(), self.actor.tuning.watchdog);
        Grant { key: key.to_vec(), kind, owner, lease, sent_at: 0, token: None }
    }

    async fn force(&mut self, key: &[u8]) -> Result<(), Failure> {
        for level in self.levels.extract_if(.., |level| level.grant.key == key).collect::<Vec<_>>()
        {
            self.watchdog.forget(&level.grant);
            self.end(Some(level.hold), Ending::Unanswered);
        }
        // Nobody is at work under a leaked lock, so forcing it open takes it from nobody.
        self.me.with(|stage| {
            let now = stage.now();
            let leaked =
                stage.truth.holds.iter_mut().filter(|hold| hold.is_leaked && hold.lock == key);
            leaked.for_each(|hold| hold.until = hold.until.min(now));
        });
        self.locker.force(key, self.actor.kind).await
    }

    fn write(&self, resource: &[u8], is_fenced: bool) -> Result<(), Failure> {
        let (name, holds) =
            (self.me.name(), self.levels.iter().map(|level| level.hold).collect::<Vec<_>>());
        self.me.with(|stage| {
            let now = stage.now();
            stage.truth.write(resource, &holds, is_fenced, now).map_err(Failure::Error)?;
            stage.world.note(format!("{name} writes {}", Text(resource)));
            Ok(())
        })
    }

    fn throw(&self, step: &Step, failure: &Failure) {
        let throw = Throw {
            actor: self.me.name(),
            at: self.me.now(),
            step: step.to_string(),
            cause: failure.to_string(),
        };
        self.me.with(|stage| {
            stage.world.note(format!("{}: {} threw: {}", throw.actor, throw.step, throw.cause));
            stage.busy_until = stage.busy_until.max(throw.at);
            stage.truth.throws.push(throw);
        });
    }

    /// The unlocks that a throw skipped run as a `finally` would. A lease that is left to run out
    /// ends its hold when it does.
    async fn end_round(&mut self) {
        while let Some(level) = self.levels.iter_mut().rev().find(|level| level.unlock_at.is_some())
        {
            let (key, step) = (level.grant.key.clone(), level.unlock_at.take());
            if let Some((Err(failure), step)) = Some(self.unlock(&key).await).zip(step) {
                self.throw(&self.actor.steps[step], &failure);
            }
        }
        self.me.with(|stage| {
            self.levels.iter().for_each(|level| stage.truth.holds[level.hold].is_leaked = true)
        });
        let renewed: Vec<usize> =
            self.levels.iter().filter(|level| level.is_renewed).map(|level| level.hold).collect();
        for Level { grant, hold, .. } in
            self.levels.extract_if(.., |level| !renewed.contains(&level.hold))
        {
            self.me.with(|stage| {
                stage.truth.holds[hold].until = stage.now().max(grant.sent_at + grant.lease)
            });
        }
    }
}
