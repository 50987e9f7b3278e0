//! A Redis Cluster test double for distributed locks.
