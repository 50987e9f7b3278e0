//! `COMMAND`: the table, as clients read it to find each command's keys.

use super::prelude::*;
use crate::args::Keyword;
use crate::{glob_matches, table};

pub(super) fn commands() -> Vec<Command> {
    let flags = F::LOADING | F::STALE;
    let unordered = "nondeterministic_output_order";
    let subcommands = vec![
        command("command|count", 2, flags, Keys::NONE, count),
        command("command|info", -2, flags, Keys::NONE, info).tips(unordered),
        command("command|list", -2, flags, Keys::NONE, list).tips(unordered),
        command("command|getkeys", -3, flags, Keys::NONE, get_keys),
    ];
    let all = command("command", -1, flags, Keys::NONE, info).tips(unordered);
    vec![all.with_subcommands(subcommands)]
}

fn count(cx: &mut Context, _: Args) -> Result<Reply> {
    Ok(Reply::count(table::all(cx.node.mode).count()))
}

fn info(cx: &mut Context, args: Args) -> Result<Reply> {
    let mode = cx.node.mode;
    let named = |name: &&[u8]| {
        let parts: Vec<&[u8]> = name.split(|&byte| byte == b'|').collect();
        let found = table::resolve(&parts, mode).ok();
        found.filter(|command| command.name_words() == parts.len()).map_or(Reply::Null, describe)
    };
    Ok(Reply::Array(match args.rest() {
        [] => table::all(mode).map(describe).collect(),
        names => names.iter().map(named).collect(),
    }))
}

fn list(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let mut commands: Vec<&Command> = table::all(cx.node.mode)
        .flat_map(|command| [command].into_iter().chain(&command.subcommands))
        .collect();
    if !args.is_empty() {
        args.choice(&[("filterby", ())])?;
        let (filter, wanted) = (Keyword::new(args.word()?), args.word()?.to_ascii_lowercase());
        args.finish()?;
        match filter.folded() {
            b"module" => commands.clear(),
            b"aclcat" => commands.retain(|c| categories(c).any(|name| name.as_bytes() == wanted)),
            b"pattern" => commands.retain(|c| glob_matches(&wanted, c.name.as_bytes())),
            _ => return Err(SYNTAX),
        }
    }
    Ok(Reply::bulks(commands.iter().map(|command| command.name)))
}

fn get_keys(cx: &mut Context, args: Args) -> Result<Reply> {
    let words = args.rest();
    let command = table::resolve(words, cx.node.mode)
        .map_err(|_| Error::new("ERR Invalid command specified"))?;
    if command.keys == Keys::NONE || command.flags.contains(F::PUBSUB) {
        return Err(Error::new("ERR The command has no key arguments"));
    }
    if !command.accepts(words.len()) {
        return Err(Error::new("ERR Invalid number of arguments specified for command"));
    }
    let keys = command.keys.pick(words);
    if keys.is_empty() && !command.flags.contains(F::NO_MANDATORY_KEYS) {
        return Err(Error::new("ERR Invalid arguments specified for command"));
    }
    Ok(Reply::bulks(keys))
}

fn describe(command: &Command) -> Reply {
    let status = |text: String| Reply::Status(text.into_bytes().into());
    let movable = command.keys.are_movable().then(|| "movablekeys".to_owned());
    let range = command.keys.fixed;
    let subcommands: Vec<Reply> = command.subcommands.iter().map(describe).collect();
    Reply::Array(vec![
        Reply::bulk(command.name),
        Reply::Int(command.arity.into()),
        Reply::Set(command.flags.redis_names().chain(movable).map(status).collect()),
        Reply::count(range.map_or(0, |range| range.first)),
        Reply::count(range.map_or(0, |range| range.last)),
        Reply::count(range.map_or(0, |range| range.step)),
        Reply::Set(categories(command).map(|name| status(format!("@{name}"))).collect()),
        Reply::Set(command.tips.split_whitespace().map(Reply::bulk).collect()),
        // Key specifications are not simulated; clients fall back on the range and `GETKEYS`.
        Reply::Set(Vec::new()),
        if subcommands.is_empty() { Reply::Set(subcommands) } else { Reply::Array(subcommands) },
    ])
}

/// A command's ACL categories, in Redis's order: its family's, and those that its flags imply.
fn categories(command: &Command) -> impl Iterator<Item = &'static str> {
    const ORDER: &str = "keyspace read write set sortedset list hash string bitmap hyperloglog \
                         geo stream pubsub admin fast slow blocking dangerous connection \
                         transaction scripting";
    let has = |flags| command.flags.intersects(flags);
    ORDER.split(' ').filter(move |&name| match name {
        "read" => has(F::READONLY) && command.category != "scripting",
        "write" => has(F::WRITE),
        "pubsub" => has(F::PUBSUB),
        "admin" => has(F::ADMIN) || command.name == "role",
        "fast" => has(F::FAST),
        "slow" => !has(F::FAST),
        "blocking" => has(F::BLOCKING),
        "dangerous" => has(F::ADMIN | F::DANGEROUS),
        family => command.category.split(' ').any(|own| own == family),
    })
}
