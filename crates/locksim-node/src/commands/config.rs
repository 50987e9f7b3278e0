//! `CONFIG`. A setting is simulated, or fixed at the value that matches what a node does.

use locksim_resp::number::parse_int;

use super::prelude::*;
use crate::errors::wrong_arity;
use crate::notifications::Events;
use crate::table::container;
use crate::{Mode, Order, Settings, glob_matches};

#[derive(Clone, Copy)]
enum Setting {
    Switch(fn(&mut Settings) -> &mut bool),
    /// From zero to a maximum.
    Number(fn(&mut Settings) -> &mut i64, i64),
    /// Any 32-bit integer.
    Signed(fn(&mut Settings) -> &mut i64),
    Events,
    Fixed(fn(&Context) -> &'static str),
}

const INT: i64 = i32::MAX as i64;

/// Each setting's names, the current one first.
const SETTINGS: &[(&[&str], Setting)] = &[
    (&["cluster-node-timeout"], Setting::Number(|s| &mut s.node_timeout, i64::MAX)),
    (&["cluster-require-full-coverage"], Setting::Switch(|s| &mut s.require_full_coverage)),
    (
        &["cluster-replica-validity-factor", "cluster-slave-validity-factor"],
        Setting::Number(|s| &mut s.replica_validity_factor, INT),
    ),
    (
        &["cluster-replica-no-failover", "cluster-slave-no-failover"],
        Setting::Switch(|s| &mut s.replica_no_failover),
    ),
    (
        &["min-replicas-to-write", "min-slaves-to-write"],
        Setting::Number(|s| &mut s.min_replicas_to_write, INT),
    ),
    (
        &["min-replicas-max-lag", "min-slaves-max-lag"],
        Setting::Number(|s| &mut s.min_replicas_max_lag, INT),
    ),
    (&["cluster-enabled"], Setting::Fixed(|cx| yes_or_no(cx.node.mode == Mode::Cluster))),
    (&["cluster-allow-reads-when-down"], Setting::Fixed(|_| "no")),
    (&["databases"], Setting::Fixed(|cx| if cx.in_cluster() { "1" } else { "16" })),
    (&["replica-read-only", "slave-read-only"], Setting::Fixed(|_| "yes")),
    (&["repl-timeout"], Setting::Fixed(|_| "60")),
    (&["appendonly"], Setting::Fixed(|_| "no")),
    (&["save"], Setting::Fixed(|_| "")),
    (&["maxmemory"], Setting::Fixed(|_| "0")),
    (&["maxmemory-policy"], Setting::Fixed(|_| "noeviction")),
    (&["notify-keyspace-events"], Setting::Events),
    (&["timeout"], Setting::Fixed(|_| "0")),
    (
        &["hash-max-listpack-entries", "hash-max-ziplist-entries"],
        Setting::Number(|s| &mut s.limits.hash.entries, i64::MAX),
    ),
    (
        &["hash-max-listpack-value", "hash-max-ziplist-value"],
        Setting::Number(|s| &mut s.limits.hash.bytes, i64::MAX),
    ),
    (&["set-max-listpack-entries"], Setting::Number(|s| &mut s.limits.set.entries, i64::MAX)),
    (&["set-max-listpack-value"], Setting::Number(|s| &mut s.limits.set.bytes, i64::MAX)),
    (&["set-max-intset-entries"], Setting::Number(|s| &mut s.limits.set_integers, i64::MAX)),
    (
        &["zset-max-listpack-entries", "zset-max-ziplist-entries"],
        Setting::Number(|s| &mut s.limits.sorted_set.entries, i64::MAX),
    ),
    (
        &["zset-max-listpack-value", "zset-max-ziplist-value"],
        Setting::Number(|s| &mut s.limits.sorted_set.bytes, i64::MAX),
    ),
    (&["stream-node-max-entries"], Setting::Number(|s| &mut s.limits.stream.entries, i64::MAX)),
    (&["stream-node-max-bytes"], Setting::Number(|s| &mut s.limits.stream.bytes, i64::MAX)),
    (&["hll-sparse-max-bytes"], Setting::Number(|s| &mut s.limits.sparse_counter_bytes, i64::MAX)),
    (&["list-compress-depth"], Setting::Number(|s| &mut s.limits.list_compress_depth, INT)),
    (&["list-max-listpack-size", "list-max-ziplist-size"], Setting::Signed(|s| &mut s.limits.list)),
];

pub(super) fn commands() -> Vec<Command> {
    let flags = F::ADMIN | F::NOSCRIPT | F::LOADING | F::STALE;
    let subcommands = vec![
        command("config|get", -3, flags, Keys::NONE, get),
        command("config|set", -4, flags, Keys::NONE, set)
            .tips("request_policy:all_nodes response_policy:all_succeeded"),
    ];
    vec![container("config", subcommands)]
}

fn yes_or_no(value: bool) -> &'static str {
    if value { "yes" } else { "no" }
}

