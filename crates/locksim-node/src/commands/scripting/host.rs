//! What a running script may call, and on which keys.

use locksim_lua::{Host, ScriptFlags};

use crate::capacity::OUT_OF_MEMORY;
use crate::commands::prelude::*;
use crate::context::Origin;
use crate::routing::{Access, Misroute};
use crate::{Slot, table};

const REMEMBERED_KEYS: usize = 4;

pub(super) struct ScriptHost<'a, 'node> {
    cx: &'a mut Context<'node>,
    read_only: bool,
    replicating: bool,
    /// A script without flags is refused memory only until its first write.
    is_short_of_memory: bool,
    /// Scripts without a `#!lua` line may use any slot of this node.
    may_cross_slots: bool,
    slot: Option<Slot>,
    /// Keys that this node was just found to serve, to spare hashing them for each call.
    routed_keys: &'a [&'a [u8]],
}

impl<'a, 'node> ScriptHost<'a, 'node> {
    pub fn new(
        cx: &'a mut Context<'node>,
        flags: Option<ScriptFlags>,
        keys: &'a [&'a [u8]],
    ) -> Self {
        let read_only = cx.command.flags.contains(F::READONLY)
            || flags.is_some_and(|flags| flags.contains(ScriptFlags::NO_WRITES));
        let settled = cx.env.view().is_some_and(|view| view.migrating.is_empty());
        Self {
            read_only,
            replicating: true,
            is_short_of_memory: cx.node.was_full && flags.is_none(),
            may_cross_slots: flags
                .is_none_or(|flags| flags.contains(ScriptFlags::ALLOW_CROSS_SLOT_KEYS)),
            slot: (!keys.is_empty() || cx.bound_to_slot).then_some(cx.shard),
            routed_keys: if settled { &keys[..keys.len().min(REMEMBERED_KEYS)] } else { &[] },
            cx,
        }
    }

    fn resolve(&self, words: &[&[u8]]) -> Result<&'static Command> {
        let command = table::resolve(words, self.cx.node.mode)
            .map_err(|_| Error::new("ERR Unknown Redis command called from script"))?;
        let wrong_arity = Error::new("ERR Wrong number of args calling Redis command from script");
        if command.accepts(words.len()) { Ok(command) } else { Err(wrong_arity) }
    }

    fn admit(&mut self, words: &[&[u8]]) -> Result<&'static Command> {
        let command = self.resolve(words)?;
        if command.flags.contains(F::NOSCRIPT) {
            return Err(Error::new("ERR This Redis command is not allowed from script"));
        }
        self.cx.node.authorize(self.cx.env, self.cx.client_id, command, words, Origin::Script)?;
        if self.read_only && command.flags.intersects(F::WRITE | F::MAY_REPLICATE) {
            return Err(Error::new("ERR Write commands are not allowed from read-only scripts."));
        }
        if command.flags.contains(F::WRITE)
            && let Some(error) = self.cx.node.write_ban(self.cx.env)
        {
            return Err(error);
        }
        if self.is_short_of_memory && command.flags.contains(F::DENYOOM)
            || self.cx.node.would_overdraw(command)
        {
            return Err(OUT_OF_MEMORY);
        }
        if self.cx.in_cluster() {
            self.enter_slot(command, words)?;
        }
        self.is_short_of_memory &= !command.flags.contains(F::WRITE);
        Ok(command)
    }

    fn enter_slot(&mut self, command: &Command, words: &[&[u8]]) -> Result<()> {
        let slot = if command.keys.only(words).is_some_and(|key| self.routed_keys.contains(&key)) {
            self.slot
        } else {
            let (cx, keys) = (&*self.cx, command.keys.pick(words));
            let access = Access::new(&cx.client().session, command.flags, false);
            cx.node.route(cx.env, &keys, access).map_err(|why| misrouted(command, why))?
        };
        let Some(slot) = slot else { return Ok(()) };
        if *self.slot.get_or_insert(slot) != slot && !self.may_cross_slots {
            return Err(Error::new(
                "ERR Script attempted to access keys that do not hash to the same slot",
            ));
        }
        self.cx.shard = slot;
        Ok(())
    }
}

impl Host for ScriptHost<'_, '_> {
    fn call(&mut self, argv: &[&[u8]]) -> Reply {
        match self.admit(argv) {
            Ok(command) => self.cx.invoke_nested(command, argv, self.replicating),
            Err(error) => {
                let command = table::resolve(argv, self.cx.node.mode).ok();
                self.cx.node.stats.count_rejection(command, &error);
                error.into()
            }
        }
    }

    fn set_replication(&mut self, enabled: bool) {
        self.replicating = enabled;
    }

    fn check_command(&mut self, argv: &[&[u8]]) -> Result<bool> {
        let command = table::resolve(argv, self.cx.node.mode)
            .map_err(|_| Error::new("ERR Invalid command passed to redis.acl_check_cmd()"))?;
        let wrong_arity = Error::new("ERR Wrong number of args for redis.acl_check_cmd()");
        let is_allowed = || self.cx.client().user.denial(command, argv).is_none();
        command.accepts(argv.len()).then(is_allowed).ok_or(wrong_arity)
    }
}

fn misrouted(command: &Command, why: Misroute) -> Error {
    let name = command.name;
    match why {
        Misroute::CrossSlot => format!(
            "ERR Command '{name}' in script attempted to access keys that don't hash to the same slot"
        )
        .into(),
        Misroute::Split => format!(
            "ERR Unable to execute command '{name}' in script because undeclared keys \
             were accessed during rehashing of the slot"
        )
        .into(),
        Misroute::ClusterDown => {
            Error::new("ERR Script attempted to access a key while the cluster is down")
        }
        Misroute::Ask(..) | Misroute::Moved(..) => {
            Error::new("ERR Script attempted to access a non local key in a cluster node")
        }
    }
}
