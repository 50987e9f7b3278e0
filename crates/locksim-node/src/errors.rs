//! Error replies that several commands share.

use locksim_resp::Error;

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) const SYNTAX: Error = Error::new("ERR syntax error");
pub(crate) const NOT_AN_INTEGER: Error = Error::new("ERR value is not an integer or out of range");
pub(crate) const NOT_A_FLOAT: Error = Error::new("ERR value is not a valid float");
pub(crate) const OVERFLOW: Error = Error::new("ERR increment or decrement would overflow");
pub(crate) const NO_SUCH_KEY: Error = Error::new("ERR no such key");
pub(crate) const WRONG_TYPE: Error =
    Error::new("WRONGTYPE Operation against a key holding the wrong kind of value");
pub(crate) const CLUSTER_DISABLED: Error =
    Error::new("ERR This instance has cluster support disabled");
pub(crate) const NEGATIVE_TIMEOUT: Error = Error::new("ERR timeout is negative");
pub(crate) const TIMEOUT_OUT_OF_RANGE: Error = Error::new("ERR timeout is out of range");

pub(crate) fn wrong_arity(command: &str) -> Error {
    format!("ERR wrong number of arguments for '{command}' command").into()
}
