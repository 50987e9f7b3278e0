//! The kinds of lock, each recognised by its calls, effects, arguments and reply.

mod fair;
mod multi;
mod read_write;
mod reentrant;
mod semaphore;
mod token;

use locksim_node::Content;
use locksim_resp::number::parse_int;
use serde::Serialize;
use smallvec::SmallVec;

use crate::operation::{Mode, Operation};
use crate::trace::Trace;

pub(crate) type Operations<'a> = SmallVec<[Operation<'a>; 1]>;

/// An owner that a key's value names, with its count.
pub(crate) type Presence<'a> = (&'a [u8], Mode, i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum LockKind {
    /// A hash from owner to count, as Redisson's `RLock`.
    Plain,
    Spin,
    Fair,
    Fenced,
    ReadWrite,
    Multi,
    Semaphore,
    /// A string set with `NX` to its owner's token.
    Setnx,
    /// Any of these on a majority of independent masters.
    Redlock,
}

impl LockKind {
    pub(crate) fn is_hash(self) -> bool {
        !matches!(self, Self::Setnx | Self::Semaphore)
    }

    /// Who holds a lock of this kind, going by its key's value.
    pub(crate) fn holders<'a>(self, content: &Content<'a>) -> Vec<Presence<'a>> {
        match (self, content) {
            (Self::Setnx, Content::Text(token)) => vec![(token, Mode::Exclusive, 1)],
            (Self::Multi, Content::Fields(fields)) => multi::holders(fields),
            (Self::ReadWrite, Content::Fields(fields)) => read_write::holders(fields),
            (_, Content::Fields(fields)) if self.is_hash() => {
                let holder = |&(owner, count)| Some((owner, Mode::Exclusive, parse_int(count)?));
                fields.iter().filter_map(holder).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The lock operations in a trace. The more particular layouts are tried first.
pub(crate) fn recognise<'a>(trace: &Trace<'a>) -> Operations<'a> {
    let (mut found, has) = (Operations::new(), |name| trace.steps.iter().any(|s| s.name == name));
    if !trace.is_script {
        token::recognise(trace, &mut found);
        return found;
    }
    // A multi lock whose key is gone gets no further than looking for it.
    if has("hget")
        || trace.steps.len() == 1
        || trace.steps.first().is_some_and(|step| step.name == "get")
    {
        read_write::recognise(trace, &mut found);
        if found.is_empty() {
            multi::recognise(trace, &mut found);
        }
    }
    if found.is_empty() && (has("lindex") || has("lrem")) {
        fair::recognise(trace, &mut found);
    }
    for recognise in [reentrant::recognise, semaphore::recognise, token::recognise] {
        if found.is_empty() {
            recognise(trace, &mut found);
        }
    }
    found
}

/// Whether a word has the form `<client>:<thread number>`, as Redisson's owners do.
pub(crate) fn is_thread(word: &[u8]) -> bool {
    split_thread(without_write_mark(word))
        .is_some_and(|(client, thread)| !client.is_empty() && parse_int(thread).is_some())
}

/// The owner of a hash field, which for a write lock has a suffix.
fn without_write_mark(field: &[u8]) -> &[u8] {
    field.strip_suffix(b":write").unwrap_or(field)
}

pub(crate) fn split_thread(owner: &[u8]) -> Option<(&[u8], &[u8])> {
    let colon = owner.iter().rposition(|&byte| byte == b':')?;
    Some((&owner[..colon], &owner[colon + 1..]))
}

/// The owner of an operation that names it in no command.
fn owner_in_args<'a>(trace: &Trace<'a>) -> Option<&'a [u8]> {
    trace.args().find(|arg| is_thread(arg))
}
