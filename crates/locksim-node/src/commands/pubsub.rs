use super::prelude::*;
use crate::context::Origin;
use crate::errors::MISUSED_SUBCOMMAND;
use crate::table::container;
use crate::{Key, Publication, Scope, glob_matches};

pub(super) fn commands() -> Vec<Command> {
    use Scope::{Channel, Pattern, Shard};
    let query = F::PUBSUB | F::LOADING | F::STALE;
    let leave = query | F::NOSCRIPT | F::SUBSCRIBER;
    let join = leave | F::DENYOOM;
    let send = query | F::FAST | F::MAY_REPLICATE;
    let none = Keys::NONE;
    let queries = vec![
        command("pubsub|channels", -2, query, none, |cx, args| channels(cx, args, Channel)),
        command("pubsub|shardchannels", -2, query, none, |cx, args| channels(cx, args, Shard)),
        command("pubsub|numsub", -2, query, none, |cx, args| listeners(cx, args, Channel)),
        command("pubsub|shardnumsub", -2, query, none, |cx, args| listeners(cx, args, Shard)),
        command("pubsub|numpat", 2, query, none, pattern_count),
    ];
    vec![
        command("subscribe", -2, join, none, |cx, args| subscribe(cx, args, Channel)),
        command("psubscribe", -2, join, none, |cx, args| subscribe(cx, args, Pattern)),
        command("ssubscribe", -2, join, Keys::ALL, |cx, args| subscribe(cx, args, Shard)),
        command("unsubscribe", -1, leave, none, |cx, args| unsubscribe(cx, args, Channel)),
        command("punsubscribe", -1, leave, none, |cx, args| unsubscribe(cx, args, Pattern)),
        command("sunsubscribe", -1, leave | F::ROUTES_ITSELF, Keys::ALL, |cx, args| {
            unsubscribe(cx, args, Shard)
        }),
        command("publish", 3, send, none, |cx, args| publish(cx, args, Channel)),
        command("spublish", 3, send, Keys::ONE, |cx, args| publish(cx, args, Shard)),
        container("pubsub", queries).in_family("", F::UNRECORDED),
    ]
}

fn subscribe(cx: &mut Context, args: Args, scope: Scope) -> Result<Reply> {
    if scope == Scope::Shard && cx.origin == Origin::Transaction {
        return Err(Error::new("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client"));
    }
    let names = args.rest().iter();
    Ok(Reply::Frames(names.map(|name| cx.node.subscribe(cx.client_id, scope, name)).collect()))
}

fn unsubscribe(cx: &mut Context, args: Args, scope: Scope) -> Result<Reply> {
    let names: Vec<Key> = match args.rest() {
        [] => cx.client().subscriptions[scope as usize].iter().cloned().collect(),
        names => names.iter().map(|&name| name.into()).collect(),
    };
    let mut leave = |name: Option<&[u8]>| cx.node.unsubscribe(cx.client_id, scope, name);
    Ok(Reply::Frames(match names.as_slice() {
        [] => vec![leave(None)],
        names => names.iter().map(|name| leave(Some(name))).collect(),
    }))
}

/// Counts only this node's subscribers, as Redis does.
fn publish(cx: &mut Context, mut args: Args, scope: Scope) -> Result<Reply> {
    let (channel, message) = (args.word()?, args.word()?);
    let count = cx.publish(scope, channel, message);
    if cx.in_cluster() {
        cx.env.broadcast(Publication { scope, channel: channel.into(), message: message.into() });
    } else {
        cx.replicate = cx.env.upstream().is_none();
    }
    Ok(Reply::count(count))
}

fn channels(cx: &mut Context, mut args: Args, scope: Scope) -> Result<Reply> {
    let pattern = args.optional();
    if !args.is_empty() {
        return Err(MISUSED_SUBCOMMAND);
    }
    let names = cx.node.subscribers.names(scope).map(|(name, _)| name);
    Ok(Reply::bulks(names.filter(|name| pattern.is_none_or(|pattern| glob_matches(pattern, name)))))
}

fn listeners(cx: &mut Context, args: Args, scope: Scope) -> Result<Reply> {
    let count = |name| Reply::count(cx.node.subscribers.clients(scope, name).len());
    Ok(Reply::Array(args.rest().iter().flat_map(|name| [Reply::bulk(name), count(name)]).collect()))
}

fn pattern_count(cx: &mut Context, _: Args) -> Result<Reply> {
    Ok(Reply::count(cx.node.subscribers.names(Scope::Pattern).count()))
}
