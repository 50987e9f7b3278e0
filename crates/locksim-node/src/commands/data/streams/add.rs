//! `XADD`, `XTRIM` and `XSETID`.

use super::ids::{self, Wanted};
use super::receipts::Claim;
use super::trim::Trim;
use crate::commands::data::prelude::*;
use crate::errors::{NO_SUCH_KEY, wrong_arity};
use crate::value::stream::{Id, Ledger, Stream};

struct Addition<'a> {
    trim: Trim,
    only_existing: bool,
    claim: Option<Claim<'a>>,
    wanted: Wanted,
    words: &'a [&'a [u8]],
}

impl<'a> Addition<'a> {
    fn read(mut args: Args<'a>) -> Result<Self> {
        let (mut trim, mut only_existing, mut claim) = (Trim::default(), false, None);
        let mut wanted = Wanted::Any;
        while let Some(option) = args.keyword() {
            if option.folded() == b"nomkstream" {
                only_existing = true;
            } else if !trim.accept(option.folded(), &mut args)?
                && !Claim::accept(&mut claim, option.folded(), &mut args)?
            {
                wanted = Wanted::parse(option.raw)?;
                break;
            }
        }
        if claim.is_some() && wanted != Wanted::Any {
            let why = "ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs";
            return Err(Error::new(why));
        }
        trim.check(false)?;
        args.pairs().filter(|pairs| !pairs.is_empty()).ok_or_else(|| wrong_arity("xadd"))?;
        if wanted == Wanted::Exactly(Id::ZERO) {
            return Err(Error::new("ERR The ID specified in XADD must be greater than 0-0"));
        }
        Ok(Self { trim, only_existing, claim, wanted, words: args.rest() })
    }

    /// Has replicas add the entry, without the trim.
    fn replicate(&self, cx: &mut Context, key: &[u8], id: Id) {
        let id = id.to_string();
        let naming = self.claim.map_or(vec![id.as_bytes()], Claim::words);
        cx.replicate_as(&[&[b"xadd", key][..], &naming, self.words].concat());
    }
}

pub(super) fn add(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, addition) = (args.word()?, Addition::read(args)?);
    if addition.only_existing && cx.read::<Stream>(key)?.is_none() {
        return Ok(Reply::Null);
    }
    let (now, packing) = (cx.now, cx.limits().stream);
    let receipt = addition.claim.map(|claim| (claim.producer, claim.message(addition.words)));
    let Stream { entries, ledger, receipts, .. } = cx.write_or_create::<Stream>(key)?;
    if let Some(earlier) = receipt.as_ref().and_then(|(by, what)| receipts.find(by, what, now)) {
        receipts.duplicates = receipts.duplicates.wrapping_add(1);
        cx.replicate = true;
        return Ok(ids::show(earlier));
    }
    let last = entries.last().map_or(ledger.last_id, |entry| entry.0.max(ledger.last_id));
    let id = addition.wanted.after(last, now.max(0) as u64)?;
    entries.push(id, addition.words, packing);
    (ledger.last_id, ledger.added) = (id, ledger.added.saturating_add(1));
    receipt.inspect(|(producer, message)| receipts.record(producer, message, id, now));
    cx.announce(key, "xadd");
    let removed = addition.trim.run(cx, key)?;
    if addition.trim.depends_on_blocks() {
        addition.replicate(cx, key, id);
        addition.trim.replicate(cx, key, &removed);
    }
    Ok(ids::show(id))
}

pub(super) fn trim(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, mut trim) = (args.word()?, Trim::default());
    while let Some(option) = args.keyword() {
        trim.accept(option.folded(), &mut args)?.then_some(()).ok_or(SYNTAX)?;
    }
    trim.check(true)?;
    let removed = trim.run(cx, key)?;
    trim.replicate(cx, key, &removed);
    Ok(Reply::count(removed.len()))
}

fn too_small(subject: &str, other: &str) -> Error {
    format!("ERR The {subject} specified in XSETID is smaller than {other}").into()
}

/// `ENTRIESADDED` and `MAXDELETEDID`.
fn read_ledger(mut args: Args, last_id: Id) -> Result<(Option<i64>, Id)> {
    let (mut added, mut max_deleted) = (None, Id::ZERO);
    while let Some(option) = args.keyword() {
        match option.folded() {
            b"entriesadded" => added = Some(args.int()?),
            b"maxdeletedid" => max_deleted = ids::parse(args.word()?)?,
            _ => return Err(SYNTAX),
        }
        if added.is_some_and(|added| added < 0) {
            return Err(Error::new("ERR entries_added must be positive"));
        } else if last_id < max_deleted {
            return Err(too_small("ID", "the provided max_deleted_entry_id"));
        }
    }
    Ok((added, max_deleted))
}

pub(super) fn set_id(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, last_id) = (args.word()?, ids::parse(args.word()?)?);
    let (added, max_deleted) = read_ledger(args, last_id)?;
    let Stream { entries, ledger, .. } = cx.write::<Stream>(key)?.ok_or(NO_SUCH_KEY)?;
    if last_id < ledger.max_deleted {
        return Err(too_small("ID", "current max_deleted_entry_id"));
    } else if entries.last().is_some_and(|entry| last_id < entry.0) {
        return Err(too_small("ID", "the target stream top item"));
    } else if added.is_some_and(|added| added < entries.len() as i64) {
        return Err(too_small("entries_added", "the target stream length"));
    }
    let max_deleted = if max_deleted == Id::ZERO { ledger.max_deleted } else { max_deleted };
    *ledger = Ledger { last_id, max_deleted, added: added.unwrap_or(ledger.added) };
    cx.replicate = true;
    cx.notify(key, "xsetid");
    Ok(Reply::OK)
}
