use super::budget::Budget;
use super::prelude::*;
use crate::Key;
use crate::capacity::{OUT_OF_MEMORY, listing_bytes};
use crate::client::Transaction;
use crate::context::Origin;

pub(super) fn commands() -> Vec<Command> {
    let always = F::NOSCRIPT | F::LOADING | F::STALE;
    let quick = always | F::FAST | F::ALLOW_BUSY | F::UNRECORDED;
    vec![
        command("multi", 1, quick | F::NEVER_QUEUED, Keys::NONE, multi),
        command("exec", 1, always | F::SKIP_SLOWLOG | F::NEVER_QUEUED, Keys::NONE, exec),
        command("discard", 1, quick | F::NEVER_QUEUED, Keys::NONE, discard),
        command("watch", -2, quick | F::NEVER_QUEUED, Keys::ALL, watch),
        command("unwatch", 1, quick, Keys::NONE, unwatch),
    ]
}

fn multi(cx: &mut Context, _: Args) -> Result<Reply> {
    let transaction = &mut cx.client_mut().session.transaction;
    if transaction.is_some() {
        return Err(Error::new("ERR MULTI calls can not be nested"));
    }
    *transaction = Some(Transaction::default());
    Ok(Reply::OK)
}

fn exec(cx: &mut Context, _: Args) -> Result<Reply> {
    let client = cx.client_mut();
    let transaction =
        client.session.transaction.take().ok_or(Error::new("ERR EXEC without MULTI"))?;
    let overtaken = client.watched_key_changed;
    cx.node.unwatch(cx.client_id);
    if transaction.spoiled {
        return Err(Error::new("EXECABORT Transaction discarded because of previous errors."));
    }
    if overtaken {
        return Ok(Reply::NullArray);
    }
    cx.bound_to_slot = cx.in_cluster() && !transaction.keys().is_empty();
    let (mut replies, mut budget) = (Vec::new(), Budget::new());
    for (command, argv) in &transaction.queue {
        let reply = run_queued(cx, command, &argv.words());
        replies.push(budget.spend_on(&reply).map_or_else(Reply::from, |()| reply));
    }
    if !cx.in_cluster() {
        cx.client_mut().session.database = cx.shard;
    }
    Ok(Reply::Array(replies))
}

fn run_queued(cx: &mut Context, command: &'static Command, words: &[&[u8]]) -> Reply {
    if cx.node.would_overdraw(command) {
        return OUT_OF_MEMORY.into();
    }
    match cx.node.authorize(cx.env, cx.client_id, command, words, Origin::Transaction) {
        Ok(()) => cx.invoke_nested(command, words, true),
        Err(error) => {
            cx.node.stats.count_failure(cx.command, &error);
            error.into()
        }
    }
}

fn discard(cx: &mut Context, _: Args) -> Result<Reply> {
    if cx.client().session.transaction.is_none() {
        return Err(Error::new("ERR DISCARD without MULTI"));
    }
    cx.node.discard_transaction(cx.client_id);
    Ok(Reply::OK)
}

fn watch(cx: &mut Context, args: Args) -> Result<Reply> {
    if cx.client().session.transaction.is_some() {
        return Err(Error::new("ERR WATCH inside MULTI is not allowed"));
    }
    let shard = cx.shard;
    for key in args.rest().iter().map(|&key| Key::from(key)) {
        if cx.client_mut().watched.insert((shard, key.clone())) {
            cx.client_mut().listed_bytes += listing_bytes(&key);
            cx.node.watchers.add(shard, key, cx.client_id);
        }
    }
    Ok(Reply::OK)
}

fn unwatch(cx: &mut Context, _: Args) -> Result<Reply> {
    cx.node.unwatch(cx.client_id);
    Ok(Reply::OK)
}
