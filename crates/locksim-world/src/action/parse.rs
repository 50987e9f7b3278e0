//! The grammar of actions.

use std::str::FromStr;

use locksim_cluster::Stage;
use locksim_node::Millis;
use strum::VariantArray;

use super::lock_words::{Condition, read_fact, read_scope};
use super::words::{ParseError, Parsed, Words, parse_span};
use super::{Action, ClientRef, NodeRef, Rule, Since, SlotRef, Verb};
use crate::ClockMode;

impl FromStr for Action {
    type Err = ParseError;

    fn from_str(line: &str) -> Parsed<Self> {
        Self::read(&mut Words::split(line.as_bytes())?)
    }
}

impl Action {
    /// Parses words that are already split. A single one may hold the whole line.
    pub fn from_words(words: Vec<Vec<u8>>) -> Parsed<Self> {
        Self::read(&mut match &words[..] {
            [line] => Words::split(line)?,
            _ => Words::new(words)?,
        })
    }

    fn read(words: &mut Words) -> Parsed<Self> {
        let verb = words.choice("action", Verb::VARIANTS)?;
        let action = Self::read_operands(verb, words).and_then(|a| words.finish().map(|()| a));
        action.map_err(|error| ParseError(format!("{error}. Usage: {}", verb.usage())))
    }

    pub(super) fn read_operands(verb: Verb, words: &mut Words) -> Parsed<Self> {
        let node = NodeRef::read;
        Ok(match verb {
            Verb::Now => Self::Now,
            Verb::Advance => Self::Advance(words.span()?),
            Verb::Step => Self::Step(words.span()?),
            Verb::Clock => Self::Clock(words.choice("clock", ClockMode::VARIANTS)?),
            Verb::Skew => Self::Skew(node(words)?, offset(words)?),
            Verb::Failover => {
                let (master, force) = (node(words)?, words.flag("force"));
                let to = words.option("to", node)?;
                Self::Failover { master, to, force: force || words.flag("force") }
            }
            Verb::Kill => Self::Kill(node(words)?),
            Verb::Restart => Self::Restart { node: node(words)?, empty: words.flag("empty") },
            Verb::Hang => Self::Hang(node(words)?),
            Verb::Partition => {
                let mut nodes = vec![node(words)?];
                while let Some(another) = words.unless_empty(node)? {
                    nodes.push(another);
                }
                Self::Partition(nodes)
            }
            Verb::Lag => Self::Lag(node(words)?, words.delay()?),
            Verb::Unlink => Self::Unlink(node(words)?),
            Verb::Migrate => {
                let (slot, to) = (SlotRef::read(words)?, node(words)?);
                let stage = words.unless_empty(|words| words.choice("stage", Stage::VARIANTS))?;
                Self::Migrate { slot, to, stage: stage.unwrap_or(Stage::Finish) }
            }
            Verb::Cut => Self::Cut(ClientRef::read(words)?),
            Verb::Blackhole => {
                Self::Blackhole { client: ClientRef::read(words)?, new: words.flag("new") }
            }
            Verb::On => Self::On(Box::new(Rule::read(words)?)),
            Verb::Heal => Self::Heal,
            Verb::Reset => Self::Reset,
            Verb::Nodes => Self::Nodes,
            Verb::Locks => Self::Locks,
            Verb::Findings => Self::Findings,
            Verb::Verify => Self::Verify,
            Verb::Stats => Self::Stats,
            Verb::Report => Self::Report,
            Verb::Await => Self::Await(Condition::read(words)?),
            Verb::Tell => Self::Tell { owner: words.word("owner")?, fact: read_fact(words)? },
            Verb::Observe => Self::Observe(read_scope(words)?),
            Verb::History => {
                Self::History(words.unless_empty(Since::read)?.unwrap_or(Since::START))
            }
        })
    }

    /// One line for each action.
    pub fn usages() -> impl Iterator<Item = String> {
        Verb::VARIANTS.iter().map(|verb| verb.usage())
    }
}

fn offset(words: &mut Words) -> Parsed<Millis> {
    match &words.word("offset, such as +5s or -250ms")?[..] {
        [b'-', span @ ..] => parse_span(span).map(|span| -span),
        [b'+', span @ ..] | span => parse_span(span),
    }
}

impl Verb {
    fn usage(self) -> String {
        let operands = match self {
            Self::Now | Self::Heal | Self::Reset | Self::Nodes => "",
            Self::Locks | Self::Findings | Self::Verify | Self::Stats | Self::Report => "",
            Self::Await => " held|free|waiting KEY [COUNT] [WITHIN DURATION]",
            Self::Tell => {
                " OWNER NAME TEXT|AT TEXT|WAITS KEY forever|DURATION|STOPS|RENEWS KEY|DIED"
            }
            Self::Observe => " ON|OFF|INCLUDE GLOB|EXCLUDE GLOB",
            Self::Advance | Self::Step => " DURATION",
            Self::Clock => " real|manual",
            Self::Skew => " NODE +DURATION|-DURATION",
            Self::Failover => " NODE [TO NODE] [FORCE]",
            Self::Kill | Self::Hang | Self::Unlink => " NODE",
            Self::Restart => " NODE [EMPTY]",
            Self::Partition => " NODE...",
            Self::Lag => " NODE DURATION|hold",
            Self::Migrate => " SLOT NODE [begin|keys|finish]",
            Self::Cut => " CLIENT",
            Self::Blackhole => " CLIENT [NEW]",
            Self::On => {
                " [BEFORE|AFTER] EVENT [KEY GLOB] [CLIENT CLIENT] [NODE NODE] [NTH N] \
                 [TIMES N|always] DO EFFECT"
            }
            Self::History => " [SEQ|UNIX-MS|DURATION]",
        };
        format!("{self}{operands}")
    }
}
