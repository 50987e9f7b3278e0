use locksim_resp::Protocol;

use super::client::validated_name;
use super::prelude::*;
use crate::acl::DEFAULT_USER;
use crate::client::Session;
use crate::context::Origin;
use crate::errors::wrong_arity;
use crate::{REDIS_VERSION, Shard};

pub const DATABASES: i64 = 16;
const NO_PASSWORD_SET: Error = Error::new(
    "ERR AUTH <password> called without any password configured for the default user. \
     Are you sure your configuration is correct?",
);
const HELLO_NEEDS_AUTH: Error = Error::new(
    "NOAUTH HELLO must be called with the client already authenticated, otherwise the \
     HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and \
     select the RESP protocol version at the same time",
);

pub(super) fn commands() -> Vec<Command> {
    let always = F::LOADING | F::STALE | F::FAST;
    let handshake = always | F::NOSCRIPT | F::NO_AUTH | F::ALLOW_BUSY;
    let farewell = handshake | F::NEVER_QUEUED | F::SUBSCRIBER;
    vec![
        command("ping", -1, F::FAST | F::SUBSCRIBER, Keys::NONE, ping)
            .tips("request_policy:all_shards response_policy:all_succeeded"),
        command("echo", 2, always, Keys::NONE, |_, mut args| Ok(Reply::bulk(args.word()?))),
        command("select", 2, always, Keys::NONE, select),
        command("auth", -2, handshake, Keys::NONE, auth),
        command("hello", -1, handshake, Keys::NONE, hello),
        command("reset", 1, farewell, Keys::NONE, reset),
        command("quit", -1, farewell, Keys::NONE, quit),
    ]
}

fn ping(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let message = args.optional();
    if !args.is_empty() {
        return Err(wrong_arity("ping"));
    }
    if cx.client().is_confined_to_pubsub() {
        return Ok(Reply::bulks([b"pong", message.unwrap_or_default()]));
    }
    Ok(message.map_or(Reply::status("PONG"), Reply::bulk))
}

/// Reads a number that Redis keeps in a C `int`.
pub(super) fn small_int(args: &mut Args) -> Result<i64> {
    let range = "ERR value is out of range, value must between -2147483648 and 2147483647";
    Ok(i32::try_from(args.int()?).map_err(|_| Error::new(range))?.into())
}

/// The shard that holds a numbered database.
pub(crate) fn database(index: i64) -> Result<Shard> {
    let known = (0..DATABASES).contains(&index);
    known.then_some(index as Shard).ok_or(Error::new("ERR DB index is out of range"))
}

fn select(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let index = small_int(&mut args)?;
    if cx.in_cluster() {
        let refused = Error::new("ERR SELECT is not allowed in cluster mode");
        return if index == 0 { Ok(Reply::OK) } else { Err(refused) };
    }
    cx.shard = database(index)?;
    // A transaction keeps its last choice when it ends; a script does not.
    if cx.origin == Origin::Wire {
        cx.client_mut().session.database = cx.shard;
    }
    Ok(Reply::OK)
}

fn auth(cx: &mut Context, args: Args) -> Result<Reply> {
    match args.rest() {
        [_] if cx.node.users.default_user().any_password => return Err(NO_PASSWORD_SET),
        [password] => cx.authenticate(DEFAULT_USER, password)?,
        [user, password] => cx.authenticate(user, password)?,
        _ => return Err(SYNTAX),
    }
    Ok(Reply::OK)
}

fn hello(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let protocol = if args.is_empty() { cx.client().session.protocol } else { version(&mut args)? };
    let (mut credentials, mut name) = (None, None);
    while let Some(option) = args.keyword() {
        match option.folded() {
            b"auth" if args.len() >= 2 => credentials = Some((args.word()?, args.word()?)),
            b"setname" if !args.is_empty() => name = Some(validated_name(args.word()?)?),
            _ => return Err(Error::quoting("ERR Syntax error in HELLO option '", option.raw, "'")),
        }
    }
    if let Some((user, password)) = credentials {
        cx.authenticate(user, password)?;
    }
    let client = cx.client_mut();
    if !client.authenticated {
        return Err(HELLO_NEEDS_AUTH);
    }
    client.session.protocol = protocol;
    if let Some(name) = name {
        client.session.name = name;
    }
    Ok(Reply::record([
        ("server", Reply::bulk("redis")),
        ("version", Reply::bulk(REDIS_VERSION)),
        ("proto", Reply::Int(protocol as i64)),
        ("id", Reply::count(cx.client_id.0)),
        ("mode", Reply::bulk(cx.node.mode.name())),
        ("role", Reply::bulk(cx.env.upstream().map_or("master", |_| "replica"))),
        ("modules", Reply::Array(Vec::new())),
    ]))
}

fn version(args: &mut Args) -> Result<Protocol> {
    match args.int_or(Error::new("ERR Protocol version is not an integer or out of range"))? {
        2 => Ok(Protocol::Resp2),
        3 => Ok(Protocol::Resp3),
        _ => Err(Error::new("NOPROTO unsupported protocol version")),
    }
}

fn reset(cx: &mut Context, _: Args) -> Result<Reply> {
    cx.node.withdraw(cx.client_id);
    let (user, is_open) = (cx.node.users.default_user().clone(), cx.node.users.are_open);
    let client = cx.client_mut();
    (client.session, client.user, client.authenticated) = (Session::default(), user, is_open);
    Ok(Reply::status("RESET"))
}

fn quit(cx: &mut Context, _: Args) -> Result<Reply> {
    cx.client_mut().closing = true;
    Ok(Reply::OK)
}
