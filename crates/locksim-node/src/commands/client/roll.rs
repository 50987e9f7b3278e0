//! Listing, killing and unblocking connections.

use crate::ClientId;
use crate::args::Keyword;
use crate::client::Client;
use crate::commands::prelude::*;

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
    for &id in &victims {
        if id == cx.client_id {
            cx.client_mut().closing = true;
        } else {
            cx.node.evict(cx.env, id);
        }
    }
    match victims.len() {
        0 if by_address_alone => Err(Error::new("ERR No such client")),
        _ if by_address_alone => Ok(Reply::OK),
        count => Ok(Reply::count(count)),
    }
}

pub(super) fn unblock(cx: &mut Context, mut args: Args) -> Result<Reply> {
    if args.len() > 2 {
        let problem = "ERR unknown subcommand or wrong number of arguments for 'UNBLOCK'. \
                       Try CLIENT HELP.";
        return Err(Error::new(problem));
    }
    let mut reason = Args::new(&args.rest()[1..]);
    let with_error = !reason.is_empty()
        && reason
            .choice(&[("timeout", false), ("error", true)])
            .map_err(|_| Error::new("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR"))?;
    let id = ClientId(args.int()? as u64);
    Ok(Reply::count(if with_error {
        cx.node.end_block(cx.env, id, UNBLOCKED.into())
    } else {
        cx.node.time_out(cx.env, id)
    }))
}

fn kill_filters<'a>(cx: &Context, mut args: Args<'a>) -> Result<Vec<Filter<'a>>> {
    let (me, now, mut skip_me) = (cx.client_id, cx.now, true);
    let mut filters: Vec<Filter> = Vec::new();
    while let Some(option) = args.keyword() {
        match option.folded() {
            b"id" => {
                let invalid = Error::new("ERR client-id should be greater than 0");
                let wanted = positive(args.int_or(invalid.clone())?, invalid)?;
                filters.push(Box::new(move |id, _| id.0 == wanted as u64));
            }
            b"maxage" => {
                let age =
                    args.int_or(Error::new("ERR maxage is not an integer or out of range"))?;
                let age = positive(age, Error::new("ERR maxage should be greater than 0"))?;
                filters.push(Box::new(move |_, client| (now - client.connected_at) / 1000 >= age));
            }
            b"type" => filters.push(of_type(args.word()?)?),
            b"addr" => filters.push(at_address(args.word()?)),
            b"laddr" => {
                let here = args.word()? == local_address(cx).as_bytes();
                filters.push(Box::new(move |_, _| here));
            }
            b"user" => match args.word()? {
                b"default" => {}
                user => return Err(Error::quoting("ERR No such user '", user, "'")),
            },
            b"skipme" => skip_me = args.choice(&[("yes", true), ("no", false)])?,
            _ => return Err(SYNTAX),
        }
    }
    filters.push(Box::new(move |id, _| !skip_me || id != me));
    Ok(filters)
}

fn positive(value: i64, error: Error) -> Result<i64> {
    if value > 0 { Ok(value) } else { Err(error) }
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

/// One line of `CLIENT LIST`, without the fields about Redis's buffers and descriptors.
fn describe(cx: &Context, id: ClientId) -> String {
    let client = &cx.node.clients[&id];
    let session = &client.session;
    let [channels, patterns, shards] = client.subscriptions.each_ref().map(|names| names.len());
    let queued = session.transaction.as_ref().map_or(-1, |open| open.queue.len() as i64);
    format!(
        "id={id} addr={} laddr={} name={} age={} idle={} flags={} db={} sub={channels} \
         psub={patterns} ssub={shards} multi={queued} watch={} cmd={} user=default redir=-1 \
         resp={} lib-name={} lib-ver={}\n",
        client.peer,
        local_address(cx),
        session.name,
        (cx.now - client.connected_at) / 1000,
        (cx.now - client.active_at) / 1000,
        flags(client),
        session.database,
        client.watched.len(),
        client.last_command.map_or("NULL", |command| command.name),
        session.protocol as u8,
        client.library_name,
        client.library_version,
    )
}

fn flags(client: &Client) -> String {
    let letters = [
        ('P', client.is_subscriber()),
        ('x', client.session.transaction.is_some()),
        ('b', client.blocked.is_some()),
        ('d', client.watched_key_changed),
        ('r', client.session.reads_from_replica),
        ('e', client.session.no_evict),
        ('T', client.session.no_touch),
    ];
    let set: String = letters.iter().filter(|(_, set)| *set).map(|(letter, _)| letter).collect();
    if set.is_empty() { "N".to_owned() } else { set }
}
