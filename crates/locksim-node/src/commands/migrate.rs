//! `MIGRATE`, which reaches only the nodes of the same deployment.

use locksim_resp::number::parse_int;

use super::prelude::*;
use crate::routing::Access;
use crate::table::Marked;
use crate::{Offer, table};

const UNREACHABLE: Error = Error::new("IOERR error or timeout connecting to the client");

pub(super) fn commands() -> Vec<Command> {
    let flags = F::WRITE | F::DANGEROUS | F::ROUTES_ITSELF;
    vec![
        command("migrate", -6, flags, Keys::range(3, 3, 1).marked(Marked::Emigrants), migrate)
            .tips("nondeterministic_output"),
    ]
}

fn migrate(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (host, port) = (args.word()?, args.word()?);
    let mut keys = args.take(1).ok_or(SYNTAX)?;
    let mut numbers = Args::new(args.take(2).ok_or(SYNTAX)?);
    let (mut copy, mut offer) = (false, Offer { credentials: None, database: 0, replace: false });
    while let Some(option) = args.keyword() {
        match option.folded() {
            b"copy" => copy = true,
            b"replace" => offer.replace = true,
            b"auth" => offer.credentials = Some((b"default", args.word()?)),
            b"auth2" => offer.credentials = Some((args.word()?, args.word()?)),
            b"keys" if keys[0].is_empty() => keys = args.take(args.len()).ok_or(SYNTAX)?,
            b"keys" => {
                return Err(Error::new(
                    "ERR When using MIGRATE KEYS option, the key argument must be set to the \
                     empty string",
                ));
            }
            _ => return Err(SYNTAX),
        }
    }
    (offer.database, _) = (numbers.int()?, numbers.int()?);
    let slot = cx.node.route(cx.env, keys, Access::EMIGRATION).map_err(|m| m.into_error(cx.env))?;
    cx.shard = slot.unwrap_or(cx.shard);
    if keys.iter().all(|key| cx.entry(key).is_none()) {
        return Ok(Reply::status("NOKEY"));
    }
    let port = parse_int(port).and_then(|port| port.try_into().ok()).ok_or(UNREACHABLE)?;
    let mut first_refusal = None;
    for &key in keys {
        let Some(parcel) = cx.node.pack(cx.shard, key, cx.now) else { continue };
        match cx.env.offer(host, port, parcel, offer).ok_or(UNREACHABLE)? {
            Ok(()) if copy => {}
            Ok(()) => delete(cx, key)?,
            Err(refusal) => _ = first_refusal.get_or_insert(refusal),
        }
    }
    first_refusal.map_or(Ok(Reply::OK), |refusal| {
        Err(Error::quoting("ERR Target instance replied with error: ", refusal.as_bytes(), ""))
    })
}

/// Replicas get a `DEL`: they must not migrate the key themselves.
fn delete(cx: &mut Context, key: &[u8]) -> Result<()> {
    let words = [b"del", key];
    cx.invoke_nested(table::resolve(&words, cx.node.mode)?, &words, true);
    Ok(())
}
