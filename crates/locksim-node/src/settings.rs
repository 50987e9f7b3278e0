use crate::Millis;
use crate::notifications::Events;
use crate::value::Limits;

/// What `CONFIG SET` can change on one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub node_timeout: Millis,
    pub require_full_coverage: bool,
    /// A replica cut off from its master for this many node timeouts stands for no election.
    pub replica_validity_factor: i64,
    pub replica_no_failover: bool,
    pub min_replicas_to_write: i64,
    /// In seconds.
    pub min_replicas_max_lag: i64,
    /// In bytes. Zero stands for a default that Redis lacks.
    pub max_memory: i64,
    pub max_clients: i64,
    pub events: Events,
    pub limits: Limits,
    pub new_users_get_all_channels: bool,
    pub acl_log_length: i64,
    /// Zero means no limit.
    pub max_tracked_keys: i64,
    /// In microseconds.
    pub slow_log_threshold: i64,
    pub slow_log_length: i64,
    pub slow_log_words: i64,
    pub slow_log_word_bytes: i64,
}

impl Settings {
    /// Redis's defaults.
    pub fn new(node_timeout: Millis) -> Self {
        Self {
            node_timeout,
            require_full_coverage: true,
            replica_validity_factor: 10,
            replica_no_failover: false,
            min_replicas_to_write: 0,
            min_replicas_max_lag: 10,
            max_memory: 0,
            max_clients: 10_000,
            events: Events::default(),
            limits: Limits::DEFAULT,
            new_users_get_all_channels: false,
            acl_log_length: 128,
            max_tracked_keys: 1_000_000,
            slow_log_threshold: 10_000,
            slow_log_length: 128,
            slow_log_words: 32,
            slow_log_word_bytes: 128,
        }
    }
}
