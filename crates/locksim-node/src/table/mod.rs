//! The one table of commands. It serves the wire, transactions, scripts, routing and `COMMAND`.

mod absent;
mod categories;
mod command;
mod flags;
mod help;
mod key_use;
mod keys;
mod name;

use std::sync::LazyLock;

pub use absent::ABSENT_COMMANDS;
pub(crate) use categories::Categories;
pub use command::Command;
pub(crate) use command::{command, container};
pub(crate) use flags::Flags;
pub(crate) use key_use::KeyUse;
pub(crate) use keys::{KeyRange, Keys, Marked};
use locksim_resp::Error;
use name::{Name, Spelling};

use crate::errors::Result;
use crate::{Mode, StableMap, commands};

/// How much of a client's words an error about an unknown command repeats.
const QUOTED_BYTES: usize = 128;

static TABLE: LazyLock<StableMap<Name, Command>> = LazyLock::new(|| {
    let (mut rows, mut next) = (commands::all(), 0);
    rows.iter_mut().for_each(|row| row.enrol(&mut next));
    rows.into_iter().map(|command| (Name(command.name.as_bytes()), command)).collect()
});

/// The commands that a node in this mode has.
pub(crate) fn all(mode: Mode) -> impl Iterator<Item = &'static Command> {
    TABLE.values().filter(move |command| command.exists_in(mode))
}

/// The same, each followed by its subcommands.
pub(crate) fn rows(mode: Mode) -> impl Iterator<Item = &'static Command> {
    all(mode).flat_map(|command| [command].into_iter().chain(&command.subcommands))
}

/// The row with just this name, such as `get` or `client|setname`.
pub(crate) fn row_named(name: &[u8], mode: Mode) -> Option<&'static Command> {
    let parts: Vec<&[u8]> = name.split(|&byte| byte == b'|').collect();
    resolve(&parts, mode).ok().filter(|command| command.name_words() == parts.len())
}

/// Whether a Redis server has a row with this name, in lower case.
pub(crate) fn is_redis_command(name: &[u8]) -> bool {
    let mut absent = ABSENT_COMMANDS.iter().flat_map(|(_, names)| names.split(' '));
    row_named(name, Mode::Standalone).is_some() || absent.any(|known| known.as_bytes() == name)
}

#[inline]
pub(crate) fn find(name: &[u8], mode: Mode) -> Option<&'static Command> {
    TABLE.get(&Spelling(name)).filter(|command| command.exists_in(mode))
}

/// The command with this name on any kind of node; a subcommand's is like `client|setname`.
pub fn command_named(name: &[u8]) -> Option<&'static Command> {
    command_of(&name.splitn(2, |&byte| byte == b'|').collect::<Vec<_>>())
}

/// The command that a request would run on the kind of node that has it.
pub fn command_of(words: &[&[u8]]) -> Option<&'static Command> {
    resolve(words, Mode::Standalone).or_else(|_| resolve(words, Mode::Sentinel)).ok()
}

/// The command, or subcommand, that a request names.
#[inline]
pub(crate) fn resolve(words: &[&[u8]], mode: Mode) -> Result<&'static Command> {
    let command = find(words[0], mode).ok_or_else(|| unknown_command(words))?;
    match words.get(1) {
        Some(name) if !command.subcommands.is_empty() => {
            command.subcommand(name).ok_or_else(|| {
                let hint = format!("'. Try {} HELP.", command.name.to_uppercase());
                Error::quoting("ERR unknown subcommand '", clip(name, QUOTED_BYTES), &hint)
            })
        }
        _ => Ok(command),
    }
}

#[cold]
fn unknown_command(words: &[&[u8]]) -> Error {
    let mut arguments = Vec::new();
    for word in &words[1..] {
        let Some(room @ 1..) = QUOTED_BYTES.checked_sub(arguments.len()) else { break };
        arguments.extend([b"'", clip(word, room), b"' "].concat());
    }
    let lead: &[u8] = if arguments.is_empty() { b"'" } else { b"', with args beginning with: " };
    [b"ERR unknown command '", clip(words[0], QUOTED_BYTES), lead, &arguments].concat().into()
}

/// At most `limit` bytes of a word, and none past a NUL.
fn clip(word: &[u8], limit: usize) -> &[u8] {
    &word[..word.iter().take(limit).take_while(|&&byte| byte != 0).count()]
}
