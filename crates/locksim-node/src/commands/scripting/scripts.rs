//! `EVAL` in its four forms, and `SCRIPT`.

use locksim_lua::{Engine, Script};

use super::{RUNS, kill, serve, skip_flush_mode, take_keys};
use crate::Node;
use crate::commands::prelude::*;
use crate::table::container;

const NO_SCRIPT: Error = Error::new("NOSCRIPT No matching script. Please use EVAL.");
const SHA_DIGITS: usize = 40;

pub(super) fn commands() -> Vec<Command> {
    let keys = Keys::NONE.counted_at(2, 1);
    let subcommands = vec![
        command("script|load", 3, F::NOSCRIPT | F::STALE, Keys::NONE, load).tips(ON_ALL_NODES),
        command("script|exists", -3, F::NOSCRIPT, Keys::NONE, exists)
            .tips("request_policy:all_shards response_policy:agg_logical_and"),
        command("script|flush", -2, F::NOSCRIPT, Keys::NONE, flush).tips(ON_ALL_NODES),
        command("script|debug", 3, F::NOSCRIPT, Keys::NONE, debug),
        kill("script|kill"),
    ];
    vec![
        command("eval", -3, RUNS, keys, eval),
        command("eval_ro", -3, RUNS | F::READONLY, keys, eval),
        command("evalsha", -3, RUNS, keys, eval_sha),
        command("evalsha_ro", -3, RUNS | F::READONLY, keys, eval_sha),
        container("script", subcommands).in_family("scripting", F::UNRECORDED),
    ]
}

impl Node {
    pub(super) fn engine(&mut self) -> &mut Engine {
        self.scripts.get_or_insert_default()
    }
}

fn eval(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (body, key_count) = (args.word()?, args.int()?);
    let keys = take_keys(&mut args, key_count)?;
    let script = cx.node.engine().load_evictable(body)?;
    run(cx, &script, keys, args.rest())
}

fn eval_sha(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let sha = args.word()?;
    if sha.len() != SHA_DIGITS {
        return Err(NO_SCRIPT);
    }
    let key_count = args.int()?;
    let keys = take_keys(&mut args, key_count)?;
    let script = cx.node.engine().find(sha).ok_or(NO_SCRIPT)?;
    run(cx, &script, keys, args.rest())
}

fn run(cx: &mut Context, script: &Script, keys: &[&[u8]], args: &[&[u8]]) -> Result<Reply> {
    let mut engine = cx.node.scripts.take().unwrap_or_default();
    let outcome = serve(cx, script.flags(), (keys, args), |call| engine.run(script, call));
    cx.node.scripts = Some(engine);
    outcome
}

fn load(cx: &mut Context, mut args: Args) -> Result<Reply> {
    Ok(Reply::bulk(cx.node.engine().load(args.word()?)?.sha()))
}

fn exists(cx: &mut Context, args: Args) -> Result<Reply> {
    let engine = cx.node.engine();
    let known = args.rest().iter().map(|sha| Reply::count(engine.find(sha).is_some()));
    Ok(Reply::Array(known.collect()))
}

fn flush(cx: &mut Context, args: Args) -> Result<Reply> {
    skip_flush_mode(args)
        .map_err(|_| Error::new("ERR SCRIPT FLUSH only support SYNC|ASYNC option"))?;
    cx.node.flush_scripts();
    Ok(Reply::OK)
}

fn debug(_: &mut Context, mut args: Args) -> Result<Reply> {
    match args.choice(&[("no", false), ("yes", true), ("sync", true)]) {
        Ok(false) => Ok(Reply::OK),
        Ok(true) => Err(Error::new("ERR locksim has no Lua debugger")),
        Err(_) => Err(Error::new("ERR Use SCRIPT DEBUG YES/SYNC/NO")),
    }
}
