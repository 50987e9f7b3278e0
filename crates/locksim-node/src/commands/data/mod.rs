//! The commands that work on keys.

mod databases;
mod expiry;
mod float;
mod hashes;
mod keys;
mod sampling;
mod scan;
mod strings;

use super::prelude::*;

/// What the families here need, with the flags and tips that their rows share.
mod prelude {
    pub(super) use crate::commands::prelude::*;
    pub(super) use crate::value::{Collection, Typed};

    pub(super) const READ: F = F::READONLY;
    pub(super) const FAST_READ: F = READ.union(F::FAST);
    pub(super) const WRITE: F = F::WRITE;
    pub(super) const FAST_WRITE: F = WRITE.union(F::FAST);
    /// A write that may need more memory.
    pub(super) const GROW: F = WRITE.union(F::DENYOOM);
    pub(super) const FAST_GROW: F = GROW.union(F::FAST);

    pub(super) const TWO_KEYS: Keys = Keys::range(1, 2, 1);

    pub(super) const VARIES: &str = "nondeterministic_output";
    pub(super) const UNORDERED: &str = "nondeterministic_output_order";
}

/// Each family's ACL category and rows.
pub(super) fn families() -> Vec<(&'static str, Vec<Command>)> {
    vec![
        ("keyspace", keys::commands()),
        ("keyspace", databases::commands()),
        ("keyspace", expiry::commands()),
        ("string", strings::commands()),
        ("string", strings::edits::commands()),
        ("hash", hashes::commands()),
    ]
}

/// `HLEN`, `SCARD` and `ZCARD`.
fn cardinality<T: crate::value::Collection>(cx: &mut Context, mut args: Args) -> Result<Reply> {
    Ok(Reply::count(cx.read(args.word()?)?.map_or(0, T::len)))
}
