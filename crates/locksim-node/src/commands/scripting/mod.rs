//! `EVAL` in its four forms, and `SCRIPT`.

mod host;

use host::ScriptHost;
use locksim_lua::{Engine, Script, ScriptFlags};

use super::prelude::*;
use crate::Node;
use crate::table::container;

const NO_SCRIPT: Error = Error::new("NOSCRIPT No matching script. Please use EVAL.");
const SHA_DIGITS: usize = 40;

pub(super) fn commands() -> Vec<Command> {
    let run = F::NOSCRIPT | F::STALE | F::SKIP_MONITOR | F::NO_MANDATORY_KEYS;
    let keys = Keys::NONE.counted_at(2, 1);
    let subcommands = vec![
        command("script|load", 3, F::NOSCRIPT | F::STALE, Keys::NONE, load)
            .tips("request_policy:all_nodes response_policy:all_succeeded"),
        command("script|exists", -3, F::NOSCRIPT, Keys::NONE, exists)
            .tips("request_policy:all_shards response_policy:agg_logical_and"),
        command("script|flush", -2, F::NOSCRIPT, Keys::NONE, flush)
            .tips("request_policy:all_nodes response_policy:all_succeeded"),
        command("script|kill", 2, F::NOSCRIPT | F::ALLOW_BUSY, Keys::NONE, kill)
            .tips("request_policy:all_shards response_policy:one_succeeded"),
    ];
    vec![
        command("eval", -3, run, keys, eval),
        command("eval_ro", -3, run | F::READONLY, keys, eval),
        command("evalsha", -3, run, keys, eval_sha),
        command("evalsha_ro", -3, run | F::READONLY, keys, eval_sha),
        container("script", subcommands).in_family("scripting", F::UNRECORDED),
    ]
}

impl Node {
    fn engine(&mut self) -> &mut Engine {
        self.scripts.get_or_insert_default()
    }

    /// Whether a request runs a script whose `#!lua` line does not promise `no-writes`.
    pub(crate) fn script_declares_writes(&mut self, command: &Command, words: &[&[u8]]) -> bool {
        let script = match command.name {
            "eval" | "eval_ro" if words[1].starts_with(b"#!") => self.engine().load(words[1]).ok(),
            "evalsha" | "evalsha_ro" => self.engine().find(words[1]),
            _ => None,
        };
        script.and_then(|script| script.flags()).is_some_and(|flags| !flags.no_writes)
    }
}

fn eval(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let body = args.word()?;
    let keys = take_keys(&mut args)?;
    let script = cx.node.engine().load(body)?;
    run(cx, &script, keys, args.rest())
}

fn eval_sha(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let sha = args.word()?;
    if sha.len() != SHA_DIGITS {
        return Err(NO_SCRIPT);
    }
    let keys = take_keys(&mut args)?;
    let script = cx.node.engine().find(sha).ok_or(NO_SCRIPT)?;
    run(cx, &script, keys, args.rest())
}

fn take_keys<'a>(args: &mut Args<'a>) -> Result<&'a [&'a [u8]]> {
    let count = usize::try_from(args.int()?)
        .map_err(|_| Error::new("ERR Number of keys can't be negative"))?;
    args.take(count).ok_or(Error::new("ERR Number of keys can't be greater than number of args"))
}

fn run(cx: &mut Context, script: &Script, keys: &[&[u8]], args: &[&[u8]]) -> Result<Reply> {
    if let Some(flags) = script.flags() {
        check_flags(cx, flags)?;
    }
    let (seed, shard) = (cx.env.random().u64(..), cx.shard);
    let mut engine = cx.node.scripts.take().unwrap_or_default();
    let mut host = ScriptHost::new(cx, script.flags(), keys.first().copied());
    let reply = engine.run(script, keys, args, seed, &mut host);
    (cx.node.scripts, cx.shard) = (Some(engine), shard);
    Ok(reply)
}

fn check_flags(cx: &Context, flags: ScriptFlags) -> Result<()> {
    let refusal = if flags.no_cluster && cx.in_cluster() {
        "ERR Can not run script on cluster, 'no-cluster' flag is set."
    } else if !flags.no_writes && cx.command.flags.contains(F::READONLY) {
        "ERR Can not execute a script with write flag using *_ro command."
    } else {
        return Ok(());
    };
    Err(Error::new(refusal))
}

fn load(cx: &mut Context, mut args: Args) -> Result<Reply> {
    Ok(Reply::bulk(cx.node.engine().load(args.word()?)?.sha()))
}

fn exists(cx: &mut Context, args: Args) -> Result<Reply> {
    let engine = cx.node.engine();
    let known = args.rest().iter().map(|sha| Reply::count(engine.find(sha).is_some()));
    Ok(Reply::Array(known.collect()))
}

fn flush(cx: &mut Context, mut args: Args) -> Result<Reply> {
    if !args.is_empty() {
        args.choice(&[("sync", ()), ("async", ())])
            .and_then(|()| args.finish())
            .map_err(|_| Error::new("ERR SCRIPT FLUSH only support SYNC|ASYNC option"))?;
    }
    cx.node.flush_scripts();
    Ok(Reply::OK)
}

/// A script ends within the step that starts it, so no other request ever finds one running.
fn kill(_: &mut Context, _: Args) -> Result<Reply> {
    Err(Error::new("NOTBUSY No scripts in execution right now."))
}
