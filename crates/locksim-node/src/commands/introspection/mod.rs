//! `COMMAND`: the table, as clients read it to find each command's keys.

mod key_specs;

use super::prelude::*;
use crate::args::Keyword;
use crate::errors::limit_listed;
use crate::table::{Categories, KeyUse};
use crate::{glob_matches, table};

pub(super) fn commands() -> Vec<Command> {
    let flags = F::LOADING | F::STALE;
    let unordered = "nondeterministic_output_order";
    let subcommands = vec![
        command("command|count", 2, flags, Keys::NONE, count),
        command("command|info", -2, flags, Keys::NONE, info).tips(unordered),
        command("command|docs", -2, flags, Keys::NONE, docs).tips(unordered),
        command("command|list", -2, flags, Keys::NONE, list).tips(unordered),
        command("command|getkeys", -3, flags, Keys::NONE, |cx, args| {
            keys(cx, args, |key, _| Reply::bulk(key))
        }),
        command("command|getkeysandflags", -3, flags, Keys::NONE, |cx, args| {
            keys(cx, args, |key, usage| {
                Reply::Array(vec![Reply::bulk(key), statuses(usage.0.split(' '))])
            })
        }),
    ];
    let all = command("command", -1, flags, Keys::NONE, info).tips(unordered);
    vec![all.with_subcommands(subcommands)]
}

fn count(cx: &mut Context, _: Args) -> Result<Reply> {
    Ok(Reply::count(table::all(cx.node.mode).count()))
}

/// The commands that are named, or all of them.
fn chosen(cx: &Context, args: Args) -> Result<Vec<Option<&'static Command>>> {
    limit_listed(args.len(), "command names in a request")?;
    Ok(match args.rest() {
        [] => table::all(cx.node.mode).map(Some).collect(),
        names => names.iter().map(|name| table::row_named(name, cx.node.mode)).collect(),
    })
}

fn info(cx: &mut Context, args: Args) -> Result<Reply> {
    let rows = chosen(cx, args)?.into_iter().map(|command| command.map_or(Reply::Null, describe));
    Ok(Reply::Array(rows.collect()))
}

fn docs(cx: &mut Context, args: Args) -> Result<Reply> {
    Ok(document(chosen(cx, args)?.into_iter().flatten()))
}

fn list(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let mut commands: Vec<&Command> = table::rows(cx.node.mode).collect();
    if !args.is_empty() {
        args.choice(&[("filterby", ())])?;
        let (filter, wanted) = (Keyword::new(args.word()?), args.word()?.to_ascii_lowercase());
        args.finish()?;
        let category = Categories::named(&wanted).unwrap_or(Categories::empty());
        match filter.folded() {
            b"module" => commands.clear(),
            b"aclcat" => commands.retain(|c| c.categories.intersects(category)),
            b"pattern" => commands.retain(|c| glob_matches(&wanted, c.name.as_bytes())),
            _ => return Err(SYNTAX),
        }
    }
    Ok(Reply::bulks(commands.iter().map(|command| command.name)))
}

fn keys(cx: &Context, args: Args, show: fn(&[u8], KeyUse) -> Reply) -> Result<Reply> {
    let words = args.rest();
    let command = table::resolve(words, cx.node.mode)
        .map_err(|_| Error::new("ERR Invalid command specified"))?;
    if !command.has_keys() {
        return Err(Error::new("ERR The command has no key arguments"));
    }
    if !command.accepts(words.len()) {
        return Err(Error::new("ERR Invalid number of arguments specified for command"));
    }
    let keys: Vec<Reply> = command.keys_with_uses(words).map(|(key, how)| show(key, how)).collect();
    if keys.is_empty() && !command.flags.contains(F::NO_MANDATORY_KEYS) {
        return Err(Error::new("ERR Invalid arguments specified for command"));
    }
    Ok(Reply::Array(keys))
}

fn statuses(words: impl Iterator<Item = impl Into<Vec<u8>>>) -> Reply {
    Reply::Set(words.map(|word| Reply::Status(word.into().into())).collect())
}

fn describe(command: &Command) -> Reply {
    let movable = command.keys.are_movable();
    let range = command.keys.fixed;
    let subcommands: Vec<Reply> = command.subcommands.iter().map(describe).collect();
    Reply::Array(vec![
        Reply::bulk(command.name),
        Reply::Int(command.arity.into()),
        statuses(command.flags.redis_names().chain(movable.then(|| "movablekeys".to_owned()))),
        Reply::count(range.map_or(0, |range| range.first)),
        Reply::count(range.map_or(0, |range| range.last)),
        Reply::count(range.map_or(0, |range| range.step)),
        statuses(command.categories.names().map(|name| format!("@{name}"))),
        Reply::Set(command.tips.split_whitespace().map(Reply::bulk).collect()),
        Reply::Set(key_specs::key_specs(command)),
        if subcommands.is_empty() { Reply::Set(subcommands) } else { Reply::Array(subcommands) },
    ])
}

/// Redis's manual is not repeated here, so a summary is a link to it.
fn document<'a>(commands: impl Iterator<Item = &'a Command>) -> Reply {
    Reply::record(commands.map(|command| {
        let page = command.name.replace('|', "-");
        let summary = ("summary", Reply::bulk(format!("See https://redis.io/commands/{page}")));
        let fields = [summary, ("group", Reply::bulk(command.group()))];
        let subcommands = (!command.subcommands.is_empty())
            .then(|| ("subcommands", document(command.subcommands.iter())));
        (command.name, Reply::record(fields.into_iter().chain(subcommands)))
    }))
}
