//! `XDEL`, `XDELEX` and `XACKDEL`.

use super::{find_group, ids};
use crate::commands::data::prelude::*;
use crate::value::stream::{Group, Id, Stream};

const NOT_FOUND: i64 = -1;
const DELETED: i64 = 1;
const STILL_NEEDED: i64 = 2;

/// What removing an entry does about the groups that refer to it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Policy {
    #[default]
    KeepReferences,
    DeleteReferences,
    OnlyAcknowledged,
}

impl Policy {
    pub fn name(self) -> &'static str {
        ["keepref", "delref", "acked"][self as usize]
    }

    pub fn named(name: &[u8]) -> Option<Self> {
        let all = [Self::KeepReferences, Self::DeleteReferences, Self::OnlyAcknowledged];
        all.into_iter().find(|policy| policy.name().as_bytes() == name)
    }

    /// Prepares the groups for an entry's removal, and tells whether it may go.
    pub fn release<'a>(self, mut groups: impl Iterator<Item = &'a mut Group>, id: Id) -> bool {
        match self {
            Self::KeepReferences => {}
            Self::DeleteReferences => groups.for_each(|group| _ = group.acknowledge(id)),
            Self::OnlyAcknowledged => return !groups.any(|group| group.needs(id)),
        }
        true
    }
}

pub(super) fn delete(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, texts) = (args.word()?, args.rest());
    let ids = if cx.read::<Stream>(key)?.is_some() { ids::parse_all(texts)? } else { Vec::new() };
    let delete_all = |stream: &mut Stream| ids.into_iter().filter(|&id| stream.delete(id)).count();
    cx.shrink(key, "xdel", delete_all).map(Reply::count)
}

fn read_options<'a>(mut args: Args<'a>) -> Result<(Policy, &'a [&'a [u8]])> {
    let (mut policy, mut texts) = (None, None);
    while let Some(option) = args.keyword() {
        if option.folded() == b"ids" && !args.is_empty() {
            let count = args.at_least(1, "ERR Number of IDs must be a positive integer")?;
            let mismatch = "ERR The `numids` parameter must match the number of arguments";
            texts = Some(args.take(count).ok_or(Error::new(mismatch))?);
        } else if policy.replace(Policy::named(option.folded()).ok_or(SYNTAX)?).is_some() {
            return Err(SYNTAX);
        }
    }
    Ok((policy.unwrap_or_default(), texts.ok_or(Error::new("ERR IDS option is required"))?))
}

/// Answers for each id with `visit`'s code, if there is anything to `visit`.
fn each_id(
    cx: &mut Context,
    key: &[u8],
    texts: &[&[u8]],
    found: bool,
    visit: impl Fn(&mut Stream, Id) -> i64,
) -> Result<Reply> {
    let Some(stream) = cx.write::<Stream>(key)?.filter(|_| found) else {
        return Ok(Reply::Array(vec![Reply::Int(NOT_FOUND); texts.len()]));
    };
    let before = stream.entries.len();
    let codes =
        ids::parse_all(texts)?.into_iter().map(|id| Reply::Int(visit(stream, id))).collect();
    if stream.entries.len() < before {
        cx.announce(key, "xdel");
    }
    cx.replicate = true;
    Ok(Reply::Array(codes))
}

pub(super) fn delete_by_policy(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let key = args.word()?;
    let (found, (policy, texts)) = (cx.read::<Stream>(key)?.is_some(), read_options(args)?);
    each_id(cx, key, texts, found, |stream, id| {
        match policy.release(stream.groups.values_mut(), id) {
            false => STILL_NEEDED,
            true if stream.delete(id) => DELETED,
            true => NOT_FOUND,
        }
    })
}

pub(super) fn acknowledge_and_delete(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, name) = (args.word()?, args.word()?);
    let (found, (policy, texts)) = (find_group(cx, key, name)?.is_some(), read_options(args)?);
    each_id(cx, key, texts, found, |stream, id| {
        if !stream.groups.get_mut(name).is_some_and(|group| group.acknowledge(id)) {
            NOT_FOUND
        } else if policy.release(stream.groups.values_mut(), id) {
            stream.delete(id);
            DELETED
        } else {
            STILL_NEEDED
        }
    })
}
