//! A node's view of its cluster, in each of the shapes that clients ask for.

use super::{known_node, view};
use crate::commands::info::Report;
use crate::commands::prelude::*;
use crate::{ClusterView, Health, NodeId, SLOT_COUNT};

const USUAL_LINE_BYTES: usize = 160;

pub(super) fn info(cx: &mut Context, _: Args) -> Result<Reply> {
    let view = view(cx)?;
    let slots_with = |health| -> usize {
        let ranges = view.slots.ranges().filter(|&(_, owner)| view.member(owner).health == health);
        ranges.map(|(range, _)| range.len()).sum()
    };
    let mut report = Report::default();
    report
        .field("cluster_state", if view.serving { "ok" } else { "fail" })
        .field("cluster_slots_assigned", SLOT_COUNT)
        .field("cluster_slots_ok", slots_with(Health::Ok))
        .field("cluster_slots_pfail", slots_with(Health::Suspected))
        .field("cluster_slots_fail", slots_with(Health::Failed))
        .field("cluster_known_nodes", view.members.len())
        .field("cluster_size", view.voters().count())
        .field("cluster_current_epoch", view.current_epoch)
        .field("cluster_my_epoch", view.member(view.leader_of(cx.env.me())).config_epoch);
    Ok(Reply::text(report.0))
}

pub(super) fn nodes(cx: &mut Context, _: Args) -> Result<Reply> {
    let view = view(cx)?;
    let mut text = String::with_capacity(view.members.len() * USUAL_LINE_BYTES);
    for node in view.nodes() {
        write_line(cx, view, node, &mut text);
        text.push('\n');
    }
    Ok(Reply::text(text))
}

pub(super) fn replicas(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (view, master) = (view(cx)?, known_node(cx, args.word()?)?);
    if view.member(master).master.is_some() {
        return Err(Error::new("ERR The specified node is not a master"));
    }
    Ok(Reply::bulks(view.replicas_of(master).map(|node| {
        let mut line = String::new();
        write_line(cx, view, node, &mut line);
        line
    })))
}

pub(super) fn slots(cx: &mut Context, _: Args) -> Result<Reply> {
    let view = view(cx)?;
    let endpoint = |node| {
        let identity = cx.env.identity(node);
        let (host, port) =
            (Reply::bulk(&identity.address.host), Reply::count(identity.address.port));
        Reply::Array(vec![host, port, Reply::bulk(&identity.run_id), Reply::Map(Vec::new())])
    };
    let entries = view.slots.ranges().map(|(range, master)| {
        let bounds = [*range.start(), *range.end()].map(Reply::count);
        let healthy = view.replicas_of(master).filter(|&n| view.member(n).health != Health::Failed);
        let servers = [master].into_iter().chain(healthy).map(endpoint);
        Reply::Array(bounds.into_iter().chain(servers).collect())
    });
    Ok(Reply::Array(entries.collect()))
}

pub(super) fn shards(cx: &mut Context, _: Args) -> Result<Reply> {
    let view = view(cx)?;
    let mut shards = crate::StableMap::<NodeId, Vec<NodeId>>::default();
    for node in view.nodes() {
        shards.entry(view.member(node).founder).or_default().push(node);
    }
    let entries = shards.values().map(|nodes| {
        let ranges = nodes.iter().flat_map(|&node| view.slots.ranges_of(node));
        let bounds = ranges.flat_map(|range| [*range.start(), *range.end()]).map(Reply::count);
        let members = nodes.iter().map(|&node| shard_member(cx, view, node));
        let (slots, nodes) = (Reply::Array(bounds.collect()), Reply::Array(members.collect()));
        Reply::record([("slots", slots), ("nodes", nodes)])
    });
    Ok(Reply::Array(entries.collect()))
}

fn shard_member(cx: &Context, view: &ClusterView, node: NodeId) -> Reply {
    let (identity, member) = (cx.env.identity(node), view.member(node));
    Reply::record([
        ("id", Reply::bulk(&identity.run_id)),
        ("port", Reply::count(identity.address.port)),
        ("ip", Reply::bulk(&identity.address.host)),
        ("endpoint", Reply::bulk(&identity.address.host)),
        ("role", Reply::bulk(member.master.map_or("master", |_| "replica"))),
        ("replication-offset", Reply::count(cx.env.offset(node))),
        ("health", Reply::bulk(if member.health == Health::Failed { "fail" } else { "online" })),
    ])
}

/// Appends one line of `CLUSTER NODES`, without its end. Clients poll it, so it avoids `format!`.
fn write_line(cx: &Context, view: &ClusterView, node: NodeId, out: &mut String) {
    let id_of = |node| cx.env.identity(node).run_id.as_str();
    let (member, address) = (view.member(node), &cx.env.identity(node).address);
    let is_me = node == cx.env.me();
    let [mut first, mut second] = [itoa::Buffer::new(); 2];
    // The bus is simulated, so nothing listens on its port.
    let (port, bus) =
        (first.format(address.port), second.format(address.port.wrapping_add(10_000)));
    out.extend([id_of(node), " ", &address.host, ":", port, "@", bus]);
    out.push_str(if is_me { " myself," } else { " " });
    out.push_str(member.master.map_or("master", |_| "slave"));
    out.push_str(match member.health {
        Health::Ok => " ",
        Health::Suspected => ",fail? ",
        Health::Failed => ",fail ",
    });
    let heard_at = first.format(if is_me { 0 } else { cx.now });
    let epoch = second.format(view.member(view.leader_of(node)).config_epoch);
    out.extend([member.master.map_or("-", id_of), " 0 ", heard_at, " ", epoch]);
    out.push_str(if member.connected { " connected" } else { " disconnected" });
    for range in view.slots.ranges_of(node) {
        out.extend([" ", first.format(*range.start())]);
        if range.len() > 1 {
            out.extend(["-", first.format(*range.end())]);
        }
    }
    if is_me {
        out.extend(view.migrating.iter().map(|(slot, &to)| format!(" [{slot}->-{}]", id_of(to))));
        out.extend(view.importing.iter().map(|(slot, &of)| format!(" [{slot}-<-{}]", id_of(of))));
    }
}
