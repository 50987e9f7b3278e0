//! Running Lua: scripts, functions, and what the two share.

mod functions;
mod host;
mod payload;
mod scripts;

use host::ScriptHost;
use locksim_lua::{Invocation, ScriptFlags};

use super::prelude::*;
use crate::Node;

/// The traits of every command that runs Lua.
const RUNS: F = F::NOSCRIPT.union(F::STALE).union(F::SKIP_MONITOR).union(F::NO_MANDATORY_KEYS);

pub(super) fn commands() -> Vec<Command> {
    scripts::commands().into_iter().chain(functions::commands()).collect()
}

impl Node {
    /// Whether a request runs Lua that has flags, and `no-writes` is not among them.
    pub(crate) fn script_declares_writes(&mut self, command: &Command, words: &[&[u8]]) -> bool {
        let flags = self.declared_flags(command, words);
        flags.is_some_and(|flags| !flags.contains(ScriptFlags::NO_WRITES))
    }

    /// Whether a request runs Lua that has flags, and none that lets it run on a full node.
    pub(crate) fn script_needs_memory(&mut self, command: &Command, words: &[&[u8]]) -> bool {
        let flags = self.declared_flags(command, words);
        flags.is_some_and(|it| !it.intersects(ScriptFlags::NO_WRITES | ScriptFlags::ALLOW_OOM))
    }

    /// Whether a request runs Lua that has not promised to write nothing.
    pub(crate) fn script_may_write(&mut self, command: &Command, words: &[&[u8]]) -> bool {
        command.flags.contains(RUNS)
            && match self.declared_flags(command, words) {
                Some(flags) => !flags.contains(ScriptFlags::NO_WRITES),
                None => !command.flags.contains(F::READONLY),
            }
    }

    fn declared_flags(&mut self, command: &Command, words: &[&[u8]]) -> Option<ScriptFlags> {
        match command.name {
            "eval" | "eval_ro" if words[1].starts_with(b"#!") => {
                self.engine().load_evictable(words[1]).ok().and_then(|script| script.flags())
            }
            "evalsha" | "evalsha_ro" => self.engine().find(words[1]).and_then(|it| it.flags()),
            "fcall" | "fcall_ro" => self.functions().find(words[1]).map(|it| it.function.flags),
            _ => None,
        }
    }
}

fn take_keys<'a>(args: &mut Args<'a>, count: i64) -> Result<&'a [&'a [u8]]> {
    let count =
        usize::try_from(count).map_err(|_| Error::new("ERR Number of keys can't be negative"))?;
    args.take(count).ok_or(Error::new("ERR Number of keys can't be greater than number of args"))
}

/// Lets `run` call Lua code, whose commands this node then serves.
fn serve(
    cx: &mut Context,
    flags: Option<ScriptFlags>,
    (keys, args): (&[&[u8]], &[&[u8]]),
    run: impl FnOnce(Invocation) -> Reply,
) -> Result<Reply> {
    if let Some(flags) = flags {
        check_flags(cx, flags)?;
    }
    let (seed, shard) = (cx.env.random().u64(..), cx.shard);
    let host = &mut ScriptHost::new(cx, flags, keys);
    let reply = run(Invocation { keys, args, seed, host });
    cx.shard = shard;
    Ok(reply)
}

fn check_flags(cx: &Context, flags: ScriptFlags) -> Result<()> {
    let refusal = if flags.contains(ScriptFlags::NO_CLUSTER) && cx.in_cluster() {
        "ERR Can not run script on cluster, 'no-cluster' flag is set."
    } else if !flags.contains(ScriptFlags::NO_WRITES) && cx.command.flags.contains(F::READONLY) {
        "ERR Can not execute a script with write flag using *_ro command."
    } else {
        return Ok(());
    };
    Err(Error::new(refusal))
}

/// The row of `SCRIPT KILL` or `FUNCTION KILL`. Lua code ends within the step that starts it, so
/// no other request ever finds any running.
fn kill(name: &'static str) -> Command {
    command(name, 2, F::NOSCRIPT | F::ALLOW_BUSY, Keys::NONE, |_, _| {
        Err(Error::new("NOTBUSY No scripts in execution right now."))
    })
    .tips("request_policy:all_shards response_policy:one_succeeded")
}

/// Accepts `SYNC`, `ASYNC` or nothing, which all mean the same here.
fn skip_flush_mode(mut args: Args) -> Result<()> {
    if !args.is_empty() {
        args.choice(&[("sync", ()), ("async", ())])?;
    }
    args.finish()
}
