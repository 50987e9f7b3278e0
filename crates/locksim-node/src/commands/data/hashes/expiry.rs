//! Fields with deadlines of their own.

use super::fields::{Lifetime, Options, read_alone, read_among_options, read_deadline};
use crate::Millis;
use crate::commands::budget::affordable;
use crate::commands::data::expiry::{Conditions, Form};
use crate::commands::data::prelude::*;
use crate::value::Hash;

const NO_FIELD: i64 = -2;
const NO_DEADLINE: i64 = -1;

pub(crate) fn commands() -> Vec<Command> {
    let row = |name, arity, flags, handler| command(name, arity, flags, Keys::ONE, handler);
    let setter = |name, handler| row(name, -6, FAST_WRITE, handler);
    let getter = |name, handler| row(name, -5, FAST_READ, handler);
    vec![
        setter("hexpire", |cx, args| expire(cx, args, Form::EX)),
        setter("hpexpire", |cx, args| expire(cx, args, Form::PX)),
        setter("hexpireat", |cx, args| expire(cx, args, Form::EXAT)),
        setter("hpexpireat", |cx, args| expire(cx, args, Form::PXAT)),
        getter("httl", |cx, args| report(cx, args, Form::EX)).tips(VARIES),
        getter("hpttl", |cx, args| report(cx, args, Form::PX)).tips(VARIES),
        getter("hexpiretime", |cx, args| report(cx, args, Form::EXAT)),
        getter("hpexpiretime", |cx, args| report(cx, args, Form::PXAT)),
        row("hpersist", -5, FAST_WRITE, persist),
        row("hgetdel", -5, FAST_WRITE, get_and_delete),
        row("hgetex", -5, FAST_WRITE, get_and_expire),
        row("hsetex", -6, FAST_GROW, set_expiring),
    ]
}

/// Reads the key, whose type Redis checks before any other argument.
fn read_key<'a>(cx: &Context, args: &mut Args<'a>) -> Result<&'a [u8]> {
    let key = args.word()?;
    cx.read::<Hash>(key).and(Ok(key))
}

/// Answers for each field in turn, or with `missing`. `visit` also tells if it changed anything.
fn each_field(
    cx: &mut Context,
    (key, fields): (&[u8], &[&[u8]]),
    event: &str,
    missing: Reply,
    visit: impl Fn(&mut Hash, &[u8]) -> (Reply, bool),
) -> Result<Reply> {
    let (mut hash, mut changed) = (cx.write::<Hash>(key)?, false);
    let replies = fields.iter().map(|field| {
        let hash = hash.as_mut().filter(|hash| hash.get(field).is_some());
        let (reply, altered) = hash.map_or((missing.clone(), false), |hash| visit(hash, field));
        changed |= altered;
        reply
    });
    let replies = replies.collect();
    if changed {
        cx.node.keyspace.schedule_fields(cx.shard, key);
        cx.changed(key, event);
    }
    Ok(Reply::Array(replies))
}

/// What a command does to a field's deadline.
#[derive(Clone, Copy, PartialEq)]
enum Action {
    Leave,
    Persist,
    Expire(Millis),
    Delete,
}

impl Action {
    fn new(cx: &Context, lifetime: Lifetime) -> Self {
        match lifetime {
            Lifetime::Keep => Self::Leave,
            Lifetime::Persist => Self::Persist,
            Lifetime::Until(deadline) if deadline <= cx.now => Self::Delete,
            Lifetime::Until(deadline) => Self::Expire(deadline),
        }
    }

    fn event(self) -> &'static str {
        match self {
            Self::Leave | Self::Persist => "hpersist",
            Self::Expire(_) => "hexpire",
            Self::Delete => "hdel",
        }
    }

    /// Tells whether it changed anything.
    fn apply(self, hash: &mut Hash, field: &[u8]) -> bool {
        match self {
            Self::Leave => false,
            Self::Persist => hash.persist(field),
            Self::Delete => hash.remove(field),
            Self::Expire(deadline) => {
                hash.set_deadline(field, deadline);
                true
            }
        }
    }
}

