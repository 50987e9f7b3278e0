//! Commands that touch a lock's key without following its protocol.

use locksim_node::Millis;

use crate::hold::{Detail, Hold};
use crate::ledger::{Scene, needs_quorum};
use crate::lock::{Lock, Standing};
use crate::operation::{Act, Operation};
use crate::trace::{Probe, Trace};
use crate::{Cause, LockKind, Step};

impl Lock {
    pub fn touch(&mut self, step: &Probe, trace: &Trace, scene: &mut Scene) {
        let is_home = scene.moment.node == self.home || needs_quorum(scene.cluster);
        if step.name == "get" && !trace.is_script && !step.missed() {
            if self.standing == Standing::Presumed {
                self.standing = Standing::Read;
            }
        } else if !is_home {
        } else if step.removes() && !step.call.replicated {
            self.delete_nothing(step, trace, scene);
        } else if step.call.replicated
            && (step.sets_expiry() || matches!(step.name, "persist" | "getex"))
        {
            self.retime(step, scene);
        } else if step.call.replicated {
            self.overwrite(step, trace, scene);
        }
    }

    /// The hold of whoever sent a command that names no owner: the one among its arguments, or
    /// else the only one that used its connection.
    fn sender(&self, step: &Probe, trace: &Trace, scene: &Scene) -> Option<usize> {
        let current = || self.holds.iter().enumerate().rev().filter(|(_, h)| !h.is_superseded());
        let is_named = |hold: &Hold| {
            trace.args().any(|arg| arg == hold.owner())
                || (step.name == "hdel"
                    && step.second == hold.owner()
                    && hold.client == scene.client)
        };
        let is_on_line = |hold: &Hold| {
            hold.client == scene.client
                && self.kind == LockKind::Setnx
                && hold.loss.as_ref().is_none_or(|loss| !loss.ends_belief && hold.known > 0)
        };
        let named = current().find(|(_, hold)| is_named(hold));
        named.or_else(|| current().find(|(_, hold)| is_on_line(hold))).map(|(index, _)| index)
    }

    fn delete_nothing(&mut self, step: &Probe, trace: &Trace, scene: &mut Scene) {
        let sender = self.sender(step, trace, scene).filter(|_| self.standing == Standing::Sure);
        if let Some(index) =
            sender.filter(|&i| !self.holds[i].is_on_server() && self.holds[i].known > 0)
        {
            self.release_lost(index, scene);
        }
    }

    /// Whoever changes the expiry, the holder is taken to know: that is how `SETNX` gets its lease,
    /// and how a multi lock sets its members'.
    fn retime(&mut self, step: &Probe, scene: &mut Scene) {
        let (_, deadline) = self.read(&scene.ledger.masters, scene.cluster);
        let (now, is_sure) = (scene.now(), self.standing == Standing::Sure);
        let is_gone = scene.cluster.content(scene.moment.node, self.shard, step.key).is_none();
        for hold in self.holds.iter_mut().filter(|hold| hold.is_on_server()) {
            let extends = hold.lease_end.zip(deadline).is_some_and(|(old, new)| new > old);
            if extends && is_sure && self.kind == LockKind::Setnx {
                (hold.renewed_at, hold.client) = (Some(now), scene.client);
            }
            hold.lease_end = if is_gone { Some(now) } else { deadline };
        }
        self.reread(Cause::LeaseExpired, &Detail::None, scene);
    }

    fn overwrite(&mut self, step: &Probe, trace: &Trace, scene: &mut Scene) {
        let is_unlock = step.removes();
        let sender = self
            .sender(step, trace, scene)
            .filter(|_| self.standing != Standing::Read || trace.is_script);
        let before: Vec<usize> =
            (0..self.holds.len()).filter(|&i| self.holds[i].is_on_server()).collect();
        let (present, deadline) = self.read(&scene.ledger.masters, scene.cluster);
        let remains = |hold: &Hold| present.iter().any(|(owner, ..)| *owner == hold.owner());
        if let Some(index) = sender.filter(|&i| before.contains(&i) && !remains(&self.holds[i])) {
            self.mark(Step::Release, &self.holds[index].grant.owner, scene);
            return self.end_hold(index, scene);
        }
        let is_forced = trace.is_script && is_unlock && sender.is_none() && self.kind.is_hash();
        let cause = if is_forced { Cause::Forced } else { Cause::Deleted };
        self.reread(cause, &Detail::By(scene.client), scene);
        let sender =
            sender.filter(|&i| is_unlock && !before.contains(&i) && self.holds[i].known > 0);
        for &index in &before {
            self.settle_victim(index, sender, deadline, scene);
        }
        if let Some(index) = sender {
            self.release_lost(index, scene);
        }
    }

    fn settle_victim(
        &mut self,
        index: usize,
        thief: Option<usize>,
        deadline: Option<Millis>,
        scene: &mut Scene,
    ) {
        let hold = &mut self.holds[index];
        match (&mut hold.loss, thief) {
            (None, _) if self.kind == LockKind::Setnx => hold.lease_end = deadline,
            (None, _) => {}
            // Many libraries release with a bare `DEL` on whichever connection their pool gives.
            (Some(loss), None) => loss.ends_belief |= self.kind == LockKind::Setnx,
            (Some(_), Some(thief)) => {
                self.standing = Standing::Sure;
                self.report_foreign_release(thief, index, scene);
            }
        }
    }

    /// Tells whether an operation follows another layout than the one that holds the key.
    pub fn clashes_with(&self, op: &Operation) -> bool {
        op.act == Act::Clashed
            || (matches!(op.act, Act::Refused(_))
                && op.kind.is_hash() != self.kind.is_hash()
                && self.is_held())
    }
}
