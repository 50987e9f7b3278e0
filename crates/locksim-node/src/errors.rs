//! Error replies that several commands share.

use locksim_resp::Error;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// The most items in a list whose cost grows faster than the request that gives it.
pub(crate) const MAX_LISTED: usize = 10_000;

pub(crate) const SYNTAX: Error = Error::new("ERR syntax error");
pub(crate) const NOT_AN_INTEGER: Error = Error::new("ERR value is not an integer or out of range");
pub(crate) const NOT_A_FLOAT: Error = Error::new("ERR value is not a valid float");
pub(crate) const OVERFLOW: Error = Error::new("ERR increment or decrement would overflow");
pub(crate) const NO_SUCH_KEY: Error = Error::new("ERR no such key");
pub(crate) const WRONG_TYPE: Error =
    Error::new("WRONGTYPE Operation against a key holding the wrong kind of value");
pub(crate) const NO_AUTH: Error = Error::new("NOAUTH Authentication required.");
pub(crate) const CLUSTER_DISABLED: Error =
    Error::new("ERR This instance has cluster support disabled");
pub(crate) const NEGATIVE_TIMEOUT: Error = Error::new("ERR timeout is negative");
pub(crate) const TIMEOUT_OUT_OF_RANGE: Error = Error::new("ERR timeout is out of range");

/// What a subcommand's handler returns for arguments that fit none of its forms. The reply quotes
/// the subcommand as the client spelled it, which [`explain`] sees to.
pub(crate) const MISUSED_SUBCOMMAND: Error =
    Error::new("ERR unknown subcommand or wrong number of arguments for '");

/// These end with the command as the client spelled it.
pub(crate) const NO_GEO_CENTRE: Error =
    Error::new("ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for ");
pub(crate) const NO_GEO_SHAPE: Error =
    Error::new("ERR exactly one of BYRADIUS and BYBOX can be specified for ");

/// Completes a handler's error with the words of the request.
pub(crate) fn explain(error: Error, words: &[&[u8]]) -> Error {
    if error == NO_GEO_CENTRE || error == NO_GEO_SHAPE {
        return [error.as_bytes(), words[0]].concat().into();
    }
    if error != MISUSED_SUBCOMMAND {
        return error;
    }
    let container = words[0].to_ascii_uppercase();
    [error.as_bytes(), words[1], b"'. Try ", &container, b" HELP."].concat().into()
}

pub(crate) fn limit_listed(count: usize, what: &str) -> Result<()> {
    let refusal = || format!("ERR locksim allows {MAX_LISTED} {what}").into();
    (count <= MAX_LISTED).then_some(()).ok_or_else(refusal)
}

pub(crate) fn wrong_arity(command: &str) -> Error {
    format!("ERR wrong number of arguments for '{command}' command").into()
}

/// Redis's refusal of `DEBUG`, or of a `MODULE` subcommand, by default.
pub(crate) fn protected(command: &str) -> Error {
    let name = command.split('|').next().unwrap_or(command);
    format!(
        "ERR {} command not allowed. If the enable-{name}-command option is set to \"local\", you \
         can run it from a local connection, otherwise you need to set this option in the \
         configuration file, and then restart the server.",
        name.to_uppercase()
    )
    .into()
}