fn read_conditions<'a>(args: Args<'a>) -> Result<(Conditions, &'a [&'a [u8]])> {
    let block = |args: &mut Args<'a>| {
        if args.len() < 2 {
            return Err(Error::new(
                "ERR FIELDS requires at least numfields and one field argument",
            ));
        }
        let count = args.small_count("ERR Parameter `numFields` should be greater than 0")?;
        Ok(args.take(count))
    };
    let mut conditions = Conditions::default();
    let fields = read_among_options(args, block, |name, _| Ok(conditions.accept(name)))?;
    if conditions.count() > 1 {
        return Err(Error::new("ERR Multiple condition flags specified"));
    }
    Ok((conditions, fields))
}

fn expire(cx: &mut Context, mut args: Args, form: Form) -> Result<Reply> {
    let (key, deadline) = (read_key(cx, &mut args)?, read_deadline(cx, &mut args, form)?);
    let (conditions, fields) = read_conditions(args)?;
    let action = Action::new(cx, Lifetime::Until(deadline));
    each_field(cx, (key, fields), action.event(), Reply::Int(NO_FIELD), |hash, field| {
        let done = conditions.allow(hash.deadline(field), deadline) && action.apply(hash, field);
        (Reply::Int(if done && action == Action::Delete { 2 } else { done.into() }), done)
    })
}

fn report(cx: &mut Context, mut args: Args, form: Form) -> Result<Reply> {
    let hash = cx.read::<Hash>(args.word()?)?;
    let answer = |field: &&[u8]| {
        let hash = hash.filter(|hash| hash.get(field).is_some());
        Reply::Int(match hash.map(|hash| hash.deadline(field)) {
            Some(Some(deadline)) if deadline > cx.now => form.rounded_up(cx, deadline),
            Some(None) => NO_DEADLINE,
            _ => NO_FIELD,
        })
    };
    Ok(Reply::Array(read_alone(args)?.iter().map(answer).collect()))
}

fn persist(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let target = (read_key(cx, &mut args)?, read_alone(args)?);
    each_field(cx, target, "hpersist", Reply::Int(NO_FIELD), |hash, field| {
        let done = hash.persist(field);
        (Reply::Int(if done { 1 } else { NO_DEADLINE }), done)
    })
}

fn get_and(cx: &mut Context, target: (&[u8], &[&[u8]]), action: Action) -> Result<Reply> {
    affordable(super::values(cx, target.0, target.1)?)?;
    each_field(cx, target, action.event(), Reply::Null, |hash, field| {
        (Reply::bulk_or_null(hash.get(field)), action.apply(hash, field))
    })
}

fn get_and_delete(cx: &mut Context, mut args: Args) -> Result<Reply> {
    get_and(cx, (read_key(cx, &mut args)?, read_alone(args)?), Action::Delete)
}

fn get_and_expire(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, options) = (read_key(cx, &mut args)?, Options::read(cx, args, false)?);
    get_and(cx, (key, options.words), Action::new(cx, options.lifetime.unwrap_or(Lifetime::Keep)))
}

fn set_expiring(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, options) = (args.word()?, Options::read(cx, args, true)?);
    let (pairs, old) = (options.words.as_chunks().0, cx.read::<Hash>(key)?);
    let exists = |field| old.is_some_and(|hash| hash.get(field).is_some());
    if options.must_exist.is_some_and(|must| pairs.iter().any(|[field, _]| exists(field) != must)) {
        return Ok(Reply::Int(0));
    }
    let action = Action::new(cx, options.lifetime.unwrap_or(Lifetime::Persist));
    super::put(cx, key, pairs, action != Action::Persist, "hset")?;
    let fields: Vec<_> = pairs.iter().map(|&[field, _]| field).collect();
    each_field(cx, (key, &fields), action.event(), Reply::Null, |hash, field| {
        (Reply::Null, action.apply(hash, field))
    })?;
    Ok(Reply::Int(1))
}
