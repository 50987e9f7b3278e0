//! The commands by which an operator moves slots and replaces masters.

use super::{as_slot, node_with_id, view};
use crate::commands::prelude::*;
use crate::{Consent, Health, NodeId, Order, SlotState};

const BAD_ACTION: Error =
    Error::new("ERR Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP");

pub(super) fn set_slot(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (view, me) = (view(cx)?, cx.env.me());
    if view.member(me).master.is_some() {
        return Err(Error::new("ERR Please use SETSLOT only with masters."));
    }
    let slot = args.int().ok().and_then(as_slot);
    let slot = slot.ok_or(Error::new("ERR Invalid or out of range slot"))?;
    let is_mine = view.slots.owner(slot) == me;
    let action = args.keyword().ok_or(BAD_ACTION)?;
    let state = match (action.folded(), args.rest()) {
        (b"stable", []) => SlotState::Stable,
        (b"migrating", [_]) if !is_mine => {
            return Err(format!("ERR I'm not the owner of hash slot {slot}").into());
        }
        (b"importing", [_]) if is_mine => {
            return Err(format!("ERR I'm already the owner of hash slot {slot}").into());
        }
        (b"migrating", [id]) => SlotState::Migrating(master(cx, id, "I don't know about node")?),
        (b"importing", [id]) => SlotState::Importing(master(cx, id, "I don't know about node")?),
        (b"node", [id]) => SlotState::OwnedBy(master(cx, id, "Unknown node")?),
        _ => return Err(BAD_ACTION),
    };
    let gives_away = is_mine && matches!(state, SlotState::OwnedBy(node) if node != me);
    if gives_away && !cx.node.keys_in(slot).is_empty() {
        let why = "to a different node while I still hold keys for this hash slot.";
        return Err(format!("ERR Can't assign hashslot {slot} {why}").into());
    }
    cx.env.order(Order::SetSlot(slot, state));
    Ok(Reply::OK)
}

fn master(cx: &Context, id: &[u8], if_unknown: &str) -> Result<NodeId> {
    let unknown = || Error::quoting(&format!("ERR {if_unknown} "), id, "");
    let node = node_with_id(cx, id)?.ok_or_else(unknown)?;
    match view(cx)?.member(node).master {
        None => Ok(node),
        Some(_) => Err(Error::new("ERR Target node is not a master")),
    }
}

pub(super) fn failover(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let view = view(cx)?;
    let consent = match args.len() {
        0 => Consent::MasterAndVoters,
        1 => args.choice(&[("force", Consent::Voters), ("takeover", Consent::Nobody)])?,
        _ => {
            return Err(Error::new(
                "ERR unknown subcommand or wrong number of arguments for 'FAILOVER'. \
                 Try CLUSTER HELP.",
            ));
        }
    };
    let master = view.member(cx.env.me()).master;
    let master = master.ok_or(Error::new("ERR You should send CLUSTER FAILOVER to a replica"))?;
    let master = view.member(master);
    if consent == Consent::MasterAndVoters && (master.health == Health::Failed || !master.connected)
    {
        return Err(Error::new("ERR Master is down or failed, please use CLUSTER FAILOVER FORCE"));
    }
    cx.env.order(Order::TakeOver(consent));
    Ok(Reply::OK)
}
