//! `CLUSTER`, and the commands by which a client picks how it is routed.

mod admin;
mod statistics;
mod topology;

use super::prelude::*;
use crate::errors::CLUSTER_DISABLED;
use crate::table::container;
use crate::{ClusterView, NodeId, SLOT_COUNT, Slot, key_slot};

pub(super) fn commands() -> Vec<Command> {
    let always = F::LOADING | F::STALE;
    let admin = F::ADMIN | F::STALE | F::NO_ASYNC_LOADING;
    let varying = |name, arity, flags, handler| {
        command(name, arity, flags, Keys::NONE, handler).tips("nondeterministic_output")
    };
    let subcommands = vec![
        varying("cluster|info", 2, always, topology::info),
        varying("cluster|nodes", 2, always, topology::nodes),
        varying("cluster|slots", 2, always, topology::slots),
        varying("cluster|shards", 2, always, topology::shards),
        varying("cluster|replicas", 3, always | F::ADMIN, topology::replicas),
        varying("cluster|slaves", 3, always | F::ADMIN, topology::replicas),
        varying("cluster|myshardid", 2, always, my_shard_id),
        varying("cluster|getkeysinslot", 4, F::STALE, keys_in_slot),
        varying("cluster|links", 2, always, statistics::links),
        varying("cluster|count-failure-reports", 3, always | F::ADMIN, statistics::failure_reports),
        command("cluster|slot-stats", -4, always, Keys::NONE, statistics::slot_stats)
            .tips("nondeterministic_output request_policy:all_shards"),
        // A node's view outlives its process without being asked to.
        command("cluster|saveconfig", 2, admin, Keys::NONE, |cx, _| view(cx).map(|_| Reply::OK)),
        command("cluster|countkeysinslot", 3, F::STALE, Keys::NONE, count_keys_in_slot),
        command("cluster|setslot", -4, admin, Keys::NONE, admin::set_slot),
        command("cluster|failover", -2, admin, Keys::NONE, admin::failover),
        command("cluster|myid", 2, always, Keys::NONE, my_id),
        command("cluster|keyslot", 3, always, Keys::NONE, slot_of_key),
    ];
    vec![container("cluster", subcommands)]
}

pub(super) fn client_mode_commands() -> Vec<Command> {
    let always = F::LOADING | F::STALE | F::FAST;
    vec![
        command("readonly", 1, always, Keys::NONE, |cx, _| read_from_replica(cx, true)),
        command("readwrite", 1, always, Keys::NONE, |cx, _| read_from_replica(cx, false)),
        command("asking", 1, F::FAST, Keys::NONE, asking),
    ]
}

fn view<'a>(cx: &'a Context) -> Result<&'a ClusterView> {
    cx.env.view().ok_or(CLUSTER_DISABLED)
}

fn node_with_id(cx: &Context, id: &[u8]) -> Result<Option<NodeId>> {
    Ok(view(cx)?.nodes().find(|&node| cx.env.identity(node).run_id.as_bytes() == id))
}

fn known_node(cx: &Context, id: &[u8]) -> Result<NodeId> {
    node_with_id(cx, id)?.ok_or_else(|| Error::quoting("ERR Unknown node ", id, ""))
}

fn key_count(cx: &Context, slot: Slot) -> usize {
    cx.node.keyspace.tables().get(&slot).map_or(0, |table| table.len())
}

fn as_slot(number: i64) -> Option<Slot> {
    Slot::try_from(number).ok().filter(|&slot| slot < SLOT_COUNT)
}

fn read_from_replica(cx: &mut Context, allowed: bool) -> Result<Reply> {
    view(cx)?;
    cx.client_mut().session.reads_from_replica = allowed;
    Ok(Reply::OK)
}

fn asking(cx: &mut Context, _: Args) -> Result<Reply> {
    view(cx)?;
    cx.client_mut().session.asking = true;
    Ok(Reply::OK)
}

fn my_id(cx: &mut Context, _: Args) -> Result<Reply> {
    view(cx)?;
    Ok(Reply::bulk(&cx.env.identity(cx.env.me()).run_id))
}

fn my_shard_id(cx: &mut Context, _: Args) -> Result<Reply> {
    let founder = view(cx)?.member(cx.env.me()).founder;
    Ok(Reply::bulk(&cx.env.identity(founder).shard_id))
}

fn slot_of_key(cx: &mut Context, mut args: Args) -> Result<Reply> {
    view(cx)?;
    Ok(Reply::count(key_slot(args.word()?)))
}

fn count_keys_in_slot(cx: &mut Context, mut args: Args) -> Result<Reply> {
    view(cx)?;
    let slot = as_slot(args.int()?).ok_or(Error::new("ERR Invalid slot"))?;
    Ok(Reply::count(key_count(cx, slot)))
}

fn keys_in_slot(cx: &mut Context, mut args: Args) -> Result<Reply> {
    view(cx)?;
    let (Some(slot), Ok(limit)) = (as_slot(args.int()?), usize::try_from(args.int()?)) else {
        return Err(Error::new("ERR Invalid slot or number of keys"));
    };
    let table = cx.node.keyspace.tables().get(&slot);
    Ok(Reply::bulks(table.into_iter().flat_map(|table| table.keys()).take(limit)))
}
