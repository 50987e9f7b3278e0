use std::fmt;

use locksim_resp::{Reply, Words};

use super::{Categories, Flags, Keys};
use crate::Mode;
use crate::args::{Args, Keyword};
use crate::context::Context;
use crate::errors::{Result, wrong_arity};

/// Runs a command whose arity is already checked. It returns its reply and never touches a socket.
pub(crate) type Handler = fn(&mut Context, Args) -> Result<Reply>;

/// A row of the command table.
pub struct Command {
    /// In lower case; a subcommand's is like `client|setname`.
    pub name: &'static str,
    /// The number of words, name included; a negative one is a minimum.
    pub(crate) arity: i32,
    pub(crate) flags: Flags,
    pub(crate) keys: Keys,
    pub(crate) handler: Handler,
    /// The ACL categories of its family, without the `@` and separated by blanks.
    pub(crate) category: &'static str,
    /// Those, and the ones that its flags imply.
    pub(crate) categories: Categories,
    /// Its number among all commands and subcommands.
    pub(crate) position: usize,
    /// Hints for cluster clients, separated by blanks.
    pub(crate) tips: &'static str,
    pub(crate) subcommands: Vec<Command>,
    is_subcommand: bool,
}

pub(crate) fn command(
    name: &'static str,
    arity: i32,
    flags: Flags,
    keys: Keys,
    handler: Handler,
) -> Command {
    Command {
        name,
        arity,
        flags,
        keys,
        handler,
        category: "",
        categories: Categories::empty(),
        position: 0,
        tips: "",
        subcommands: Vec::new(),
        is_subcommand: name.contains('|'),
    }
}

/// A command that only groups subcommands.
pub(crate) fn container(name: &'static str, subcommands: Vec<Command>) -> Command {
    let needs_subcommand: Handler = |cx, _| Err(wrong_arity(cx.command.name));
    command(name, -2, Flags::empty(), Keys::NONE, needs_subcommand).with_subcommands(subcommands)
}

impl Command {
    pub(crate) fn tips(self, tips: &'static str) -> Self {
        Self { tips, ..self }
    }

    /// Adds `HELP` to them, as errors send the reader there.
    pub(crate) fn with_subcommands(self, mut subcommands: Vec<Self>) -> Self {
        // The table is built once and lives as long as the process.
        let name = format!("{}|help", self.name).leak();
        let flags = Flags::LOADING | Flags::STALE;
        subcommands.push(command(name, 2, flags, Keys::NONE, super::help::list_subcommands));
        Self { subcommands, ..self }
    }

    /// Gives a command and its subcommands what their whole family shares.
    pub(crate) fn in_family(mut self, category: &'static str, flags: Flags) -> Self {
        // Redis files a bare container under no category.
        self.category =
            if self.arity == -2 && !self.subcommands.is_empty() { "" } else { category };
        self.flags |= flags;
        self.subcommands =
            self.subcommands.into_iter().map(|sub| sub.in_family(category, flags)).collect();
        self
    }

    pub(crate) fn subcommand(&self, name: &[u8]) -> Option<&Self> {
        let name = Keyword::new(name);
        let own_part = self.name.len() + 1;
        self.subcommands.iter().find(|sub| sub.name.as_bytes()[own_part..] == *name.folded())
    }

    pub(crate) fn name_words(&self) -> usize {
        1 + usize::from(self.is_subcommand)
    }

    pub(crate) fn accepts(&self, words: usize) -> bool {
        let arity = self.arity.unsigned_abs() as usize;
        words == arity || (self.arity < 0 && words > arity)
    }

    pub(crate) fn exists_in(&self, mode: Mode) -> bool {
        match mode {
            Mode::Standalone | Mode::Cluster => !self.flags.contains(Flags::SENTINEL),
            Mode::Control => self.flags.contains(Flags::UNIVERSAL),
            Mode::Sentinel => {
                self.flags.intersects(Flags::UNIVERSAL | Flags::SENTINEL | Flags::SUBSCRIBER)
            }
        }
    }

    /// The keys, or shard channels, among a request's words.
    pub fn keys_in<'a>(&self, words: &[&'a [u8]]) -> Words<'a> {
        self.keys.pick(words)
    }

    /// Its group in Redis's manual.
    pub(crate) fn group(&self) -> &'static str {
        let sample = self.subcommands.first().unwrap_or(self);
        match (self.name.split('|').next(), sample.category) {
            (Some("cluster" | "readonly" | "readwrite" | "asking"), _) => "cluster",
            (Some("pubsub"), _) => "pubsub",
            (Some("wait" | "waitaof" | "sort" | "sort_ro"), _) => "generic",
            (Some("command" | "dbsize" | "flushall" | "flushdb" | "swapdb"), _) => "server",
            (_, "") if self.flags.contains(Flags::PUBSUB) => "pubsub",
            (_, "") => "server",
            (_, "keyspace") => "generic",
            (_, "sortedset") => "sorted-set",
            (_, "transaction") => "transactions",
            (_, family) => family,
        }
    }

    /// Numbers a finished row and its subcommands from `next` on.
    pub(super) fn enrol(&mut self, next: &mut usize) {
        (self.position, self.categories) = (*next, Categories::of(self.category, self.flags));
        *next += 1;
        self.subcommands.iter_mut().for_each(|subcommand| subcommand.enrol(next));
    }

    pub(crate) fn is_exec(&self) -> bool {
        self.name == "exec"
    }
}

impl PartialEq for Command {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
