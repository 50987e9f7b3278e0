//! Where a command's keys are, in the form of Redis's key specifications.

use locksim_resp::Reply;

use super::statuses;
use crate::Command;
use crate::table::{KeyRange, KeyUse, Marked};

/// One of the two steps to a key: where to begin, and what to take from there.
type Step = (&'static str, Vec<(&'static str, Reply)>);

pub(super) fn key_specs(command: &Command) -> Vec<Reply> {
    let ([first_use, other_use], keys) = (command.key_uses(), command.keys);
    let mut specs = Vec::new();
    if let Some(KeyRange { first, last, step }) = keys.fixed {
        let from = |at: usize| range(if last < 0 { last } else { last - at as isize }, step, 0);
        if first_use == other_use || keys.are_movable() {
            specs.push(spec(first_use, index(first), from(first)));
        } else {
            specs.push(spec(first_use, index(first), range(0, 1, 0)));
            specs.push(spec(other_use, index(first + 1), from(first + 1)));
        }
    }
    if let Some((position, step)) = keys.counted {
        let fields = [("keynumidx", 0), ("firstkey", 1), ("keystep", step)];
        let fields = fields.map(|(name, value)| (name, Reply::count(value)));
        specs.push(spec(other_use, index(position), ("keynum", fields.into())));
    }
    specs.extend(marked_specs(command, first_use, other_use));
    specs
}

fn marked_specs(command: &Command, first_use: KeyUse, usage: KeyUse) -> Vec<Reply> {
    let least_words = i64::from(command.arity.abs());
    let unknown = |usage| spec(usage, ("unknown", Vec::new()), ("unknown", Vec::new()));
    match command.keys.marked {
        // The keys that `BY` and `GET` patterns lead to.
        Some(Marked::Unlisted) => vec![unknown(first_use)],
        None => Vec::new(),
        Some(Marked::SortTarget) => vec![unknown(first_use), unknown(usage)],
        Some(Marked::GeoTarget) => ["STORE", "STOREDIST"]
            .map(|word| spec(usage, keyword(word, least_words), range(0, 1, 0)))
            .into(),
        Some(Marked::Streams) => {
            vec![spec(usage, keyword("STREAMS", least_words - 3), range(-1, 1, 2))]
        }
        Some(Marked::Emigrants) => {
            vec![spec(KeyUse("RW access delete incomplete"), keyword("KEYS", -2), range(-1, 1, 0))]
        }
    }
}

fn index(position: usize) -> Step {
    ("index", vec![("index", Reply::count(position))])
}

fn keyword(word: &str, start: i64) -> Step {
    ("keyword", vec![("keyword", Reply::bulk(word)), ("startfrom", Reply::Int(start))])
}

fn range(last: isize, step: usize, limit: usize) -> Step {
    let fields = [("lastkey", last), ("keystep", step as isize), ("limit", limit as isize)];
    ("range", fields.map(|(name, value)| (name, Reply::count(value))).into())
}

fn spec(usage: KeyUse, begin: Step, find: Step) -> Reply {
    let describe = |(kind, fields): Step| {
        Reply::record([("type", Reply::bulk(kind)), ("spec", Reply::record(fields))])
    };
    Reply::record([
        ("flags", statuses(usage.0.split(' '))),
        ("begin_search", describe(begin)),
        ("find_keys", describe(find)),
    ])
}
