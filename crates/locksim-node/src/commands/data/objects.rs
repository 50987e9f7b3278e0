//! `OBJECT`, `DUMP` and `RESTORE`.

use locksim_resp::number::parse_int;
use xxhash_rust::xxh3::xxh3_64;

use super::expiry::Form;
use super::keys::land;
use super::prelude::*;
use crate::Millis;
use crate::keyspace::Entry;
use crate::table::container;
use crate::value::{Limits, List, Value};

/// What a dump begins with; the last byte is the format's version.
const DUMP_HEADER: &[u8] = b"locksim\x01";

pub(super) fn commands() -> Vec<Command> {
    let query = |name, handler| command(name, 3, READ, AFTER_SUBCOMMAND, handler).tips(VARIES);
    let queries = vec![
        query("object|encoding", |cx, args| {
            inspect(cx, args, |entry| Ok(Reply::bulk(encoding(&entry.value, &cx.limits()))))
        }),
        query("object|idletime", |cx, args| {
            inspect(cx, args, |entry| {
                Ok(Reply::Int(cx.now.saturating_sub(entry.used_at.get()).max(0) / 1000))
            })
        }),
        query("object|refcount", |cx, args| inspect(cx, args, |_| Ok(Reply::Int(1)))),
        query("object|freq", |cx, args| inspect(cx, args, |_| Err(NO_FREQUENCY))),
    ];
    vec![
        container("object", queries),
        command("dump", 2, READ, Keys::ONE, dump).tips(VARIES),
        command("restore", -4, GROW | F::DANGEROUS, Keys::ONE, restore),
    ]
}

const NO_FREQUENCY: Error = Error::new(
    "ERR An LFU maxmemory policy is not selected, access frequency not tracked. Please note that \
     when switching between policies at runtime LRU and LFU data will take some time to adjust.",
);

fn inspect(cx: &Context, mut args: Args, show: impl Fn(&Entry) -> Result<Reply>) -> Result<Reply> {
    cx.entry(args.word()?).map_or(Ok(Reply::Null), show)
}

/// The name of the encoding that Redis would give the same contents.
fn encoding(value: &Value, limits: &Limits) -> &'static str {
    const EMBEDDED_BYTES: usize = 44;
    match value {
        Value::String(text) if parse_int(text).is_some() => "int",
        Value::String(text) if text.len() <= EMBEDDED_BYTES => "embstr",
        Value::String(_) => "raw",
        Value::Stream(_) => "stream",
        Value::Hash(hash) if !hash.is_compact() => "hashtable",
        Value::Hash(_) if value.next_field_deadline().is_some() => "listpackex",
        Value::List(list) if !is_packed(list, limits.list) => "quicklist",
        Value::Set(set) if set.is_numeric() => "intset",
        Value::Set(set) if !set.is_compact() => "hashtable",
        Value::SortedSet(set) if !set.is_compact() => "skiplist",
        Value::Hash(_) | Value::List(_) | Value::Set(_) | Value::SortedSet(_) => "listpack",
    }
}

fn is_packed(list: &List, limit: i64) -> bool {
    let (elements, bytes) = match usize::try_from(limit) {
        Ok(elements) => (elements.max(1), 8192),
        Err(_) => (usize::MAX, 2048_usize << limit.unsigned_abs().min(5)),
    };
    let spend = |room: usize, element: &[u8]| room.checked_sub(element.len() + 2);
    list.len() <= elements && list.iter().map(|element| &**element).try_fold(bytes, spend).is_some()
}

fn dump(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let Some(value) = cx.value(args.word()?) else { return Ok(Reply::Null) };
    let mut payload =
        postcard::to_extend(value, DUMP_HEADER.to_vec()).expect("every value can be written");
    payload.extend(xxh3_64(&payload).to_le_bytes());
    Ok(Reply::Bulk(payload))
}

fn decode(payload: &[u8]) -> Result<Value> {
    let body = payload
        .split_last_chunk()
        .filter(|(body, checksum)| xxh3_64(body).to_le_bytes() == **checksum)
        .and_then(|(body, _)| body.strip_prefix(DUMP_HEADER))
        .ok_or(Error::new("ERR DUMP payload version or checksum are wrong"))?;
    let value = postcard::from_bytes::<Value>(body).ok().filter(|value| !value.is_drained());
    value.ok_or(Error::new("ERR Bad data format"))
}

#[derive(Default)]
struct Restoration {
    replace: bool,
    absolute: bool,
    idle_seconds: Option<i64>,
}

impl Restoration {
    fn read(mut args: Args) -> Result<Self> {
        let (mut options, mut has_frequency) = (Self::default(), false);
        while let Some(option) = args.keyword() {
            match option.folded() {
                b"replace" => options.replace = true,
                b"absttl" => options.absolute = true,
                b"idletime" if !has_frequency => match args.int()? {
                    ..0 => return Err(Error::new("ERR Invalid IDLETIME value, must be >= 0")),
                    seconds => options.idle_seconds = Some(seconds),
                },
                b"freq" if options.idle_seconds.is_none() => match args.int()? {
                    0..=255 => has_frequency = true,
                    _ => return Err(Error::new("ERR Invalid FREQ value, must be >= 0 and <= 255")),
                },
                _ => return Err(SYNTAX),
            }
        }
        Ok(options)
    }

    fn deadline(&self, cx: &Context, ttl: i64) -> Result<Option<Millis>> {
        match ttl {
            ..0 => Err(Error::new("ERR Invalid TTL value, must be >= 0")),
            0 => Ok(None),
            _ => if self.absolute { Form::PXAT } else { Form::PX }.deadline(cx, ttl).map(Some),
        }
    }
}

fn restore(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, ttl, payload) = (args.word()?, args.int(), args.word()?);
    let options = Restoration::read(args)?;
    if !options.replace && cx.exists(key) {
        return Err(Error::new("BUSYKEY Target key name already exists."));
    }
    let (deadline, value) = (options.deadline(cx, ttl?)?, decode(payload)?);
    if deadline.is_some_and(|deadline| deadline <= cx.now) {
        cx.remove(key);
        return Ok(Reply::OK);
    }
    land(cx, key, value, deadline, |cx| cx.notify(key, "restore"));
    if let Some((entry, seconds)) = cx.entry(key).zip(options.idle_seconds) {
        entry.used_at.set(cx.now.saturating_sub(seconds.saturating_mul(1000)));
    }
    Ok(Reply::OK)
}
