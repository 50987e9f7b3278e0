//! Simulated Redis servers together: clock, slots, replication and history.
