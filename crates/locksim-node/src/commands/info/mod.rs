//! `INFO`, with the fields that mean something in a simulation.

mod counters;

use std::collections::BTreeMap;
use std::fmt::{Display, Write};

use super::prelude::*;
use crate::{Mode, REDIS_VERSION, Shard, Upstream};

/// Lines of `name:value`, as `INFO` and `CLUSTER INFO` print them.
#[derive(Default)]
pub(super) struct Report(pub String);

impl Report {
    pub fn field(&mut self, name: impl Display, value: impl Display) -> &mut Self {
        write!(self.0, "{name}:{value}\r\n").expect("a string takes any text");
        self
    }
}

type Section = (&'static str, fn(&Context, &mut Report));

const SECTIONS: [Section; 13] = [
    ("Server", server),
    ("Clients", clients),
    ("Memory", memory),
    ("Persistence", persistence),
    ("Stats", counters::stats),
    ("Replication", replication),
    ("CPU", counters::cpu),
    ("Modules", |_, _| {}),
    ("Commandstats", counters::commands),
    ("Errorstats", counters::errors),
    ("Latencystats", counters::latencies),
    ("Cluster", cluster),
    ("Keyspace", keyspace),
];

const ONLY_ON_REQUEST: [&str; 2] = ["Commandstats", "Latencystats"];

const SENTINEL_SECTIONS: [Section; 4] = [
    ("Server", server),
    ("Clients", clients),
    ("Stats", counters::stats),
    ("Sentinel", super::sentinel::info),
];

pub(super) fn info(cx: &mut Context, args: Args) -> Result<Reply> {
    let named =
        |name: &str| args.rest().iter().any(|arg| arg.eq_ignore_ascii_case(name.as_bytes()));
    let (all, usual) = (named("all") || named("everything"), args.is_empty() || named("default"));
    let wanted = |title| all || named(title) || (usual && !ONLY_ON_REQUEST.contains(&title));
    let known = if cx.node.mode == Mode::Sentinel { &SENTINEL_SECTIONS[..] } else { &SECTIONS };
    let sections = known.iter().filter(|(title, _)| wanted(title)).map(|(title, fill)| {
        let mut report = Report(format!("# {title}\r\n"));
        fill(cx, &mut report);
        report.0
    });
    Ok(Reply::text(sections.collect::<Vec<_>>().join("\r\n")))
}

fn server(cx: &Context, report: &mut Report) {
    let identity = cx.env.identity(cx.env.me());
    let uptime = (cx.now - cx.node.started_at) / 1000;
    report
        .field("redis_version", REDIS_VERSION)
        .field("redis_mode", cx.node.mode.name())
        // Never the host's: Redisson infers the size of Lua's `long` from it, and ours is fixed.
        .field("os", "locksim")
        .field("arch_bits", 64)
        .field("run_id", &identity.run_id)
        .field("tcp_port", identity.address.port)
        .field("server_time_usec", cx.now * 1000)
        .field("uptime_in_seconds", uptime)
        .field("uptime_in_days", uptime / 86_400)
        .field("config_file", "")
        .field("locksim_version", env!("CARGO_PKG_VERSION"))
        .field("locksim_node", &identity.name);
}

fn clients(cx: &Context, report: &mut Report) {
    let clients = || cx.node.clients.values();
    report
        .field("connected_clients", clients().count())
        .field("maxclients", cx.node.settings.max_clients)
        .field("blocked_clients", cx.node.blocked_clients().len())
        .field("tracking_clients", cx.node.tracker.clients.len())
        .field("pubsub_clients", clients().filter(|client| client.is_subscriber()).count())
        .field("watching_clients", clients().filter(|client| !client.watched.is_empty()).count())
        .field("total_watched_keys", cx.node.watchers.all().count())
        .field("total_blocking_keys", cx.node.key_waiters.all().count())
        .field("total_blocking_keys_on_nokey", cx.node.keys_awaited_by_groups());
}

fn memory(cx: &Context, report: &mut Report) {
    let scripts = cx.node.scripts.as_ref().map_or(0, |engine| engine.script_count());
    let used = cx.node.used_memory();
    report
        .field("used_memory", used)
        .field("used_memory_human", for_people(used))
        .field("number_of_cached_scripts", scripts)
        .field("number_of_functions", cx.node.function_count())
        .field("number_of_libraries", cx.node.keyspace.libraries.len())
        .field("maxmemory", cx.node.settings.max_memory)
        .field("maxmemory_policy", "noeviction")
        .field("lazyfree_pending_objects", 0);
}

fn for_people(bytes: usize) -> String {
    match bytes.checked_ilog(1024).unwrap_or(0).min(4) {
        0 => format!("{bytes}B"),
        power => {
            let unit = ["K", "M", "G", "T"][power as usize - 1];
            format!("{:.2}{unit}", bytes as f64 / 1024_f64.powi(power as i32))
        }
    }
}

fn persistence(cx: &Context, report: &mut Report) {
    let saves = cx.env.saves();
    report
        .field("loading", 0)
        .field("async_loading", 0)
        .field("rdb_changes_since_last_save", cx.node.changes.saturating_sub(saves.changes))
        .field("rdb_bgsave_in_progress", u8::from(saves.is_in_progress));
    report.field("rdb_last_save_time", saves.last_at / 1000);
    report.field("rdb_last_bgsave_status", if saves.has_failed { "err" } else { "ok" });
    report.field("aof_enabled", 0);
}

fn replication(cx: &Context, report: &mut Report) {
    let env = &*cx.env;
    let upstream = env.upstream();
    report.field("role", upstream.map_or("master", |_| "slave"));
    if let Some(upstream) = upstream {
        master_link(cx, upstream, report);
    }
    let replicas = env.replicas();
    report.field("connected_slaves", replicas.len());
    for (index, replica) in replicas.iter().enumerate() {
        let address = &env.identity(replica.node).address;
        let (offset, lag) = (replica.acknowledged, replica.silent_for / 1000);
        let (host, port) = (&address.host, address.port);
        report.field(
            format_args!("slave{index}"),
            format_args!("ip={host},port={port},state=online,offset={offset},lag={lag}"),
        );
    }
    let source = upstream.map_or(env.me(), |upstream| upstream.master);
    report
        .field("master_failover_state", "no-failover")
        .field("master_replid", &env.identity(source).run_id)
        .field("master_repl_offset", env.offset(env.me()));
}

fn master_link(cx: &Context, upstream: Upstream, report: &mut Report) {
    let address = &cx.env.identity(upstream.master).address;
    let (offset, silence) = (cx.env.offset(cx.env.me()), upstream.silent_for / 1000);
    report
        .field("master_host", &address.host)
        .field("master_port", address.port)
        .field("master_link_status", if upstream.connected { "up" } else { "down" })
        .field("master_last_io_seconds_ago", if upstream.connected { silence } else { -1 })
        .field("master_sync_in_progress", 0)
        .field("slave_read_repl_offset", offset)
        .field("slave_repl_offset", offset);
    if !upstream.connected {
        report.field("master_link_down_since_seconds", silence);
    }
    report.field("slave_priority", 100).field("slave_read_only", 1).field("replica_announced", 1);
}

fn cluster(cx: &Context, report: &mut Report) {
    report.field("cluster_enabled", u8::from(cx.in_cluster()));
}

fn keyspace(cx: &Context, report: &mut Report) {
    #[derive(Default)]
    struct Totals {
        keys: usize,
        expires: i128,
        ttl: i128,
        hashes: usize,
    }
    let database = |shard: Shard| if cx.in_cluster() { 0 } else { shard };
    let mut databases: BTreeMap<Shard, Totals> = BTreeMap::new();
    for (&shard, table) in cx.node.keyspace.tables().iter().filter(|(_, table)| !table.is_empty()) {
        databases.entry(database(shard)).or_default().keys += table.len();
    }
    for (deadline, shard) in cx.node.keyspace.deadlines() {
        let totals = databases.entry(database(shard)).or_default();
        totals.expires += 1;
        totals.ttl += i128::from(deadline.saturating_sub(cx.now).max(0));
    }
    for shard in cx.node.keyspace.expiring_hashes() {
        databases.entry(database(shard)).or_default().hashes += 1;
    }
    for (index, Totals { keys, expires, ttl, hashes }) in databases {
        let average = ttl.checked_div(expires).unwrap_or(0);
        report.field(
            format_args!("db{index}"),
            format_args!("keys={keys},expires={expires},avg_ttl={average},subexpiry={hashes}"),
        );
    }
}
