//! Compares locksim with real Redis.
