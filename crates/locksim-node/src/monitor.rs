//! `MONITOR`'s feed and the slow log: the two places that show other clients' commands.

use std::collections::VecDeque;

use locksim_resp::{Reply, Words};

use crate::args::Keyword;
use crate::context::{Context, Origin};
use crate::table::Flags;
use crate::{Command, Settings};

const REDACTED: &[u8] = b"(redacted)";

/// Newest first. Commands take no virtual time, so only a threshold of zero logs any.
#[derive(Default)]
pub(crate) struct SlowLog {
    pub entries: VecDeque<Reply>,
    next_id: u64,
}

impl Context<'_> {
    #[cold]
    pub fn feed_monitors(&mut self, words: &[&[u8]]) {
        if self.command.flags.contains(Flags::ADMIN) {
            return;
        }
        let source = if self.origin == Origin::Script { "lua".to_owned() } else { self.peer() };
        let database = if self.in_cluster() { 0 } else { self.shard };
        let (seconds, millis) = (self.now / 1000, self.now % 1000);
        let mut line = format!("{seconds}.{millis:03}000 [{database} {source}]").into_bytes();
        for word in redacted(self.command, words) {
            line.extend(b" \"");
            word.iter().for_each(|&byte| escape(byte, &mut line));
            line.push(b'"');
        }
        let monitors = self.node.monitors.iter();
        self.deliver(monitors.map(|&id| (id, Reply::Status(line.clone().into()))).collect());
    }

    #[cold]
    pub fn log_as_slow(&mut self, words: &[&[u8]]) {
        let settings = &self.node.settings;
        if settings.slow_log_length == 0 || self.command.flags.contains(Flags::SKIP_SLOWLOG) {
            return;
        }
        let (peer, name) = match self.origin {
            Origin::Script => (String::new(), ""),
            _ => (self.peer(), self.node.client_name(self.client_id)),
        };
        let entry = Reply::Array(vec![
            Reply::count(self.node.slow_log.next_id),
            Reply::Int(self.now / 1000),
            Reply::Int(0),
            abridged(&redacted(self.command, words), settings),
            Reply::bulk(peer),
            Reply::bulk(name),
        ]);
        let log = &mut self.node.slow_log;
        log.next_id += 1;
        log.entries.push_front(entry);
        log.entries.truncate(settings.slow_log_length as usize);
    }

    fn peer(&self) -> String {
        match self.env.upstream().filter(|_| self.origin == Origin::Master) {
            Some(upstream) => self.env.identity(upstream.master).address.to_string(),
            None => self
                .node
                .clients
                .get(&self.client_id)
                .map(|it| it.peer.to_string())
                .unwrap_or_default(),
        }
    }
}

/// The words without user names and passwords, even if the request is malformed.
fn redacted<'a>(command: &Command, words: &[&'a [u8]]) -> Words<'a> {
    let mut secrets_left = 0;
    let show = |(at, word): (usize, &&'a [u8])| {
        if secrets_left > 0 {
            secrets_left -= 1;
            return REDACTED;
        }
        secrets_left = match (command.name, at, Keyword::new(word).folded()) {
            ("auth", 0, _) | ("acl|setuser" | "acl|getuser" | "acl|deluser", 1, _) => usize::MAX,
            ("hello", _, b"auth") | ("migrate", 6.., b"auth2") => 2,
            ("migrate", 6.., b"auth") => 1,
            ("config|set", _, b"requirepass" | b"masterauth" | b"masteruser") => 1,
            ("config|set", _, name) if name.ends_with(b"-pass") => 1,
            _ => 0,
        };
        *word
    };
    words.iter().enumerate().map(show).collect()
}

fn escape(byte: u8, line: &mut Vec<u8>) {
    match byte {
        b'\'' => line.push(byte),
        7 => line.extend(br"\a"),
        8 => line.extend(br"\b"),
        _ => line.extend(byte.escape_ascii()),
    }
}

fn abridged(words: &[&[u8]], settings: &Settings) -> Reply {
    let (most_words, most_bytes) =
        (settings.slow_log_words as usize, settings.slow_log_word_bytes as usize);
    let shorten = |word: &&[u8]| match word.split_at_checked(most_bytes) {
        Some((head, tail @ [_, ..])) => {
            [head, format!("... ({} more bytes)", tail.len()).as_bytes()].concat()
        }
        _ => word.to_vec(),
    };
    let shown = if words.len() > most_words { most_words - 1 } else { words.len() };
    let rest =
        (shown < words.len()).then(|| format!("... ({} more arguments)", words.len() - shown));
    Reply::bulks(words[..shown].iter().map(shorten).chain(rest.map(String::into_bytes)))
}
