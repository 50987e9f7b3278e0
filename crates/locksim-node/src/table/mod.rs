//! The one table of commands. It serves the wire, transactions, scripts, routing and `COMMAND`.

mod command;
mod flags;
mod help;
mod keys;

use std::sync::LazyLock;

pub use command::Command;
pub(crate) use command::{command, container};
pub(crate) use flags::Flags;
pub(crate) use keys::{Keys, Marked};
use locksim_resp::Error;

use crate::args::Keyword;
use crate::errors::Result;
use crate::{Mode, StableMap, commands};

/// How much of a client's words an error about an unknown command repeats.
const QUOTED_BYTES: usize = 128;

static TABLE: LazyLock<StableMap<&'static [u8], Command>> = LazyLock::new(|| {
    commands::all().into_iter().map(|command| (command.name.as_bytes(), command)).collect()
});

/// The commands that a node in this mode has.
pub(crate) fn all(mode: Mode) -> impl Iterator<Item = &'static Command> {
    TABLE.values().filter(move |command| command.exists_in(mode))
}

pub(crate) fn find(name: &[u8], mode: Mode) -> Option<&'static Command> {
    TABLE.get(Keyword::new(name).folded()).filter(|command| command.exists_in(mode))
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
