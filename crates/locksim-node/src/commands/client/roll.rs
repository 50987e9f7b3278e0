//! Listing, killing, pausing and unblocking connections.

use locksim_resp::number::parse_int;

use crate::args::Keyword;
use crate::client::Client;
use crate::commands::prelude::*;
use crate::commands::wait::timeout;
use crate::errors::MISUSED_SUBCOMMAND;
use crate::pause::Pause;
use crate::{ClientId, StableMap};

const UNBLOCKED: Error = Error::new("UNBLOCKED client unblocked via CLIENT UNBLOCK");

type Filter<'a> = Box<dyn Fn(ClientId, &Client) -> bool + 'a>;

pub(super) fn info(cx: &mut Context, _: Args) -> Result<Reply> {
    Ok(Reply::text(describe(cx, cx.client_id)))
}

pub(super) fn list(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let option = args.keyword();
    let ids = match option.as_ref().map(Keyword::folded) {
        None => matching(cx, &[]),
        Some(b"type") if args.len() == 1 => matching(cx, &[of_type(args.word()?)?]),
        Some(b"id") if !args.is_empty() => {
            let mut ids = Vec::new();
            while !args.is_empty() {
                ids.push(ClientId(args.int_or(Error::new("ERR Invalid client ID"))? as u64));
            }
            ids.retain(|id| cx.node.clients.contains_key(id));
            ids
        }
        Some(_) => return Err(SYNTAX),
    };
    Ok(Reply::text(ids.into_iter().map(|id| describe(cx, id)).collect::<String>()))
}

pub(super) fn kill(cx: &mut Context, args: Args) -> Result<Reply> {
    let by_address_alone = args.len() == 1;
    let filters = match args.rest() {
        [address] => vec![at_address(address)],
        _ => kill_filters(cx, args)?,
    };
    let victims = matching(cx, &filters);
    victims.iter().for_each(|&id| cx.close(id));
    match victims.len() {
        0 if by_address_alone => Err(Error::new("ERR No such client")),
        _ if by_address_alone => Ok(Reply::OK),
        count => Ok(Reply::count(count)),
    }
}

pub(super) fn unblock(cx: &mut Context, mut args: Args) -> Result<Reply> {
    if args.len() > 2 {
        return Err(MISUSED_SUBCOMMAND);
    }
    let mut reason = Args::new(&args.rest()[1..]);
    let with_error = !reason.is_empty()
        && reason
            .choice(&[("timeout", false), ("error", true)])
            .map_err(|_| Error::new("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR"))?;
    let id = ClientId(args.int()? as u64);
    Ok(Reply::count(if cx.node.postponed.contains(&id) {
        false
    } else if with_error {
        cx.node.end_block(cx.env, id, UNBLOCKED.into())
    } else {
        cx.node.give_up(cx.env, id)
    }))
}

pub(super) fn pause(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let holds_reads = match args.rest() {
        [_] => true,
        [_, mode] => Args::new(&[mode])
            .choice(&[("all", true), ("write", false)])
            .map_err(|_| Error::new("ERR CLIENT PAUSE mode must be WRITE or ALL"))?,
        _ => return Err(MISUSED_SUBCOMMAND),
    };
    let until = cx.now + timeout(cx, &mut args)?.unwrap_or(0);
    cx.node.extend_pause(Pause { until, holds_reads }, cx.now);
    Ok(Reply::OK)
}

pub(super) fn unpause(cx: &mut Context, _: Args) -> Result<Reply> {
    cx.node.pause = None;
    Ok(Reply::OK)
}

/// An option that is given twice counts as given last.
fn kill_filters<'a>(cx: &Context, mut args: Args<'a>) -> Result<Vec<Filter<'a>>> {
    let mut filters = StableMap::default();
    filters.insert(b"skipme".to_vec(), kill_filter(cx, b"skipme", b"yes")?);
    while let Some(option) = args.keyword() {
        filters.insert(option.folded().to_vec(), kill_filter(cx, option.folded(), args.word()?)?);
    }
    Ok(filters.into_values().collect())
}

fn kill_filter<'a>(cx: &Context, option: &[u8], value: &'a [u8]) -> Result<Filter<'a>> {
    let (me, now) = (cx.client_id, cx.now);
    Ok(match option {
        b"id" => {
            let wanted = parse_int(value).filter(|&id| id > 0);
            let wanted = wanted.ok_or(Error::new("ERR client-id should be greater than 0"))?;
            Box::new(move |id, _| id.0 == wanted as u64)
        }
        b"maxage" => match parse_int(value) {
            None => return Err(Error::new("ERR maxage is not an integer or out of range")),
            Some(..=0) => return Err(Error::new("ERR maxage should be greater than 0")),
            Some(age) => Box::new(move |_, client| (now - client.connected_at) / 1000 >= age),
        },
        b"type" => of_type(value)?,
        b"addr" => at_address(value),
        b"laddr" => {
            let here = value == local_address(cx).as_bytes();
            Box::new(move |_, _| here)
        }
        b"user" if cx.node.users.get(value).is_some() => {
            Box::new(move |_, client| *client.user.name == *value)
        }
        b"user" => return Err(Error::quoting("ERR No such user '", value, "'")),
        b"skipme" => {
            let skip_me = Args::new(&[value]).choice(&[("yes", true), ("no", false)])?;
            Box::new(move |id, _| !skip_me || id != me)
        }
        _ => return Err(SYNTAX),
    })
}

fn at_address(address: &[u8]) -> Filter<'_> {
    Box::new(move |_, client| client.peer.to_string().as_bytes() == address)
}

fn of_type(name: &[u8]) -> Result<Filter<'static>> {
    match Keyword::new(name).folded() {
        b"normal" => Ok(Box::new(|_, client| !client.is_subscriber())),
        b"pubsub" => Ok(Box::new(|_, client| client.is_subscriber())),
        // Replication links are not connections here.
        b"master" | b"replica" | b"slave" => Ok(Box::new(|_, _| false)),
        _ => Err(Error::quoting("ERR Unknown client type '", name, "'")),
    }
}

/// The connections that pass every filter, oldest first.
fn matching(cx: &Context, filters: &[Filter]) -> Vec<ClientId> {
    let passes = |id, client| filters.iter().all(|filter| filter(id, client));
    let clients = cx.node.clients.iter().filter(|&(&id, client)| passes(id, client));
    let mut ids: Vec<ClientId> = clients.map(|(&id, _)| id).collect();
    ids.sort_unstable();
    ids
}

fn local_address(cx: &Context) -> String {
    cx.env.identity(cx.env.me()).address.to_string()
}

fn describe(cx: &Context, id: ClientId) -> String {
    cx.node.describe_client(cx.env, id) + "\n"
}
