//! How virtual time relates to real time, which is an input like any other.

use std::collections::{BTreeMap, BTreeSet};

use locksim_cluster::TimerId;
use locksim_node::{ClientId, Millis};
use serde::{Deserialize, Serialize};

use crate::{ActionError, World};

/// The last millisecond of the year 9999, past which clients' date types give up.
const END_OF_TIME: Millis = 253_402_300_799_999;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum ClockMode {
    /// It follows real time, and can also be advanced.
    #[default]
    Real,
    /// It moves only when advanced.
    Manual,
}

#[derive(Clone, Copy)]
pub(crate) enum Alarm {
    Timeout(ClientId),
    ReleaseRequest(ClientId),
    ReleaseReplies(ClientId),
    WakeUp,
}

/// A blocked command's time limit, which ends in virtual or in real time, whichever is first.
#[derive(Clone, Copy)]
pub(crate) struct Timeout {
    pub alarm: TimerId,
    real_deadline: Millis,
}

pub(crate) struct Clock {
    pub mode: ClockMode,
    /// The virtual time that the world is moving to.
    pub horizon: Millis,
    /// A rule has just moved the horizon, in the middle of a connection's requests.
    pub is_jumping: bool,
    /// Real time, from any origin.
    pub real: Millis,
    pub alarms: BTreeMap<TimerId, Alarm>,
    real_timeouts: BTreeSet<(Millis, ClientId)>,
}

impl Clock {
    pub fn new(mode: ClockMode, horizon: Millis) -> Self {
        let (alarms, real_timeouts) = Default::default();
        Self { mode, horizon, is_jumping: false, real: 0, alarms, real_timeouts }
    }

    pub fn advance(&mut self, span: Millis) -> Result<(), ActionError> {
        let horizon = self.horizon.saturating_add(span.max(0));
        self.horizon =
            Some(horizon).filter(|&at| at <= END_OF_TIME).ok_or(ActionError::EndOfTime)?;
        Ok(())
    }
}

impl World {
    /// Tells the world how many real milliseconds have passed since it was made.
    pub fn tick(&mut self, real: Millis) {
        let passed = real - self.clock.real;
        if passed <= 0 {
            return;
        }
        self.clock.real = real;
        if self.clock.mode == ClockMode::Real {
            self.clock.horizon += passed;
        }
        self.share_wall_time();
        self.settle();
        self.save_if_due();
        while let Some(&(deadline, id)) = self.clock.real_timeouts.first()
            && deadline <= real
        {
            self.clock.real_timeouts.pop_first();
            self.time_out_in_real_time(id);
            self.settle();
        }
        if !self.awaited.is_empty() {
            self.answer_awaiters();
            self.settle();
        }
        self.serve_control();
    }

    /// The real time at which [`Self::tick`] next has work.
    pub fn next_tick(&self) -> Option<Millis> {
        let Clock { mode, real, real_timeouts, .. } = &self.clock;
        let timer = self.cluster.next_deadline().filter(|_| *mode == ClockMode::Real);
        let timer = timer.map(|at| real.saturating_add(at - self.now()));
        let awaited = self.awaited.iter().map(|awaited| awaited.real_deadline);
        awaited
            .chain(timer)
            .chain(self.next_save)
            .chain(real_timeouts.first().map(|&(deadline, _)| deadline))
            .min()
    }

    /// Moves virtual time to `at`, for a driver whose clients keep their timers in virtual time.
    pub fn run_until(&mut self, at: Millis) {
        self.clock.horizon = self.clock.horizon.max(at);
        self.settle();
    }

    /// Advances by `span`, but stops as soon as a client has something to react to. A harness calls it
    /// for every timer of its clients, so it stays out of the history.
    pub(crate) fn step(&mut self, span: Millis) -> Result<Millis, ActionError> {
        self.clock.advance(span)?;
        self.prepare_wake_ups(true);
        let goal = std::mem::replace(&mut self.clock.horizon, self.cluster.now());
        // A waiter that is always told to retry at once must not keep time from moving.
        self.settle();
        let before = self.outbox.news_for_clients();
        while self.now() < goal && self.outbox.news_for_clients() == before {
            self.run_until(self.cluster.next_deadline().map_or(goal, |next| next.min(goal)));
        }
        Ok(self.now())
    }

    /// Replication that would have arrived within the timeout does, so `WAIT` tells the truth.
    fn time_out_in_real_time(&mut self, id: ClientId) {
        let connection = &self.connections[&id];
        if let Some(timeout) = connection.timeout {
            self.cluster.hasten_replication(connection.node, timeout.alarm.at - self.now());
            self.drain_cluster();
        }
        if self.connections.get(&id).is_some_and(|connection| connection.timeout.is_some()) {
            self.time_out(id);
        }
    }

    pub(crate) fn set_alarm(&mut self, after: Millis, alarm: Alarm) -> TimerId {
        let timer = self.cluster.set_alarm(self.now().saturating_add(after));
        self.clock.alarms.insert(timer, alarm);
        timer
    }

    pub(crate) fn cancel_alarm(&mut self, timer: Option<TimerId>) {
        if let Some(timer) = timer {
            self.cluster.cancel_alarm(timer);
            self.clock.alarms.remove(&timer);
        }
    }

    pub(crate) fn arm_timeout(&mut self, id: ClientId, span: Millis) -> Timeout {
        // Real time is rounded down, and a timeout must not end early.
        let rounding = Millis::from(self.clock.mode == ClockMode::Real);
        let alarm = self.set_alarm(span.saturating_add(rounding), Alarm::Timeout(id));
        let real_deadline = self.clock.real.saturating_add(span).saturating_add(1);
        self.clock.real_timeouts.insert((real_deadline, id));
        Timeout { alarm, real_deadline }
    }

    pub(crate) fn disarm_timeout(&mut self, id: ClientId) {
        if let Some(timeout) = self.connections.get_mut(&id).and_then(|c| c.timeout.take()) {
            self.cancel_alarm(Some(timeout.alarm));
            self.clock.real_timeouts.remove(&(timeout.real_deadline, id));
        }
    }
}
