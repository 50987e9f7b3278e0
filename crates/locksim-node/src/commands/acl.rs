//! `ACL`.

use super::prelude::*;
use crate::acl::{DEFAULT_USER, Selector, User};
use crate::errors::{MISUSED_SUBCOMMAND, wrong_arity};
use crate::table::{self, Categories, container};

const MAX_PASSWORD_BITS: i64 = 4096;
const MAX_USERS: usize = 10_000;
const NO_FILE: Error = Error::new(
    "ERR This Redis instance is not configured to use an ACL file. You may want to specify users \
     via the ACL SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis \
     configuration file set) in order to store users in the Redis configuration.",
);

pub(super) fn commands() -> Vec<Command> {
    let open = F::NOSCRIPT | F::LOADING | F::STALE;
    let admin = open | F::ADMIN;
    let subcommands = vec![
        command("acl|setuser", -3, admin, Keys::NONE, set_user).tips(ON_ALL_NODES),
        command("acl|deluser", -3, admin, Keys::NONE, delete_users).tips(ON_ALL_NODES),
        command("acl|getuser", 3, admin, Keys::NONE, get_user),
        command("acl|list", 2, admin, Keys::NONE, |cx, _| {
            Ok(Reply::bulks(cx.node.users.iter().map(|user| user.describe())))
        }),
        command("acl|users", 2, admin, Keys::NONE, |cx, _| {
            Ok(Reply::bulks(cx.node.users.iter().map(|user| &user.name)))
        }),
        command("acl|whoami", 2, open, Keys::NONE, |cx, _| Ok(Reply::bulk(&cx.client().user.name))),
        command("acl|cat", -2, open, Keys::NONE, categories),
        command("acl|genpass", -2, open, Keys::NONE, generate_password),
        command("acl|log", -2, admin, Keys::NONE, log),
        command("acl|dryrun", -4, admin, Keys::NONE, dry_run),
        command("acl|load", 2, admin, Keys::NONE, |_, _| Err(NO_FILE)),
        command("acl|save", 2, admin, Keys::NONE, |_, _| Err(NO_FILE)).tips(ON_ALL_NODES),
    ];
    vec![container("acl", subcommands)]
}

fn set_user(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (name, all_channels) = (args.word()?, cx.node.settings.new_users_get_all_channels);
    if !User::is_valid_name(name) {
        return Err(Error::new("ERR Usernames can't contain spaces or null characters"));
    }
    let old = cx.node.users.get(name).map(|user| User::clone(user));
    if old.is_none() && cx.node.users.iter().len() >= MAX_USERS {
        return Err(format!("ERR locksim keeps at most {MAX_USERS} users").into());
    }
    let user = old.unwrap_or_else(|| User::new(name, all_channels));
    cx.set_user(user.modified(args.rest(), all_channels)?);
    Ok(Reply::OK)
}

fn delete_users(cx: &mut Context, args: Args) -> Result<Reply> {
    if args.rest().contains(&DEFAULT_USER) {
        return Err(Error::new("ERR The 'default' user cannot be removed"));
    }
    Ok(Reply::count(args.rest().iter().filter(|name| cx.remove_user(name)).count()))
}

fn get_user(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let Some(user) = cx.node.users.get(args.word()?) else { return Ok(Reply::Null) };
    let flags = ("flags", Reply::Set(user.flags().map(Reply::bulk).collect()));
    let passwords = ("passwords", Reply::bulks(&user.password_hashes));
    let others = user.alternatives.iter().map(|selector| Reply::record(permissions(selector)));
    let others = ("selectors", Reply::Array(others.collect()));
    Ok(Reply::record([flags, passwords].into_iter().chain(permissions(&user.root)).chain([others])))
}

fn permissions(selector: &Selector) -> [(&'static str, Reply); 3] {
    [
        ("commands", selector.command_modifiers()),
        ("keys", selector.key_modifiers()),
        ("channels", selector.channel_modifiers()),
    ]
    .map(|(name, modifiers)| (name, Reply::Bulk(modifiers.join(&b' '))))
}

fn categories(cx: &mut Context, args: Args) -> Result<Reply> {
    match args.rest() {
        [] => Ok(Reply::bulks(Categories::all().names())),
        [name] => {
            let category = Categories::named(name)
                .ok_or_else(|| Error::quoting("ERR Unknown category '", name, "'"))?;
            let members = table::rows(cx.node.mode).filter(|it| it.categories.contains(category));
            Ok(Reply::bulks(members.map(|command| command.name)))
        }
        _ => Err(MISUSED_SUBCOMMAND),
    }
}

fn generate_password(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let bits = match args.len() {
        0 => 256,
        1 => args.int()?,
        _ => return Err(MISUSED_SUBCOMMAND),
    };
    if !(1..=MAX_PASSWORD_BITS).contains(&bits) {
        return Err(format!(
            "ERR ACL GENPASS argument must be the number of bits for the output password, a \
             positive number up to {MAX_PASSWORD_BITS}"
        )
        .into());
    }
    let digits = (0..(bits + 3) / 4).map(|_| cx.env.random().digit(16));
    Ok(Reply::bulk(digits.collect::<String>()))
}

fn log(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let count = match args.rest() {
        [] => 10,
        [word] if word.eq_ignore_ascii_case(b"reset") => {
            cx.node.denials.clear();
            return Ok(Reply::OK);
        }
        [_] => args.int()?.max(0) as usize,
        _ => return Err(MISUSED_SUBCOMMAND),
    };
    Ok(cx.node.denials.newest(count, cx.now))
}

fn dry_run(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (name, words) = (args.word()?, args.rest());
    let user = cx.node.users.get(name);
    let user = user.ok_or_else(|| Error::quoting("ERR User '", name, "' not found"))?;
    let command = table::resolve(words, cx.node.mode)
        .map_err(|_| Error::quoting("ERR Command '", words[0], "' not found"))?;
    if !command.accepts(words.len()) {
        return Err(wrong_arity(command.name));
    }
    let denial = user.denial(command, words);
    Ok(denial.map_or(Reply::OK, |denial| Reply::Bulk(user.explain(denial, command, true))))
}
