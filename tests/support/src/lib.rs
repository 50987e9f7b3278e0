//! A blocking RESP client and real Redis servers, for tests and benchmarks.
//!
//! Nothing here uses locksim's own codec, so a fault in it cannot cancel itself out. Failures
//! panic with their cause, except in the methods that return a `Result`.
//!
//! ```no_run
//! use locksim_test_support::RedisServer;
//!
//! let server = RedisServer::start();
//! let mut client = server.client();
//! assert_eq!(client.run("SET k v"), "+OK");
//! assert_eq!(client.run("MGET k other"), r#"["v", nil]"#);
//! ```

mod client;
mod cluster;
mod decode;
mod frame;
mod server;
mod wait;
mod words;

pub use client::{Client, encode_command};
pub use cluster::RedisCluster;
pub use frame::Frame;
pub use server::RedisServer;
pub use wait::{PATIENCE, holds_within, wait_until, wait_until_within};
pub use words::{join_words, quote, split_words};
