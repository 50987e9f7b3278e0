//! Actions as the words that parse back to them.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use locksim_cluster::{Delay, Span};

use super::lock_words::{write_fact, write_scope};
use super::words::Quoted;
use super::{Action, Verb};

impl Display for Action {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let verb = Verb::from(self);
        let flag = |is_set: &bool, word| if *is_set { word } else { "" };
        match self {
            Self::Now | Self::Heal | Self::Reset | Self::Nodes => verb.fmt(f),
            Self::Locks | Self::Findings | Self::Verify | Self::Stats | Self::Report => verb.fmt(f),
            Self::Await(condition) => write!(f, "{verb} {condition}"),
            Self::Tell { owner, fact } => {
                write!(f, "{verb} {} ", Quoted(owner)).and_then(|()| write_fact(f, fact))
            }
            Self::Observe(scope) => write!(f, "{verb} ").and_then(|()| write_scope(f, scope)),
            Self::Advance(span) | Self::Step(span) => write!(f, "{verb} {}", Span(*span)),
            Self::Clock(mode) => write!(f, "{verb} {mode}"),
            Self::Skew(node, by) => {
                write!(f, "{verb} {node} {}{}", flag(&(*by >= 0), "+"), Span(*by))
            }
            Self::Failover { master, to, force } => {
                write!(f, "{verb} {master}")?;
                write_option(f, " TO", to.as_ref())?;
                f.write_str(flag(force, " FORCE"))
            }
            Self::Kill(node) | Self::Hang(node) | Self::Unlink(node) => write!(f, "{verb} {node}"),
            Self::Restart { node, empty } => write!(f, "{verb} {node}{}", flag(empty, " EMPTY")),
            Self::Partition(nodes) => write!(f, "{verb} {}", nodes.iter().join(" ")),
            Self::Lag(node, delay) => write!(f, "{verb} {node} {}", DelayWord(*delay)),
            Self::Migrate { slot, to, stage } => write!(f, "{verb} {slot} {to} {stage}"),
            Self::Cut(client) => write!(f, "{verb} {client}"),
            Self::Blackhole { client, new } => write!(f, "{verb} {client}{}", flag(new, " NEW")),
            Self::On(rule) => rule.fmt(f),
            Self::History(since) => write!(f, "{verb} {since}"),
        }
    }
}

pub(super) fn write_option(
    f: &mut Formatter<'_>,
    keyword: &str,
    value: Option<impl Display>,
) -> fmt::Result {
    value.map_or(Ok(()), |value| write!(f, "{keyword} {value}"))
}

pub(super) struct DelayWord(pub Delay);

impl Display for DelayWord {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Delay::For(span) => Span(span).fmt(f),
            Delay::Hold => f.write_str("hold"),
        }
    }
}
