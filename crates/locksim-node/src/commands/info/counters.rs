//! The sections of `INFO` that `CONFIG RESETSTAT` clears. Nothing takes any virtual time.

use std::collections::BTreeSet;

use super::Report;
use crate::Scope;
use crate::context::Context;
use crate::stats::Tally;

pub(super) fn stats(cx: &Context, report: &mut Report) {
    let (node, stats, tracker) = (&*cx.node, &cx.node.stats, &cx.node.tracker);
    let names = |scope| node.subscribers.names(scope).count();
    let trackers = tracker.clients.iter().filter_map(|&id| node.tracking(id));
    let prefixes: BTreeSet<_> = trackers.flat_map(|tracking| &tracking.prefixes).collect();
    report
        .field("total_connections_received", stats.connections)
        .field("total_commands_processed", stats.commands())
        .field("rejected_connections", stats.rejected_connections)
        .field("expired_keys", stats.expired_keys)
        .field("evicted_keys", 0)
        .field("keyspace_hits", stats.hits.get())
        .field("keyspace_misses", stats.misses.get())
        .field("pubsub_channels", names(Scope::Channel))
        .field("pubsub_patterns", names(Scope::Pattern))
        .field("pubsubshard_channels", names(Scope::Shard))
        .field("tracking_total_keys", tracker.readers.len())
        .field("tracking_total_items", tracker.readers.values().map(BTreeSet::len).sum::<usize>())
        .field("tracking_total_prefixes", prefixes.len())
        .field("total_error_replies", stats.errors);
    for (name, reason) in
        [("auth", "auth"), ("cmd", "command"), ("key", "key"), ("channel", "channel")]
    {
        report.field(
            format_args!("acl_access_denied_{name}"),
            stats.denials.get(reason).unwrap_or(&0),
        );
    }
}

pub(super) fn cpu(_: &Context, report: &mut Report) {
    report.field("used_cpu_sys", "0.000000").field("used_cpu_user", "0.000000");
}

pub(super) fn commands(cx: &Context, report: &mut Report) {
    for (command, Tally { calls, rejected, failed }) in cx.node.stats.tallies(cx.node.mode) {
        report.field(
            format_args!("cmdstat_{}", command.name),
            format_args!(
                "calls={calls},usec=0,usec_per_call=0.00,rejected_calls={rejected},failed_calls={failed}"
            ),
        );
    }
}

pub(super) fn errors(cx: &Context, report: &mut Report) {
    for (code, count) in &cx.node.stats.errors_by_code {
        report.field(format_args!("errorstat_{code}"), format_args!("count={count}"));
    }
}

pub(super) fn latencies(cx: &Context, report: &mut Report) {
    for (command, _) in cx.node.stats.tallies(cx.node.mode).filter(|(_, tally)| tally.calls > 0) {
        let name = format_args!("latency_percentiles_usec_{}", command.name);
        report.field(name, "p50=0.000,p99=0.000,p99.9=0.000");
    }
}
