//! End-to-end tests of locksim over its sockets.
