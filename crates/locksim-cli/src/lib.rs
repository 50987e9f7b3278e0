//! The locksim command.
