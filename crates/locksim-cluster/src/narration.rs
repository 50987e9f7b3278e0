//! Events as sentences.

use std::fmt::{self, Display, Formatter, Write};

use itertools::Itertools;
use locksim_node::{Brief, Call, Change, Health, Millis, NodeId, Removal};

use crate::{EventKind, Layout, Process, Promotion};

const SHOWN_WORDS: usize = 12;
const SHOWN_WORD_BYTES: usize = 80;

/// A span of time, such as `1m30.5s`. Actions accept what it prints.
#[derive(Clone, Copy)]
pub struct Span(pub Millis);

impl Display for Span {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (mut text, mut rest) = (String::new(), self.0.unsigned_abs());
        for (unit, size) in [('d', 86_400_000), ('h', 3_600_000), ('m', 60_000)] {
            if rest >= size {
                write!(text, "{}{unit}", rest / size)?;
                rest %= size;
            }
        }
        match rest {
            0 if !text.is_empty() => {}
            1..1000 => write!(text, "{rest}ms")?,
            _ => write!(text, "{}s", rest as f64 / 1000.0)?,
        }
        f.pad(&format!("{}{text}", if self.0 < 0 { "-" } else { "" }))
    }
}

/// A user's bytes on one line, with nothing in them that a terminal would act on.
#[derive(Clone, Copy)]
pub struct Text<'a>(pub &'a [u8]);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for chunk in self.0.utf8_chunks() {
            for character in chunk.valid().chars() {
                match character {
                    // Line separators, and the marks that reverse the direction of text.
                    '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                        character.escape_unicode().fmt(f)?
                    }
                    _ if character.is_control() => character.escape_debug().fmt(f)?,
                    _ => f.write_char(character)?,
                }
            }
            chunk.invalid().escape_ascii().fmt(f)?;
        }
        Ok(())
    }
}

/// Tells events using the nodes' names.
#[derive(Clone, Copy)]
pub struct Narrator(pub Layout);

impl Narrator {
    pub fn tell(self, kind: &EventKind) -> String {
        let name = |node: &NodeId| self.0.name(*node);
        let names = |nodes: &[NodeId]| nodes.iter().map(name).join(", ");
        let node = kind.node().map(|node| name(&node)).unwrap_or_default();
        match kind {
            EventKind::Data { change, .. } => self.tell_change(&node, change),
            EventKind::Connected { client, .. } => format!("client {client} connected to {node}"),
            EventKind::Disconnected { client, .. } => format!("client {client} left {node}"),
            EventKind::AwaitsReplicas { client, .. } => {
                format!("client {client} waits for the replicas of {node}")
            }
            EventKind::Muted { client, .. } => format!("client {client} hears nothing from {node}"),
            EventKind::Unmuted { client, .. } => format!("client {client} hears {node} again"),
            EventKind::Action(text)
            | EventKind::Rule(text)
            | EventKind::Simulated(text)
            | EventKind::Finding(text)
            | EventKind::Storage(text) => text.clone(),
            EventKind::Process { old, process, .. } => match (old, process) {
                (_, Process::Dead) => format!("{node} died"),
                (_, Process::Hung) => format!("{node} hangs"),
                (Process::Hung, _) => format!("{node} resumed"),
                _ => format!("{node} restarted"),
            },
            EventKind::Wiped { .. } => format!("{node} lost all its data"),
            EventKind::Link { master, up, .. } => {
                let state = if *up { "up" } else { "down" };
                format!("the link from {} to {node} is {state}", name(master))
            }
            EventKind::Health { health, seen_by, .. } => match health {
                Health::Ok => format!("{node} is trusted again by {}", names(seen_by)),
                Health::Suspected => format!("{node} timed out (fail?) for {}", names(seen_by)),
                Health::Failed => format!("{node} is declared failed by {}", names(seen_by)),
            },
            EventKind::Serving { nodes, serving } => {
                let state = if *serving { "up again" } else { "down (CLUSTERDOWN)" };
                format!("the cluster is {state} on {}", names(nodes))
            }
            EventKind::Stands { master, rank, delay, .. } => {
                let (master, delay) = (name(master), Span(*delay));
                format!("{node} will ask for votes to replace {master} in {delay} (rank {rank})")
            }
            EventKind::Unelectable { master, bar, .. } => {
                format!("{node} cannot replace {}: {bar}", name(master))
            }
            EventKind::Promoted(Promotion { replaced, how, epoch, is_behind, .. }) => {
                let loss = if *is_behind { ", without its latest writes" } else { "" };
                format!("{node} replaced {} as master ({how}, epoch {epoch}){loss}", name(replaced))
            }
            EventKind::Follows { master, was_master, .. } => {
                let verb = if *was_master { "stepped down and follows" } else { "now follows" };
                format!("{node} {verb} {}", name(master))
            }
            EventKind::Migration { slot, source, finished, .. } => {
                let verb = if *finished { "has moved" } else { "is moving" };
                format!("slot {slot} {verb} from {} to {node}", name(source))
            }
        }
    }

    fn tell_change(self, node: &str, change: &Change) -> String {
        match change {
            Change::Executed(execution) => {
                let lapse = if execution.is_failed_wait() { " (timed out)" } else { "" };
                let (client, request) = (execution.client, Self::tell_call(execution.request()));
                format!("client {client} on {node}: {request}{lapse}")
            }
            Change::Removed { key, cause: Removal::Expired, .. } => {
                format!("{} expired on {node}", Text(key))
            }
            Change::Removed { key, .. } => format!("{} left {node} with its slot", Text(key)),
            Change::Arrived { from, parcel, .. } => {
                format!("{} moved from {} to {node}", Text(&parcel.key), self.0.name(*from))
            }
        }
    }

    /// A command and its reply, cut short where they are long.
    pub fn tell_call(call: Call) -> String {
        let mut words = call.argv.iter().map(abridge);
        let shown = words.by_ref().take(SHOWN_WORDS).join(" ");
        let more = if words.next().is_some() { " …" } else { "" };
        format!("{shown}{more} -> {}", tell_reply(call.reply()))
    }
}

fn abridge(word: &[u8]) -> String {
    match word.split_at_checked(SHOWN_WORD_BYTES) {
        Some((head, [_, ..])) => format!("{}…", Text(head)),
        _ => Text(word).to_string(),
    }
}

fn tell_reply(reply: Brief) -> String {
    match reply {
        Brief::Int(number) => number.to_string(),
        Brief::Double(number) => number.to_string(),
        Brief::Bool(truth) => truth.to_string(),
        Brief::Null | Brief::NullArray => "nil".to_owned(),
        Brief::Status(text) => abridge(text),
        Brief::Error(error) => Text(error).to_string(),
        Brief::Bulk(bytes) => format!("\"{}\"", abridge(bytes)),
        Brief::Array(items) => {
            format!("[{}]", items.iter().map(Brief::read).map(tell_reply).join(", "))
        }
        Brief::Omitted => "…".to_owned(),
    }
}
