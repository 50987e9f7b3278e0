use locksim_resp::number::parse_int;
use locksim_resp::{Argv, Reply};

use crate::{ClientId, Command, Millis, Shard};

/// One command that a node ran.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub command: &'static Command,
    pub argv: Argv,
    pub shard: Shard,
    /// `None` if it was too large to keep.
    pub reply: Option<Reply>,
    /// Whether replicas must run it too.
    pub replicated: bool,
}

/// One request with all that it did. Handlers are deterministic, so a replica that repeats the
/// writes with the same `wall_time` ends with the same data.
#[derive(Clone, Debug, PartialEq)]
pub struct Execution {
    pub client: ClientId,
    /// What the node's own clock showed.
    pub wall_time: Millis,
    pub request: Call,
    /// The commands that a script or a transaction ran, in the order they finished.
    pub nested: Vec<Call>,
}

impl Execution {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.nested.iter().chain([&self.request])
    }

    /// Whether this is a `WAIT` that too few replicas answered.
    pub fn is_failed_wait(&self) -> bool {
        let wanted = || self.request.argv.iter().nth(1).and_then(parse_int);
        self.request.command.name == "wait"
            && matches!(self.request.reply, Some(Reply::Int(reached)) if Some(reached) < wanted())
    }

    pub fn writes(&self) -> impl Iterator<Item = &Call> {
        self.calls().filter(|call| call.replicated)
    }
}

/// A copy of `reply` if it is as small as a lock operation's.
pub(crate) fn brief(reply: &Reply) -> Option<Reply> {
    is_brief(reply).then(|| reply.clone())
}

fn is_brief(reply: &Reply) -> bool {
    match reply {
        Reply::Array(items) => items.len() <= 8 && items.iter().all(is_short_scalar),
        scalar => is_short_scalar(scalar),
    }
}

fn is_short_scalar(reply: &Reply) -> bool {
    const MAX_BYTES: usize = 256;
    match reply {
        Reply::Int(_) | Reply::Null | Reply::NullArray | Reply::Double(_) | Reply::Bool(_) => true,
        Reply::Status(text) => text.len() <= MAX_BYTES,
        Reply::Error(error) => error.as_bytes().len() <= MAX_BYTES,
        Reply::Bulk(bytes) => bytes.len() <= MAX_BYTES,
        _ => false,
    }
}
