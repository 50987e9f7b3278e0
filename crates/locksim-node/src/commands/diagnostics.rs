//! `MONITOR`, `SLOWLOG` and `LATENCY`, and the refusals of `DEBUG` and `MODULE`.

use super::prelude::*;
use crate::context::Origin;
use crate::errors::{MISUSED_SUBCOMMAND, protected};
use crate::table::container;

const ADMIN: F = F::ADMIN.union(F::LOADING).union(F::STALE);

pub(super) fn commands() -> Vec<Command> {
    let refused = |name, arity, flags| {
        let flags = flags | F::ADMIN | F::NOSCRIPT | F::PROTECTED;
        command(name, arity, flags, Keys::NONE, |cx, _| Err(protected(cx.command.name)))
    };
    let modules = vec![
        command("module|list", 2, F::ADMIN | F::NOSCRIPT, Keys::NONE, nothing)
            .tips("nondeterministic_output_order"),
        refused("module|load", -3, F::NO_ASYNC_LOADING),
        refused("module|loadex", -3, F::NO_ASYNC_LOADING),
        refused("module|unload", 3, F::NO_ASYNC_LOADING),
    ];
    vec![
        command("monitor", 1, ADMIN | F::NOSCRIPT, Keys::NONE, monitor),
        container("slowlog", slow_log_commands()),
        container("latency", latency_commands()),
        container("module", modules),
        refused("debug", -2, ADMIN),
    ]
}

fn slow_log_commands() -> Vec<Command> {
    vec![
        command("slowlog|get", -2, ADMIN, Keys::NONE, slow_log)
            .tips("request_policy:all_nodes nondeterministic_output"),
        command("slowlog|len", 2, ADMIN, Keys::NONE, |cx, _| {
            Ok(Reply::count(cx.node.slow_log.entries.len()))
        })
        .tips("request_policy:all_nodes response_policy:agg_sum nondeterministic_output"),
        command("slowlog|reset", 2, ADMIN, Keys::NONE, |cx, _| {
            cx.node.slow_log.entries.clear();
            Ok(Reply::OK)
        })
        .tips(ON_ALL_NODES),
    ]
}

/// Nothing takes virtual time, so there is never a latency event.
fn latency_commands() -> Vec<Command> {
    let flags = ADMIN | F::NOSCRIPT;
    let report = |name, arity, handler| {
        command(name, arity, flags, Keys::NONE, handler)
            .tips("nondeterministic_output request_policy:all_nodes response_policy:special")
    };
    vec![
        report("latency|latest", 2, nothing),
        report("latency|history", 3, nothing),
        report("latency|histogram", -2, histogram),
        report("latency|graph", 3, |_, mut args| {
            Err(Error::quoting("ERR No samples available for event '", args.word()?, "'"))
        }),
        report("latency|doctor", 2, |_, _| {
            Ok(Reply::text("Commands take no time on locksim's clock, so there are no spikes.\n"))
        }),
        command("latency|reset", -2, flags, Keys::NONE, |_, _| Ok(Reply::Int(0)))
            .tips("request_policy:all_nodes response_policy:agg_sum"),
    ]
}

fn nothing(_: &mut Context, _: Args) -> Result<Reply> {
    Ok(Reply::Array(Vec::new()))
}

fn monitor(cx: &mut Context, _: Args) -> Result<Reply> {
    if cx.origin != Origin::Wire {
        return Err(Error::new("ERR MONITOR isn't allowed for DENY BLOCKING client"));
    }
    if std::mem::replace(&mut cx.client_mut().session.monitoring, true) {
        // Redis does not answer a second one.
        return Ok(Reply::Frames(Vec::new()));
    }
    cx.node.monitors.push(cx.client_id);
    Ok(Reply::OK)
}

fn slow_log(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let count = match args.rest() {
        [] => 10,
        [b"-1"] => usize::MAX,
        [_] => args.at_least(0, "ERR count should be greater than or equal to -1")?,
        _ => return Err(MISUSED_SUBCOMMAND),
    };
    Ok(Reply::Array(cx.node.slow_log.entries.iter().take(count).cloned().collect()))
}

/// Every call is in the first bucket, of up to a microsecond.
fn histogram(cx: &mut Context, args: Args) -> Result<Reply> {
    let is_wanted = |name: &str| {
        let spellings = [name, name.split('|').next().unwrap_or(name)].map(str::as_bytes);
        let is_named = |word: &&[u8]| spellings.iter().any(|it| it.eq_ignore_ascii_case(word));
        args.is_empty() || args.rest().iter().any(is_named)
    };
    let called = cx.node.stats.tallies(cx.node.mode).filter(|(_, tally)| tally.calls > 0);
    Ok(Reply::record(called.filter(|(command, _)| is_wanted(command.name)).map(
        |(command, tally)| {
            let calls = Reply::count(tally.calls);
            let buckets = Reply::Map(vec![(Reply::Int(1), calls.clone())]);
            (command.name, Reply::record([("calls", calls), ("histogram_usec", buckets)]))
        },
    )))
}
