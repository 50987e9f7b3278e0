//! A bound for the replies that arguments can make larger than the data, by repeating it.

use locksim_resp::MAX_BULK_BYTES;

use super::prelude::*;

/// Redis streams such a reply until its memory runs out, which here would be the user's process.
const TOO_LARGE: Error = Error::new("ERR the reply would exceed 512 MB");

/// The bytes that a reply may still take.
pub(super) struct Budget(usize);

impl Budget {
    pub fn new() -> Self {
        Self(MAX_BULK_BYTES + Reply::OVERHEAD)
    }

    pub fn spend(&mut self, elements: usize, bytes: usize) -> Result<()> {
        let cost = elements.saturating_mul(Reply::OVERHEAD).saturating_add(bytes);
        self.0 = self.0.checked_sub(cost).ok_or(TOO_LARGE)?;
        Ok(())
    }

    pub fn spend_on(&mut self, reply: &Reply) -> Result<()> {
        self.spend(0, reply.size())
    }
}

/// Collects values, before any is copied, if a reply can hold them all.
pub(super) fn affordable<'a>(
    values: impl Iterator<Item = Option<&'a [u8]>>,
) -> Result<Vec<Option<&'a [u8]>>> {
    let mut budget = Budget::new();
    values.map(|value| budget.spend(1, value.map_or(0, <[u8]>::len)).and(Ok(value))).collect()
}

pub(super) fn bulks_or_nulls<'a>(values: impl Iterator<Item = Option<&'a [u8]>>) -> Result<Reply> {
    Ok(Reply::Array(affordable(values)?.into_iter().map(Reply::bulk_or_null).collect()))
}
