//! `CLIENT PAUSE`: requests wait, unanswered, until it ends.

use crate::blocking::{Awaited, Block};
use crate::dispatch::Request;
use crate::table::Flags;
use crate::{ClientId, Command, Environment, Millis, Node};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pause {
    pub until: Millis,
    /// Otherwise only what might reach a replica waits.
    pub holds_reads: bool,
}

impl Node {
    /// A pause that is under way can only grow.
    pub(crate) fn extend_pause(&mut self, new: Pause, now: Millis) {
        let old = self.pause.filter(|old| old.until > now).unwrap_or(new);
        let (until, holds_reads) = (old.until.max(new.until), old.holds_reads || new.holds_reads);
        self.pause = Some(Pause { until, holds_reads });
    }

    /// The pause that holds this request back, if any.
    pub(crate) fn pause_for(
        &mut self,
        id: ClientId,
        request: &Request,
        now: Millis,
    ) -> Option<Pause> {
        let pause = self.pause.filter(|pause| pause.until > now)?;
        let is_held = pause.holds_reads
            || self.any_command(id, request.command, &request.argv.words(), Self::may_replicate);
        (is_held && !self.clients[&id].session.monitoring).then_some(pause)
    }

    pub(crate) fn may_replicate(&mut self, command: &Command, words: &[&[u8]]) -> bool {
        command.flags.intersects(Flags::WRITE | Flags::MAY_REPLICATE)
            || self.script_may_write(command, words)
    }

    pub(crate) fn postpone(
        &mut self,
        env: &mut dyn Environment,
        id: ClientId,
        request: Request,
        pause: Pause,
    ) {
        let timeout = Some(pause.until.saturating_sub(env.now()));
        self.start_block(env, id, request, Block { awaited: Awaited::End(pause), timeout });
    }

    /// A client has waited for all of `awaited`, if only in real time, so that pause is over. If
    /// it has been extended, everyone starts to wait again.
    pub(crate) fn outlast(&mut self, env: &mut dyn Environment, awaited: Pause) {
        self.pause.take_if(|pause| pause.until <= awaited.until);
        self.resubmit_postponed(env);
    }

    pub(crate) fn resubmit_postponed(&mut self, env: &mut dyn Environment) {
        if env.upstream().is_none() {
            self.expire_keys(env);
        }
        for id in std::mem::take(&mut self.postponed) {
            if let Some(request) = self.take_block(id) {
                env.resume(id);
                self.execute(env, id, request.argv);
            }
        }
    }
}
