//! Redis's Lua 5.1 environment: its conversions, libraries, sandbox and error texts.
//!
//! An [`Engine`] compiles and runs scripts, and [`Functions`] does so for libraries of functions.
//! A [`Host`] serves their commands.

mod arguments;
mod cache;
mod convert;
mod engine;
mod failure;
mod fault;
mod functions;
mod interpreter;
mod library;
mod meter;
mod run;
mod sandbox;
mod shebang;
mod value;
mod vm;

pub use cache::Script;
pub use engine::Engine;
pub use functions::{Callable, Function, Functions, Library};
pub use interpreter::Invocation;
use locksim_resp::{Error, Reply};
pub use meter::Limits;
pub use shebang::ScriptFlags;

/// The server, as a running script sees it. `argv` always holds at least a command name.
pub trait Host {
    /// Runs a command for `redis.call` or `redis.pcall`.
    fn call(&mut self, argv: &[&[u8]]) -> Reply;

    /// Says whether the script's later writes go to replicas.
    fn set_replication(&mut self, enabled: bool);

    /// Whether the caller may run a command, for `redis.acl_check_cmd`. A malformed one is an error.
    fn check_command(&mut self, argv: &[&[u8]]) -> Result<bool, Error>;
}
