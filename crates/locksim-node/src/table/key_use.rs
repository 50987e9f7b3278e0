//! What each command does with its keys, which decides the ACL permissions that it needs.

use std::sync::LazyLock;

use super::{Command, Flags, Keys};
use crate::StableMap;
use crate::args::Keyword;

/// The flags of one of Redis's key specifications, separated by blanks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct KeyUse(pub &'static str);

const READS: &str = "RO access";
const UPDATES: &str = "RW update";
const EXCHANGES: &str = "RW access update";
const TAKES: &str = "RW access delete";
const REPLACES: &str = "OW update";

/// The use of the first key, then that of the others if it differs. A command that is not listed
/// `READS` if it is read-only, and otherwise `UPDATES`.
const USES: &[(&[&str], &str)] = &[
    (
        &["RO"],
        "exists touch watch type strlen hexists hlen hstrlen llen scard sismember xlen zcard \
         memory|usage object|encoding object|freq object|idletime object|refcount",
    ),
    (&[READS], "xreadgroup"),
    (&["RW access"], "pfcount pfdebug"),
    (&[REPLACES], "mset msetex psetex setex restore restore-asking"),
    (&["OW insert"], "msetnx setnx"),
    (&["RM delete"], "del unlink"),
    (
        &[EXCHANGES],
        "decr decrby incr incrby incrbyfloat increx getset getex hgetex hincrby hincrbyfloat move \
         setbit zincrby eval evalsha fcall",
    ),
    (
        &[TAKES],
        "getdel hgetdel spop lpop rpop lmpop blpop brpop blmpop zpopmax zpopmin zmpop bzpopmax \
         bzpopmin bzmpop migrate",
    ),
    (
        &["RW delete"],
        "hdel lrem ltrim srem zrem zremrangebylex zremrangebyrank zremrangebyscore xautoclaim xdel \
         xdelex xtrim xgroup|delconsumer xgroup|destroy",
    ),
    (
        &["RW insert"],
        "append hsetnx linsert lpush lpushx rpush rpushx pfadd sadd xgroup|create \
         xgroup|createconsumer",
    ),
    (&["RW update delete"], "xackdel"),
    (&["RW access update variable_flags"], "set bitfield"),
    (&["RW delete variable_flags"], "delex"),
    (&["not_key"], "spublish ssubscribe sunsubscribe"),
    (
        &[REPLACES, READS],
        "bitop sdiffstore sinterstore sunionstore zdiffstore zinterstore zunionstore zrangestore \
         geosearchstore",
    ),
    (&[READS, REPLACES], "copy sort georadius georadiusbymember"),
    (&[TAKES, REPLACES], "rename"),
    (&[TAKES, "OW insert"], "renamenx"),
    (&[TAKES, "RW insert"], "lmove blmove rpoplpush brpoplpush smove"),
    (&["RW access insert", READS], "pfmerge"),
];

static USES_BY_NAME: LazyLock<StableMap<&str, &[&str]>> = LazyLock::new(|| {
    USES.iter().flat_map(|&(uses, names)| names.split(' ').map(move |name| (name, uses))).collect()
});

impl KeyUse {
    /// Whether the key's contents reach the client, or another key.
    pub fn reads(self) -> bool {
        self.0.contains("access")
    }

    pub fn writes(self) -> bool {
        ["insert", "update", "delete"].iter().any(|change| self.0.contains(change))
    }
}

impl Command {
    /// The most that any request does with its first key, and with its others.
    pub(crate) fn key_uses(&self) -> [KeyUse; 2] {
        let usual = [if self.flags.contains(Flags::READONLY) { READS } else { UPDATES }];
        let uses = USES_BY_NAME.get(self.name).copied().unwrap_or(&usual);
        [uses[0], uses[uses.len() - 1]].map(KeyUse)
    }

    /// Shard channels are routed like keys, but are none.
    pub(crate) fn has_keys(&self) -> bool {
        self.keys != Keys::NONE && !self.flags.contains(Flags::PUBSUB)
    }

    pub(crate) fn keys_with_uses<'a>(
        &self,
        words: &[&'a [u8]],
    ) -> impl Iterator<Item = (&'a [u8], KeyUse)> + use<'a> {
        let keys = if self.has_keys() { self.keys.pick(words) } else { Default::default() };
        let [first, others] = self.key_uses();
        let first = self.use_by_options(words).map_or(first, KeyUse);
        keys.into_iter().zip([first].into_iter().chain(std::iter::repeat(others)))
    }

    fn use_by_options(&self, words: &[&[u8]]) -> Option<&'static str> {
        let has = |first: usize, options: &[&[u8]]| {
            words.iter().skip(first).any(|word| options.contains(&Keyword::new(word).folded()))
        };
        let conditions: [&[u8]; 4] = [b"ifeq", b"ifne", b"ifdeq", b"ifdne"];
        Some(match self.name {
            "set" if has(3, &[b"get"]) => EXCHANGES,
            "set" if has(3, &conditions) => UPDATES,
            "set" => REPLACES,
            "delex" if has(2, &conditions) => "RW delete",
            "delex" => "RM delete",
            "bitfield" if only_gets_fields(&words[2..]) => READS,
            "bitfield" => EXCHANGES,
            _ => return None,
        })
    }
}

fn only_gets_fields(mut operations: &[&[u8]]) -> bool {
    loop {
        operations = match operations {
            [name, _, _, rest @ ..] if name.eq_ignore_ascii_case(b"get") => rest,
            [name, _, rest @ ..] if name.eq_ignore_ascii_case(b"overflow") => rest,
            _ => return operations.is_empty(),
        };
    }
}
