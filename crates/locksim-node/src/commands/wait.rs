//! `WAIT` and `WAITAOF`: how many replicas really hold a client's writes.

use super::prelude::*;
use crate::Millis;
use crate::blocking::{Awaited, Quorum};
use crate::context::Origin;
use crate::errors::{NEGATIVE_TIMEOUT, TIMEOUT_OUT_OF_RANGE};

pub(super) fn commands() -> Vec<Command> {
    let tips = "request_policy:all_shards response_policy:agg_min";
    vec![
        command("wait", 3, F::BLOCKING, Keys::NONE, wait).tips(tips),
        command("waitaof", 4, F::BLOCKING, Keys::NONE, wait_aof).tips(tips),
    ]
}

fn wait(cx: &mut Context, mut args: Args) -> Result<Reply> {
    if cx.env.upstream().is_some() {
        return Err(Error::new(
            "ERR WAIT cannot be used with replica instances. Please also note that since Redis \
             4.0 if a replica is configured to be writable (which is not the default) writes to \
             replicas are just local and are not propagated.",
        ));
    }
    let (replicas, timeout) = (args.int()?, timeout(cx, &mut args)?);
    Ok(await_quorum(cx, replicas, false, timeout))
}

fn wait_aof(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let local = args.int()?;
    if !(0..=1).contains(&local) {
        return Err(Error::new("ERR value is out of range, value must between 0 and 1"));
    }
    let not_positive = Error::new("ERR value is out of range, must be positive");
    let replicas = args.int_or(not_positive.clone())?;
    if replicas < 0 {
        return Err(not_positive);
    }
    let timeout = timeout(cx, &mut args)?;
    if cx.env.upstream().is_some() {
        return Err(Error::new(
            "ERR WAITAOF cannot be used with replica instances. Please also note that writes to \
             replicas are just local and are not propagated.",
        ));
    }
    if local == 1 {
        return Err(Error::new(
            "ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.",
        ));
    }
    Ok(await_quorum(cx, replicas, true, timeout))
}

pub(super) fn timeout(cx: &Context, args: &mut Args) -> Result<Option<Millis>> {
    match args.int_or(Error::new("ERR timeout is not an integer or out of range"))? {
        ..0 => Err(NEGATIVE_TIMEOUT),
        0 => Ok(None),
        timeout => cx.now.checked_add(timeout).map(|_| Some(timeout)).ok_or(TIMEOUT_OUT_OF_RANGE),
    }
}

fn await_quorum(cx: &mut Context, replicas: i64, durable: bool, timeout: Option<Millis>) -> Reply {
    // Redis runs a script's commands on a client of its own, which has never had to wait.
    let offset = if cx.origin == Origin::Script { 0 } else { cx.client().write_offset };
    let quorum = Quorum { offset, replicas, durable };
    if !quorum.is_met(cx.env) {
        cx.block(Awaited::Replicas(quorum), timeout);
    }
    quorum.reply(cx.env)
}
