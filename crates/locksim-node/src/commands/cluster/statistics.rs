//! What a node can tell of its bus and its slots.

use super::{as_slot, key_count, known_node, view};
use crate::commands::prelude::*;
use crate::errors::MISUSED_SUBCOMMAND;
use crate::{Health, SLOT_COUNT, Slot};

/// A connection each way to every peer whose bus is open. None buffers anything.
pub(super) fn links(cx: &mut Context, _: Args) -> Result<Reply> {
    let view = view(cx)?;
    let peers = view.nodes().filter(|&node| node != cx.env.me() && view.member(node).connected);
    let link = |peer, direction| {
        Reply::record([
            ("direction", Reply::bulk(direction)),
            ("node", Reply::bulk(&cx.env.identity(peer).run_id)),
            ("create-time", Reply::Int(cx.node.started_at)),
            ("events", Reply::bulk("r")),
            ("send-buffer-allocated", Reply::Int(0)),
            ("send-buffer-used", Reply::Int(0)),
        ])
    };
    Ok(Reply::Array(peers.flat_map(|peer| [link(peer, "to"), link(peer, "from")]).collect()))
}

/// How many other masters within reach suspect a node.
pub(super) fn failure_reports(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let suspect = known_node(cx, args.word()?)?;
    let others = view(cx)?.voters().filter(|&node| node != cx.env.me() && cx.env.reaches(node));
    let reports = others.filter(|&node| cx.env.view_of(node).member(suspect).health != Health::Ok);
    Ok(Reply::count(reports.count()))
}

/// Only key counts, as with Redis's default of `cluster-slot-stats-enabled no`.
pub(super) fn slot_stats(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let view = view(cx)?;
    let own = view.slots.ranges_of(view.leader_of(cx.env.me())).flatten();
    let mut counts: Vec<(Slot, usize)> = own.map(|slot| (slot, key_count(cx, slot))).collect();
    match args.keyword().ok_or(SYNTAX)?.folded() {
        b"slotsrange" if args.len() == 2 => keep_range(&mut counts, args)?,
        b"orderby" => keep_ranked(&mut counts, args)?,
        _ => return Err(MISUSED_SUBCOMMAND),
    }
    let row = |(slot, count)| {
        Reply::Array(vec![Reply::count(slot), Reply::record([("key-count", Reply::count(count))])])
    };
    Ok(Reply::Array(counts.into_iter().map(row).collect()))
}

fn keep_range(counts: &mut Vec<(Slot, usize)>, mut args: Args) -> Result<()> {
    let mut slot =
        || args.int().ok().and_then(as_slot).ok_or(Error::new("ERR Invalid or out of range slot"));
    let (first, last) = (slot()?, slot()?);
    if first > last {
        let error = format!("ERR Start slot number {first} is greater than end slot number {last}");
        return Err(error.into());
    }
    counts.retain(|(slot, _)| (first..=last).contains(slot));
    Ok(())
}

fn keep_ranked(counts: &mut Vec<(Slot, usize)>, mut args: Args) -> Result<()> {
    args.choice(&[("key-count", ())])
        .or(Err(Error::new("ERR Unrecognized sort metric for ORDERBY.")))?;
    let (mut limit, mut ascending) = (None, None);
    while let Some(option) = args.keyword() {
        let is_repeat = match option.folded() {
            b"limit" if !args.is_empty() => limit.replace(read_limit(&mut args)?).is_some(),
            order @ (b"asc" | b"desc") => ascending.replace(order == b"asc").is_some(),
            _ => return Err(SYNTAX),
        };
        if is_repeat {
            return Err(Error::new("ERR Multiple filters of the same type are disallowed."));
        }
    }
    counts.sort_by(|a, b| if ascending == Some(true) { a.1.cmp(&b.1) } else { b.1.cmp(&a.1) });
    counts.truncate(limit.unwrap_or(16));
    Ok(())
}

fn read_limit(args: &mut Args) -> Result<usize> {
    let limit = args.int().ok().filter(|limit| (1..=SLOT_COUNT.into()).contains(limit));
    let refusal = "ERR Limit has to lie in between 1 and 16384 (maximum number of slots).";
    limit.map(|limit| limit as usize).ok_or(Error::new(refusal))
}
