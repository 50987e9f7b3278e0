//! A blocking RESP client and real Redis servers for tests and benchmarks.
