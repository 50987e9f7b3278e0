//! Times locksim beside real Redis.
