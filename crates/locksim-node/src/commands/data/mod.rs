//! The commands that work on keys.

mod bitmaps;
mod databases;
mod expiry;
mod float;
mod geo;
mod hashes;
mod hyperloglog;
mod keys;
mod lists;
mod objects;
mod popping;
mod ranks;
mod sampling;
mod scan;
mod sets;
mod sort;
mod sorted_sets;
mod streams;
mod strings;

pub(crate) use hashes::reaping::expire_fields;
pub(crate) use streams::StreamWait;

use self::prelude::*;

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

    pub(super) const AFTER_SUBCOMMAND: Keys = Keys::range(2, 2, 1);
    pub(super) const TWO_KEYS: Keys = Keys::range(1, 2, 1);

    pub(super) const VARIES: &str = "nondeterministic_output";
    pub(super) const UNORDERED: &str = "nondeterministic_output_order";

    /// Most limits take zero to mean none.
    pub(super) fn or_unlimited(limit: usize) -> usize {
        if limit == 0 { usize::MAX } else { limit }
    }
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
        ("hash", hashes::expiry::commands()),
        ("keyspace", objects::commands()),
        ("set sortedset list", sort::commands()),
        ("bitmap", bitmaps::commands()),
        ("hyperloglog", hyperloglog::commands()),
        ("geo", geo::commands()),
        ("stream", streams::commands()),
        ("list", lists::commands()),
        ("list", lists::ends::commands()),
        ("set", sets::commands()),
        ("sortedset", sorted_sets::commands()),
        ("sortedset", sorted_sets::ranges::commands()),
        ("sortedset", sorted_sets::algebra::commands()),
    ]
}

/// `HLEN`, `SCARD` and `ZCARD`.
fn cardinality<T: Collection>(cx: &mut Context, mut args: Args) -> Result<Reply> {
    Ok(Reply::count(cx.read(args.word()?)?.map_or(0, T::len)))
}

/// Ends a `STORE` form: the result replaces `key`, and its size is the reply.
fn store_collection(cx: &mut Context, key: &[u8], result: impl Collection) -> Reply {
    let len = result.len();
    cx.store(key, result.into_value(), None, cx.command.name);
    Reply::count(len)
}
