//! A `+` or `-` modifier, which allows or forbids some commands.

use super::selector::{BAD_SYNTAX, one_word};
use crate::Command;
use crate::table::{self, Categories};

const UNKNOWN_NAME: &str = "Unknown command or category name in ACL";

#[derive(Clone)]
pub(super) struct Rule {
    pub allows: bool,
    /// In lower case: `@category`, `command`, `command|subcommand` or `command|argument`.
    pub subject: Vec<u8>,
    categories: Categories,
}

impl Rule {
    pub fn new(allows: bool, subject: &[u8]) -> Result<Self, &'static str> {
        let categories = match subject {
            [b'@', name @ ..] => Categories::named(name).ok_or(UNKNOWN_NAME)?,
            _ => check_subject(allows, subject).map(|()| Categories::empty())?,
        };
        Ok(Self { allows, subject: subject.to_vec(), categories })
    }

    pub fn supersedes(&self, earlier: &Self) -> bool {
        is_within(&earlier.subject, &self.subject)
    }

    pub fn covers(&self, command: &Command, words: &[&[u8]]) -> bool {
        let name = command.name.as_bytes();
        let argument = self.subject.strip_prefix(name).and_then(|rest| rest.strip_prefix(b"|"));
        self.categories.intersects(command.categories)
            || is_within(name, &self.subject)
            || argument
                .zip(words.get(1))
                .is_some_and(|(one, other)| one.eq_ignore_ascii_case(other))
    }
}

/// Whether `name` is `whole`, or a subcommand of it.
fn is_within(name: &[u8], whole: &[u8]) -> bool {
    matches!(name.strip_prefix(whole), Some([] | [b'|', ..]))
}

/// Besides a command, `+` may name the first argument of one that has no subcommands.
fn check_subject(allows: bool, subject: &[u8]) -> Result<(), &'static str> {
    let Some(bar) = subject.iter().rposition(|&byte| byte == b'|').filter(|_| allows) else {
        return table::is_redis_command(subject).then_some(()).ok_or(UNKNOWN_NAME);
    };
    let (name, argument) = (&subject[..bar], &subject[bar + 1..]);
    let is_container = table::is_redis_command(&[name, b"|help"].concat());
    match () {
        _ if !table::is_redis_command(name) => Err(UNKNOWN_NAME),
        _ if name.contains(&b'|') => Err("Allowing first-arg of a subcommand is not supported"),
        _ if argument.is_empty() => Err(BAD_SYNTAX),
        _ if is_container && !table::is_redis_command(subject) => Err(UNKNOWN_NAME),
        _ => one_word(argument).map(drop).ok_or(BAD_SYNTAX),
    }
}
