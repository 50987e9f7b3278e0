//! The ways to name a node, a client, a slot or a moment. Each resolves when its action runs.

use std::fmt::{self, Display, Formatter};

use locksim_cluster::{Cluster, Refusal, Span, Text};
use locksim_node::{ClientId, Millis, NodeId, SLOT_COUNT, SMALLEST_TIMESTAMP, Slot, key_slot};
use locksim_resp::number::parse_int;

use super::words::{ParseError, Parsed, Quoted, Words, parse_span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NodeRef {
    Named(String),
    MasterOf(Vec<u8>),
    ReplicaOf(Vec<u8>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClientRef {
    /// Every connection that gave this name to `CLIENT SETNAME`.
    Named(Vec<u8>),
    Id(ClientId),
    /// In a rule only: the requests of one lock owner, or of all the threads of one Redisson client.
    Owner(Vec<u8>),
    All,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SlotRef {
    Number(Slot),
    OfKey(Vec<u8>),
}

/// Where a reading of the history begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Since {
    /// After the event with this number.
    Event(u64),
    Time(Millis),
    Ago(Millis),
}

fn after_prefix(word: &[u8], prefix: &str) -> Option<Vec<u8>> {
    let (head, rest) = word.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix.as_bytes()).then(|| rest.to_vec())
}

fn write_prefixed(f: &mut Formatter<'_>, prefix: &str, rest: &[u8]) -> fmt::Result {
    Quoted(&[prefix.as_bytes(), rest].concat()).fmt(f)
}

impl NodeRef {
    /// The master that serves a key.
    pub fn master_of(key: impl AsRef<[u8]>) -> Self {
        Self::MasterOf(key.as_ref().to_vec())
    }

    /// The first replica of the master that serves a key.
    pub fn replica_of(key: impl AsRef<[u8]>) -> Self {
        Self::ReplicaOf(key.as_ref().to_vec())
    }

    fn from_word(word: &[u8]) -> Self {
        let master = after_prefix(word, "master:").map(Self::MasterOf);
        let of_key = master.or_else(|| after_prefix(word, "replica:").map(Self::ReplicaOf));
        of_key.unwrap_or_else(|| Self::Named(String::from_utf8_lossy(word).into_owned()))
    }

    pub(super) fn read(words: &mut Words) -> Parsed<Self> {
        Ok(Self::from_word(&words.word("node, such as n1, master:<key> or replica:<key>")?))
    }

    pub fn resolve(&self, cluster: &Cluster) -> Result<NodeId, Refusal> {
        match self {
            Self::Named(name) => cluster.node_named(name),
            Self::MasterOf(key) => cluster.master_of_key(key),
            Self::ReplicaOf(key) => cluster.replica_of_key(key),
        }
    }
}

impl From<&str> for NodeRef {
    fn from(word: &str) -> Self {
        Self::from_word(word.as_bytes())
    }
}

impl Display for NodeRef {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => Quoted(name.as_bytes()).fmt(f),
            Self::MasterOf(key) => write_prefixed(f, "master:", key),
            Self::ReplicaOf(key) => write_prefixed(f, "replica:", key),
        }
    }
}

impl ClientRef {
    pub fn named(name: impl AsRef<[u8]>) -> Self {
        Self::Named(name.as_ref().to_vec())
    }

    pub(super) fn read(words: &mut Words) -> Parsed<Self> {
        const FORMS: &str =
            "name:<client name>, id:<client id> or all (in a rule, also owner:<lock owner>)";
        if words.flag("all") {
            return Ok(Self::All);
        }
        let word = words.word(&format!("client: {FORMS}"))?;
        let id = after_prefix(&word, "id:").and_then(|id| parse_int(&id)?.try_into().ok());
        let name = after_prefix(&word, "name:").filter(|name| !name.is_empty());
        let owner = after_prefix(&word, "owner:").map(Self::Owner);
        (id.map(|id| Self::Id(ClientId(id))).or(name.map(Self::Named)).or(owner))
            .ok_or_else(|| ParseError(format!("'{}' is not a client; write {FORMS}", Text(&word))))
    }
}

impl Display for ClientRef {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => write_prefixed(f, "name:", name),
            Self::Id(id) => write!(f, "id:{id}"),
            Self::Owner(owner) => write_prefixed(f, "owner:", owner),
            Self::All => f.write_str("all"),
        }
    }
}

impl SlotRef {
    pub(super) fn read(words: &mut Words) -> Parsed<Self> {
        let forms = format!("a number from 0 to {}, or key:<key>", SLOT_COUNT - 1);
        let word = words.word(&format!("slot: {forms}"))?;
        let number = parse_int(&word).and_then(|number| Slot::try_from(number).ok());
        let number = number.filter(|&slot| slot < SLOT_COUNT).map(Self::Number);
        (number.or_else(|| after_prefix(&word, "key:").map(Self::OfKey)))
            .ok_or_else(|| ParseError(format!("'{}' is not a slot; write {forms}", Text(&word))))
    }

    pub(crate) fn resolve(&self) -> Slot {
        match self {
            Self::Number(slot) => slot % SLOT_COUNT,
            Self::OfKey(key) => key_slot(key),
        }
    }
}

impl Display for SlotRef {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(slot) => slot.fmt(f),
            Self::OfKey(key) => write_prefixed(f, "key:", key),
        }
    }
}

impl Since {
    pub const START: Self = Self::Event(0);

    pub(super) fn read(words: &mut Words) -> Parsed<Self> {
        let word = words.word("starting point")?;
        match parse_int(&word) {
            Some(time @ SMALLEST_TIMESTAMP..) => Ok(Self::Time(time)),
            Some(seq @ 0..) => Ok(Self::Event(seq.unsigned_abs())),
            _ => parse_span(&word).map(Self::Ago),
        }
    }
}

impl Display for Since {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Event(seq) => seq.fmt(f),
            Self::Time(time) => time.fmt(f),
            Self::Ago(span) => Span(span).fmt(f),
        }
    }
}