impl Setting {
    fn read(self, cx: &Context) -> String {
        let mut settings = cx.node.settings;
        match self {
            Self::Switch(field) => yes_or_no(*field(&mut settings)).to_owned(),
            Self::Number(field, _) | Self::Signed(field) => field(&mut settings).to_string(),
            Self::Events => settings.events.to_string(),
            Self::Fixed(value) => value(cx).to_owned(),
        }
    }

    /// Gives the reason for a refusal.
    fn write(self, cx: &Context, settings: &mut Settings, text: &[u8]) -> Option<String> {
        let is = |word: &str| text.eq_ignore_ascii_case(word.as_bytes());
        match (self, parse_int(text)) {
            (Self::Switch(field), _) if is("yes") || is("no") => *field(settings) = is("yes"),
            (Self::Switch(_), _) => return Some("argument must be 'yes' or 'no'".into()),
            (Self::Number(field, max), Some(n)) if (0..=max).contains(&n) => *field(settings) = n,
            (Self::Number(_, max), Some(_)) => {
                return Some(format!("argument must be between 0 and {max} inclusive"));
            }
            (Self::Signed(field), Some(n)) if i32::try_from(n).is_ok() => *field(settings) = n,
            (Self::Signed(_), Some(_)) => {
                return Some(format!("argument must be between {} and {INT} inclusive", i32::MIN));
            }
            (Self::Events, _) => match Events::parse(text) {
                Ok(events) => settings.events = events,
                Err(why) => return Some(why.into()),
            },
            (Self::Number(..) | Self::Signed(_), None) => {
                return Some("argument couldn't be parsed into an integer".into());
            }
            (Self::Fixed(value), _) if is(value(cx)) => {}
            (Self::Fixed(value), _) => {
                return Some(format!("locksim simulates only the value '{}'", value(cx)));
            }
        }
        None
    }
}

fn get(cx: &mut Context, args: Args) -> Result<Reply> {
    let patterns: Vec<_> = args.rest().iter().map(|word| word.to_ascii_lowercase()).collect();
    let wanted = |name: &str| patterns.iter().any(|glob| glob_matches(glob, name.as_bytes()));
    let all =
        SETTINGS.iter().flat_map(|&(names, setting)| names.iter().map(move |&n| (n, setting)));
    let found = all.filter(|(name, _)| wanted(name));
    Ok(Reply::record(found.map(|(name, setting)| (name, Reply::bulk(setting.read(cx))))))
}

/// Changes all the settings or none.
fn set(cx: &mut Context, args: Args) -> Result<Reply> {
    let (pairs, []) = args.rest().as_chunks() else { return Err(wrong_arity("config|set")) };
    let mut settings = cx.node.settings;
    let mut seen = Vec::new();
    for &[name, value] in pairs {
        let is_named = |known: &&str| name.eq_ignore_ascii_case(known.as_bytes());
        let Some((names, setting)) = SETTINGS.iter().find(|(all, _)| all.iter().any(is_named))
        else {
            let lead = "ERR Unknown option or number of arguments for CONFIG SET - '";
            return Err(Error::quoting(lead, name, "'"));
        };
        let repeated = seen.contains(&names).then(|| "duplicate parameter".to_owned());
        if let Some(why) = repeated.or_else(|| setting.write(cx, &mut settings, value)) {
            let lead = "ERR CONFIG SET failed (possibly related to argument '";
            return Err(Error::quoting(lead, name, &format!("') - {why}")));
        }
        seen.push(names);
    }
    cx.node.settings = settings;
    cx.env.order(Order::Review);
    Ok(Reply::OK)
}
