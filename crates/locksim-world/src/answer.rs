//! What comes of an action.

use locksim_cluster::{Event, Layout, Narrator, NodeStatus, Refusal, Text};
use locksim_locks::{Finding, LockStats, LockStatus, Mark};
use locksim_node::Millis;
use locksim_resp::{Error, Reply};
use serde::Serialize;

use crate::ParseError;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Answer {
    /// The action has taken effect.
    Done,
    Time(Millis),
    Nodes(Vec<NodeStatus>),
    Locks(Vec<LockStatus>),
    Findings(Vec<Finding>),
    History(Vec<Entry>),
    Stats(Vec<LockStats>),
    /// An HTML document.
    Page(String),
}

/// Why an action changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ActionError {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("no connection matches {client}; the clients' names are: {valid}")]
    NoSuchClient { client: String, valid: String },
    #[error(
        "owner: works only after a rule's CLIENT, because owners share connections; use name:, id: or all"
    )]
    OwnerOutsideRule,
    #[error("{0}")]
    TimedOut(String),
    #[error("{0}")]
    BadSetting(String),
    #[error("the clock cannot pass the year 9999")]
    EndOfTime,
    #[error("{0} rules are armed, which is the limit; HEAL removes them")]
    TooManyRules(usize),
    /// A fault in locksim itself. The action may have had part of its effect.
    #[error("locksim internal error: {0}")]
    Internal(String),
}

/// One event of the history, as `HISTORY` and the log show it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Entry {
    pub seq: u64,
    pub at_ms: Millis,
    pub kind: &'static str,
    pub node: Option<String>,
    pub text: String,
    /// Set, like `owner`, where the entry is an operation on a lock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lock: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
}

impl Entry {
    pub fn new(event: &Event, layout: Layout) -> Self {
        Self {
            seq: event.seq,
            at_ms: event.at,
            kind: event.kind.name(),
            node: event.kind.node().map(|node| layout.name(node)),
            text: Narrator(layout).tell(&event.kind),
            lock: None,
            owner: None,
        }
    }

    pub(crate) fn of_mark(mark: &Mark, who: &str, layout: Layout) -> Self {
        Self {
            seq: mark.seq,
            at_ms: mark.at,
            kind: mark.step.into(),
            node: Some(layout.name(mark.node)),
            text: format!("{who} {} {}", mark.step.phrase(), Text(&mark.lock)),
            lock: Some(String::from_utf8_lossy(&mark.lock).into_owned()),
            owner: Some(String::from_utf8_lossy(&mark.owner).into_owned()),
        }
    }
}

pub(crate) fn as_reply(outcome: Result<Answer, ActionError>) -> Reply {
    match outcome {
        Ok(Answer::Done) => Reply::OK,
        Ok(Answer::Time(now)) => Reply::Int(now),
        Ok(Answer::Page(html)) => Reply::Bulk(html.into_bytes()),
        Ok(rows) => Reply::Bulk(serde_json::to_vec(&rows).expect("answers are plain data")),
        Err(error) => Error::from(format!("ERR {error}")).into(),
    }
}
