//! `SENTINEL`. A sentinel watches one master, which in its view is the owner of every slot.

mod announce;

pub(crate) use announce::announce_changes;

use super::info::Report;
use super::prelude::*;
use crate::table::container;
use crate::{ClusterView, Environment, Health, Mode, NodeId, Order};

/// The name under which sentinels know their master.
pub const MASTER_NAME: &str = "mymaster";

pub(super) fn commands() -> Vec<Command> {
    let row = |name, arity, handler| command(name, arity, F::ADMIN, Keys::NONE, handler);
    let subcommands = vec![
        row("sentinel|get-master-addr-by-name", 3, master_address),
        row("sentinel|master", 3, |cx, args| Ok(describe(cx, named_master(cx, args)?))),
        row("sentinel|masters", 2, |cx, _| Ok(describe_all(cx, [master(view(cx.env))]))),
        row("sentinel|replicas", 3, list_replicas),
        row("sentinel|slaves", 3, list_replicas),
        row("sentinel|sentinels", 3, list_sentinels),
        row("sentinel|myid", 2, |cx, _| Ok(Reply::bulk(&cx.env.identity(cx.env.me()).run_id))),
        row("sentinel|ckquorum", 3, check_quorum),
        row("sentinel|failover", 3, failover),
    ];
    vec![container("sentinel", subcommands)]
}

fn view(env: &dyn Environment) -> &ClusterView {
    env.view().expect("a sentinel has a view")
}

fn master(view: &ClusterView) -> NodeId {
    view.slots.owner(0)
}

fn members(env: &dyn Environment, mode: Mode) -> impl Iterator<Item = NodeId> {
    view(env).nodes().filter(move |&node| env.identity(node).mode == mode)
}

/// An old master counts as a replica from the moment that it is replaced.
fn replicas(env: &dyn Environment) -> impl Iterator<Item = NodeId> {
    members(env, Mode::Standalone).filter(|&node| node != master(view(env)))
}

fn quorum(env: &dyn Environment) -> usize {
    members(env, Mode::Sentinel).count() / 2 + 1
}

fn named_master(cx: &Context, mut args: Args) -> Result<NodeId> {
    let known = args.word()? == MASTER_NAME.as_bytes();
    known.then(|| master(view(cx.env))).ok_or(Error::new("ERR No such master with that name"))
}

fn master_address(cx: &mut Context, args: Args) -> Result<Reply> {
    Ok(named_master(cx, args).map_or(Reply::NullArray, |master| {
        let address = &cx.env.identity(master).address;
        Reply::bulks([&address.host, &address.port.to_string()])
    }))
}

fn list_replicas(cx: &mut Context, args: Args) -> Result<Reply> {
    named_master(cx, args)?;
    Ok(describe_all(cx, replicas(cx.env)))
}

fn list_sentinels(cx: &mut Context, args: Args) -> Result<Reply> {
    named_master(cx, args)?;
    Ok(describe_all(cx, members(cx.env, Mode::Sentinel).filter(|&node| node != cx.env.me())))
}

fn check_quorum(cx: &mut Context, args: Args) -> Result<Reply> {
    named_master(cx, args)?;
    let is_usable = |&node: &NodeId| view(cx.env).member(node).health == Health::Ok;
    let usable = members(cx.env, Mode::Sentinel).filter(is_usable).count();
    if usable >= quorum(cx.env) {
        let verdict = "Quorum and failover authorization can be reached";
        return Ok(Reply::Status(
            format!("OK {usable} usable Sentinels. {verdict}").into_bytes().into(),
        ));
    }
    Err(format!(
        "NOQUORUM {usable} usable Sentinels. Not enough available Sentinels to reach the specified \
         quorum for this master. Not enough available Sentinels to reach the majority and \
         authorize a failover"
    )
    .into())
}

fn failover(cx: &mut Context, args: Args) -> Result<Reply> {
    named_master(cx, args)?;
    let answering = replicas(cx.env).filter(|&node| cx.env.reaches(node));
    let best = answering.min_by_key(|&node| std::cmp::Reverse(cx.env.offset(node)));
    let best = best.ok_or(Error::new("NOGOODSLAVE No suitable replica to promote"))?;
    cx.env.order(Order::Promote(best));
    Ok(Reply::OK)
}

/// What kind of instance a sentinel takes a node for, and what it calls it.
fn kind_and_name(
    env: &dyn Environment,
    view: &ClusterView,
    node: NodeId,
) -> (&'static str, String) {
    let identity = env.identity(node);
    match identity.mode {
        Mode::Sentinel => ("sentinel", identity.run_id.clone()),
        _ if node == master(view) => ("master", MASTER_NAME.to_owned()),
        _ => ("slave", identity.address.to_string()),
    }
}

fn describe_all(cx: &Context, nodes: impl IntoIterator<Item = NodeId>) -> Reply {
    Reply::Array(nodes.into_iter().map(|node| describe(cx, node)).collect())
}

fn describe(cx: &Context, node: NodeId) -> Reply {
    let (env, view) = (&*cx.env, view(cx.env));
    let (identity, member) = (env.identity(node), view.member(node));
    let (kind, name) = kind_and_name(env, view, node);
    let flags = [
        (member.health != Health::Ok, "s_down"),
        (member.health == Health::Failed && kind == "master", "o_down"),
        (true, kind),
        (!member.connected, "disconnected"),
    ];
    let flags: Vec<_> = flags.iter().filter(|(set, _)| *set).map(|&(_, flag)| flag).collect();
    let mut fields = vec![
        ("name", name),
        ("ip", identity.address.host.clone()),
        ("port", identity.address.port.to_string()),
        ("runid", identity.run_id.clone()),
        ("flags", flags.join(",")),
        ("down-after-milliseconds", cx.node.settings.node_timeout.to_string()),
    ];
    match kind {
        "master" => fields.extend([
            ("role-reported", kind.to_owned()),
            ("config-epoch", member.config_epoch.to_string()),
            ("num-slaves", replicas(env).count().to_string()),
            ("num-other-sentinels", (members(env, Mode::Sentinel).count() - 1).to_string()),
            ("quorum", quorum(env).to_string()),
        ]),
        "slave" => {
            let link = env.upstream_of(node).filter(|_| member.health == Health::Ok);
            let address = &env.identity(link.map_or(master(view), |link| link.master)).address;
            let is_up = link.is_some_and(|link| link.connected);
            fields.extend([
                ("role-reported", member.master.map_or("master", |_| kind).to_owned()),
                ("master-link-status", if is_up { "ok" } else { "err" }.to_owned()),
                ("master-host", address.host.clone()),
                ("master-port", address.port.to_string()),
                ("slave-priority", "100".to_owned()),
                ("slave-repl-offset", env.offset(node).to_string()),
            ]);
        }
        _ => {}
    }
    Reply::record(fields.into_iter().map(|(name, value)| (name, Reply::bulk(value))))
}

/// The `Sentinel` section of `INFO`.
pub(super) fn info(cx: &Context, report: &mut Report) {
    let (env, view) = (&*cx.env, view(cx.env));
    let status = match view.member(master(view)).health {
        Health::Ok => "ok",
        Health::Suspected => "sdown",
        Health::Failed => "odown",
    };
    let address = &env.identity(master(view)).address;
    let (slaves, sentinels) = (replicas(env).count(), members(env, Mode::Sentinel).count());
    report.field("sentinel_masters", 1).field("sentinel_tilt", 0).field(
        "master0",
        format_args!(
            "name={MASTER_NAME},status={status},address={address},slaves={slaves},\
             sentinels={sentinels}"
        ),
    );
}
