//! The settings that a node knows. Any other is refused as unknown.

use super::setting::Domain::{self, Bytes, Clamped, Number, OneOf, Switch, Text};
use super::setting::Home::{self, Fixed, Flag, Inert, Locked};
use super::setting::Setting;

const MAX_INT: i64 = i32::MAX as i64;
const INT: Domain = Number(0, MAX_INT);
const COUNT: Domain = Number(0, i64::MAX);

const fn row(names: &'static str, domain: Domain, home: Home) -> Setting {
    Setting { names, domain, home }
}

pub(super) const SETTINGS: &[Setting] = &[
    row("cluster-node-timeout", COUNT, Home::Number(|s| &mut s.node_timeout)),
    row("cluster-require-full-coverage", Switch, Flag(|s| &mut s.require_full_coverage)),
    row(
        "cluster-replica-validity-factor cluster-slave-validity-factor",
        INT,
        Home::Number(|s| &mut s.replica_validity_factor),
    ),
    row(
        "cluster-replica-no-failover cluster-slave-no-failover",
        Switch,
        Flag(|s| &mut s.replica_no_failover),
    ),
    row(
        "min-replicas-to-write min-slaves-to-write",
        INT,
        Home::Number(|s| &mut s.min_replicas_to_write),
    ),
    row(
        "min-replicas-max-lag min-slaves-max-lag",
        INT,
        Home::Number(|s| &mut s.min_replicas_max_lag),
    ),
    row("maxmemory", Bytes(0), Home::Number(|s| &mut s.max_memory)),
    row("maxclients", Number(1, u32::MAX as i64), Home::Number(|s| &mut s.max_clients)),
    row("notify-keyspace-events", Domain::Events, Home::Events),
    row("requirepass", Text, Home::Password),
    row(
        "acl-pubsub-default",
        OneOf("allchannels, resetchannels"),
        Flag(|s| &mut s.new_users_get_all_channels),
    ),
    row("acllog-max-len", COUNT, Home::Number(|s| &mut s.acl_log_length)),
    row("tracking-table-max-keys", COUNT, Home::Number(|s| &mut s.max_tracked_keys)),
    row(
        "slowlog-log-slower-than",
        Number(-1, i64::MAX),
        Home::Number(|s| &mut s.slow_log_threshold),
    ),
    row("slowlog-max-len", COUNT, Home::Number(|s| &mut s.slow_log_length)),
    row("slowlog-entry-max-argc", Number(2, MAX_INT), Home::Number(|s| &mut s.slow_log_words)),
    row(
        "slowlog-entry-max-string-len",
        Number(1, i64::MAX),
        Home::Number(|s| &mut s.slow_log_word_bytes),
    ),
    row(
        "hash-max-listpack-entries hash-max-ziplist-entries",
        COUNT,
        Home::Number(|s| &mut s.limits.hash.entries),
    ),
    row(
        "hash-max-listpack-value hash-max-ziplist-value",
        Bytes(0),
        Home::Number(|s| &mut s.limits.hash.bytes),
    ),
    row("set-max-listpack-entries", COUNT, Home::Number(|s| &mut s.limits.set.entries)),
    row("set-max-listpack-value", COUNT, Home::Number(|s| &mut s.limits.set.bytes)),
    row("set-max-intset-entries", COUNT, Home::Number(|s| &mut s.limits.set_integers)),
    row(
        "zset-max-listpack-entries zset-max-ziplist-entries",
        COUNT,
        Home::Number(|s| &mut s.limits.sorted_set.entries),
    ),
    row(
        "zset-max-listpack-value zset-max-ziplist-value",
        Bytes(0),
        Home::Number(|s| &mut s.limits.sorted_set.bytes),
    ),
    row("stream-node-max-entries", COUNT, Home::Number(|s| &mut s.limits.stream.entries)),
    row("stream-node-max-bytes", Bytes(0), Home::Number(|s| &mut s.limits.stream.bytes)),
    row("hll-sparse-max-bytes", Bytes(0), Home::Number(|s| &mut s.limits.sparse_counter_bytes)),
    row("list-compress-depth", INT, Home::Number(|s| &mut s.limits.list_compress_depth)),
    row(
        "list-max-listpack-size list-max-ziplist-size",
        Number(-MAX_INT - 1, MAX_INT),
        Home::Number(|s| &mut s.limits.list),
    ),
    row("hz", Clamped(1, 500), Inert("10")),
    row("dynamic-hz", Switch, Inert("yes")),
    row("activerehashing", Switch, Inert("yes")),
    row("rdbcompression", Switch, Inert("yes")),
    row("repl-diskless-sync", Switch, Inert("yes")),
    row("stop-writes-on-bgsave-error", Switch, Inert("yes")),
    row("aof-use-rdb-preamble", Switch, Inert("yes")),
    row("latency-tracking", Switch, Inert("yes")),
    row("cluster-allow-replica-migration", Switch, Inert("yes")),
    row("lazyfree-lazy-eviction", Switch, Inert("no")),
    row("lazyfree-lazy-expire", Switch, Inert("no")),
    row("lazyfree-lazy-server-del", Switch, Inert("no")),
    row("lazyfree-lazy-user-del", Switch, Inert("no")),
    row("lazyfree-lazy-user-flush", Switch, Inert("no")),
    row("repl-disable-tcp-nodelay", Switch, Inert("no")),
    row("no-appendfsync-on-rewrite", Switch, Inert("no")),
    row("hide-user-data-from-log", Switch, Inert("no")),
    row("replica-lazy-flush slave-lazy-flush", Switch, Inert("no")),
    row("loglevel", OneOf("debug, verbose, notice, warning, nothing"), Inert("notice")),
    row("appendfsync", OneOf("everysec, always, no"), Inert("everysec")),
    row("sanitize-dump-payload", OneOf("no, yes, clients"), Inert("no")),
    row("repl-diskless-load", OneOf("disabled, on-empty-db, swapdb, flushdb"), Inert("disabled")),
    row("repl-diskless-sync-delay", INT, Inert("5")),
    row("repl-backlog-size", Bytes(16_384), Inert("1048576")),
    row("repl-backlog-ttl", COUNT, Inert("3600")),
    row("repl-ping-replica-period repl-ping-slave-period", Number(1, MAX_INT), Inert("10")),
    row("tcp-keepalive", INT, Inert("300")),
    row("active-expire-effort", Number(1, 10), Inert("1")),
    row("maxmemory-samples", Number(1, 64), Inert("5")),
    row("maxmemory-eviction-tenacity", Number(0, 100), Inert("10")),
    row("lfu-log-factor", INT, Inert("10")),
    row("lfu-decay-time", INT, Inert("1")),
    row("auto-aof-rewrite-percentage", INT, Inert("100")),
    row("auto-aof-rewrite-min-size", Bytes(0), Inert("67108864")),
    row("latency-monitor-threshold", COUNT, Inert("0")),
    row("cluster-migration-barrier", INT, Inert("1")),
    row("masterauth", Text, Inert("")),
    row("masteruser", Text, Inert("")),
    row("appendonly", Switch, Fixed("no")),
    row("save", Text, Fixed("")),
    row("maxmemory-policy", Text, Fixed("noeviction")),
    row("maxmemory-clients", Text, Fixed("0")),
    row("timeout", INT, Fixed("0")),
    row("busy-reply-threshold lua-time-limit", COUNT, Fixed("5000")),
    row("proto-max-bulk-len", Bytes(0), Fixed("536870912")),
    row("client-query-buffer-limit", Bytes(0), Fixed("1073741824")),
    row(
        "client-output-buffer-limit",
        Text,
        Fixed("normal 1073741824 0 0 slave 268435456 0 0 pubsub 33554432 0 0"),
    ),
    row("repl-timeout", INT, Fixed("60")),
    row("replica-read-only slave-read-only", Switch, Fixed("yes")),
    row("replica-serve-stale-data slave-serve-stale-data", Switch, Fixed("yes")),
    row("replica-priority slave-priority", INT, Fixed("100")),
    row("cluster-allow-reads-when-down", Switch, Fixed("no")),
    row("cluster-allow-pubsubshard-when-down", Switch, Fixed("yes")),
    row("cluster-preferred-endpoint-type", Text, Fixed("ip")),
    row("cluster-announce-hostname", Text, Fixed("")),
    row("activedefrag", Switch, Fixed("no")),
    row("protected-mode", Switch, Fixed("no")),
    row("port", Number(0, 65535), Home::Port),
    row(
        "cluster-enabled",
        Text,
        Locked("immutable", |cx| if cx.in_cluster() { "yes" } else { "no" }.into()),
    ),
    row(
        "databases",
        Text,
        Locked("immutable", |cx| if cx.in_cluster() { "1" } else { "16" }.into()),
    ),
    row(
        "replicaof slaveof",
        Text,
        Locked("immutable", |cx| {
            let master =
                cx.env.upstream().map(|upstream| &cx.env.identity(upstream.master).address);
            master.map(|address| format!("{} {}", address.host, address.port)).unwrap_or_default()
        }),
    ),
    row("io-threads", Text, Locked("immutable", |_| "1".into())),
    row("daemonize", Text, Locked("immutable", |_| "no".into())),
    row("aclfile", Text, Locked("immutable", |_| String::new())),
    row("enable-debug-command", Text, Locked("immutable", |_| "no".into())),
    row("enable-module-command", Text, Locked("immutable", |_| "no".into())),
    row("enable-protected-configs", Text, Locked("immutable", |_| "no".into())),
    row("dir", Text, Locked("protected", |_| String::new())),
    row("dbfilename", Text, Locked("protected", |_| String::new())),
];
