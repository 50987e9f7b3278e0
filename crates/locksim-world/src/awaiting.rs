//! `AWAIT`: askers that wait for a lock to be held, free or waited for.

use locksim_cluster::{Span, Text};
use locksim_node::{ClientId, Millis};

use crate::answer::as_reply;
use crate::{ActionError, Answer, Condition, LockState, World};

pub(crate) type Outcome = Result<Answer, ActionError>;

pub(crate) enum Asker {
    Control(ClientId),
    Callback(Box<dyn FnOnce(Outcome)>),
}

pub(crate) struct Awaited {
    condition: Condition,
    pub real_deadline: Millis,
    asker: Asker,
}

impl World {
    pub(crate) fn check(&self, condition: &Condition) -> Outcome {
        let Condition { state, lock, count, within } = condition;
        let status = self.observer.lock(lock, &self.cluster);
        let holds: i64 = status.iter().flat_map(|lock| &lock.holders).map(|h| h.count).sum();
        let (holds, waiters) = (holds.unsigned_abs(), status.map_or(0, |lock| lock.waiters.len()));
        let is_met = match state {
            LockState::Held => holds >= *count,
            LockState::Free => holds == 0,
            LockState::Waiting => waiters as u64 >= *count,
        };
        is_met.then_some(Answer::Done).ok_or_else(|| {
            let (lock, within) = (Text(lock), Span(*within));
            let times = if *count > 1 { format!(" {count}") } else { String::new() };
            ActionError::TimedOut(format!(
                "AWAIT {state} {lock}{times} timed out after {within}; it has {holds} holds and {waiters} waiters"
            ))
        })
    }

    pub(crate) fn begin_awaiting(&mut self, condition: Condition, asker: Asker) {
        if let Asker::Control(id) = asker {
            self.connections[&id].suspended = true;
        }
        let real_deadline = self.clock.real.saturating_add(condition.within).saturating_add(1);
        self.awaited.push(Awaited { condition, real_deadline, asker });
        self.answer_awaiters();
    }

    pub(crate) fn answer_awaiters(&mut self) {
        for awaited in std::mem::take(&mut self.awaited) {
            let outcome = self.check(&awaited.condition);
            match awaited.asker {
                Asker::Control(id) if !self.connections.contains_key(&id) => {}
                _ if outcome.is_err() && self.clock.real < awaited.real_deadline => {
                    self.awaited.push(awaited)
                }
                Asker::Callback(callback) => callback(outcome),
                Asker::Control(id) => {
                    self.connections[&id].suspended = false;
                    self.answer(id, as_reply(outcome));
                    self.wake(id);
                }
            }
        }
    }
}
