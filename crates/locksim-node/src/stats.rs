//! What `INFO` counts.

use std::cell::Cell;
use std::collections::BTreeMap;

use locksim_resp::Error;

use crate::{Command, Mode, table};

/// Scripts can invent error codes without end, so counting them stops at this many.
const MAX_ERROR_CODES: usize = 128;
const MAX_CODE_BYTES: usize = 32;
const TOO_MANY_CODES: &str = "ERRORSTATS_DISABLED";

#[derive(Default)]
pub(crate) struct Stats {
    pub connections: u64,
    pub rejected_connections: u64,
    pub expired_keys: u64,
    pub hits: Cell<u64>,
    pub misses: Cell<u64>,
    pub errors: u64,
    pub errors_by_code: BTreeMap<String, u64>,
    /// By the reason that `ACL LOG` gives.
    pub denials: BTreeMap<&'static str, u64>,
    /// By position in the command table, as far as any has been used.
    tallies: Vec<Tally>,
    last_error: Option<Error>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Tally {
    pub calls: u64,
    /// Before it could run.
    pub rejected: u64,
    pub failed: u64,
}

impl Stats {
    #[inline]
    pub fn tally(&mut self, command: &Command) -> &mut Tally {
        if command.position >= self.tallies.len() {
            self.make_room(command);
        }
        &mut self.tallies[command.position]
    }

    #[cold]
    fn make_room(&mut self, command: &Command) {
        self.tallies.resize(command.position + 1, Tally::default());
    }

    /// Those of the commands that have been asked for.
    pub fn tallies(&self, mode: Mode) -> impl Iterator<Item = (&'static Command, Tally)> {
        let all = table::rows(mode).filter_map(|it| Some((it, *self.tallies.get(it.position)?)));
        all.filter(|&(_, tally)| tally != Tally::default())
    }

    pub fn commands(&self) -> u64 {
        self.tallies.iter().map(|tally| tally.calls).sum()
    }

    pub fn count_lookup(&self, found: bool) {
        (if found { &self.hits } else { &self.misses }).update(|count| count + 1);
    }

    pub fn count_rejection(&mut self, command: Option<&Command>, error: &Error) {
        command.inspect(|command| self.tally(command).rejected += 1);
        self.count_error(error);
    }

    #[cold]
    pub fn count_failure(&mut self, command: &Command, error: &Error) {
        self.tally(command).failed += 1;
        // A script that dies of a command's error adds no error of its own.
        let added =
            self.last_error.as_ref().and_then(|it| error.as_bytes().strip_prefix(it.as_bytes()));
        if !added.is_some_and(|added| added.starts_with(b" script: ")) {
            self.count_error(error);
        }
    }

    fn count_error(&mut self, error: &Error) {
        self.errors += 1;
        self.last_error = Some(error.clone());
        if self.errors_by_code.contains_key(TOO_MANY_CODES) {
            return;
        }
        *self.errors_by_code.entry(code(error.as_bytes())).or_default() += 1;
        if self.errors_by_code.len() > MAX_ERROR_CODES {
            self.errors_by_code = [(TOO_MANY_CODES.to_owned(), 1)].into();
        }
    }
}

/// An error's first word, made fit for a line of `INFO`.
fn code(error: &[u8]) -> String {
    let end = error.iter().take(MAX_CODE_BYTES - 1).position(|&byte| byte == b' ');
    let code = end.map_or(&b"ERR"[..], |end| &error[..end]);
    String::from_utf8_lossy(code).replace(['#', ':', '\r', '\n'], "_")
}
