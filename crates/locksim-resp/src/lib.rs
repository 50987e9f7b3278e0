//! The Redis wire protocol: a request reader and RESP2/RESP3 replies.

mod argv;
mod encode;
mod error;
mod glance;
mod inline;
pub mod number;
mod reader;
mod reply;

pub use argv::{Argv, Packed, Words};
pub use encode::encode_request;
pub use error::Error;
pub use glance::first_arguments;
pub use inline::split_inline;
pub use reader::{MAX_BULK_BYTES, ProtocolError, RequestReader};
pub use reply::{Protocol, Reply};
