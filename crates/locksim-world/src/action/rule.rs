//! `ON`: a fault that waits for its moment.

use std::fmt::{self, Display, Formatter};

use locksim_cluster::{Delay, Text};
use locksim_locks::Phase;
use locksim_node::{Command, command_named};
use strum::VariantArray;

use super::display::{DelayWord, write_option};
use super::words::{ParseError, Parsed, Quoted, Words};
use super::{Action, ClientRef, NodeRef, Verb};

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// When `cut` or an action happens; after the command, unless told.
    pub timing: Option<Timing>,
    pub trigger: Trigger,
    /// A glob for a key, a lock's name, or a message's channel.
    pub key: Option<Vec<u8>>,
    pub client: Option<ClientRef>,
    pub node: Option<NodeRef>,
    /// The first match that it fires on, from 1.
    pub nth: u64,
    /// `None` for always.
    pub times: Option<u64>,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Timing {
    Before,
    After,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    /// A request from the wire; a container such as `client` stands for all its subcommands.
    Command(&'static Command),
    /// A request that would do this to a lock. An attempt that would fail is no `Acquire`.
    Lock(Phase),
    /// A published message on its way to one subscriber.
    Message,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Error(Vec<u8>),
    DropRequest,
    DropReply,
    DelayRequest(Delay),
    DelayReply(Delay),
    DropMessage,
    Cut,
    Act(Action),
}

impl Rule {
    /// A rule that fires once, on the first match.
    pub fn new(trigger: Trigger, effect: Effect) -> Self {
        let (nth, times) = (1, Some(1));
        Self { timing: None, trigger, key: None, client: None, node: None, nth, times, effect }
    }

    pub(super) fn read(words: &mut Words) -> Parsed<Self> {
        let timings = [Timing::Before, Timing::After];
        let timing = timings.into_iter().find(|timing| words.flag(&timing.to_string()));
        let mut rule = Self { timing, ..Self::new(Trigger::read(words)?, Effect::Cut) };
        let keywords = ["KEY", "CLIENT", "NODE", "NTH", "TIMES", "BEFORE", "AFTER", "DO"];
        loop {
            match words.choice("part of a rule", &keywords)? {
                "KEY" => rule.key = Some(words.word("key pattern")?),
                "CLIENT" => rule.client = Some(ClientRef::read(words)?),
                "NODE" => rule.node = Some(NodeRef::read(words)?),
                "NTH" => rule.nth = words.count("NTH")?,
                "TIMES" if words.flag("always") => rule.times = None,
                "TIMES" => rule.times = Some(words.count("TIMES, unless it is always,")?),
                "BEFORE" => rule.timing = Some(Timing::Before),
                "AFTER" => rule.timing = Some(Timing::After),
                _ => break,
            }
        }
        rule.effect = Effect::read(words)?;
        rule.check().map(|()| rule)
    }

    /// Refuses a rule whose parts cannot work together.
    pub(crate) fn check(&self) -> Parsed<()> {
        use Effect::{
            Act, Cut, DelayReply, DelayRequest, DropMessage, DropReply, DropRequest, Error,
        };
        let cause = match (&self.effect, self.trigger, self.timing) {
            (
                Act(
                    Action::Cut(ClientRef::Owner(_))
                    | Action::Blackhole { client: ClientRef::Owner(_), .. },
                ),
                ..,
            ) => {
                "owners share connections; to cut the one that an owner uses, write CLIENT owner:<owner> DO cut"
            }
            (Act(action), ..) if action.is_query() => "a rule has nobody to give an answer to",
            (Act(Action::Step(_)), ..) => "a rule moves the clock with ADVANCE",
            (Error(_) | DropRequest | DropReply | DelayRequest(_), Trigger::Message, _) => {
                "a message takes drop, delay-reply, cut or an action"
            }
            (_, Trigger::Message, _) if matches!(self.client, Some(ClientRef::Owner(_))) => {
                "a message goes to a connection, not to an owner; use name: or id:"
            }
            (DropMessage, trigger, _) if trigger != Trigger::Message => {
                "drop is for messages; a command takes drop-request or drop-reply"
            }
            (Error(_) | DropRequest | DelayRequest(_), _, Some(Timing::After)) => {
                "this effect comes before the command runs, so AFTER does not apply"
            }
            (DropReply | DelayReply(_), _, Some(Timing::Before)) => {
                "this effect comes after the command runs, so BEFORE does not apply"
            }
            (Error(text), ..) if text.is_empty() => "missing error text, such as BUSY try later",
            (Error(_) | DropRequest | DropReply | DelayRequest(_) | DelayReply(_), ..)
            | (DropMessage | Cut | Act(_), ..) => return Ok(()),
        };
        Err(ParseError(cause.to_owned()))
    }
}

impl Trigger {
    /// The trigger for a command's name, such as `evalsha` or `cluster|nodes`.
    pub fn command(name: impl AsRef<[u8]>) -> Parsed<Self> {
        command_named(name.as_ref()).map(Self::Command).ok_or_else(|| {
            let choices = "a command's name, acquire, renew, release or message";
            ParseError(format!("unknown event '{}'; write {choices}", Text(name.as_ref())))
        })
    }

    fn read(words: &mut Words) -> Parsed<Self> {
        let named = Phase::VARIANTS
            .iter()
            .copied()
            .map(Self::Lock)
            .chain([Self::Message])
            .find(|trigger| words.flag(&trigger.to_string()));
        named.map_or_else(|| Self::command(words.word("event")?), Ok)
    }
}

impl Effect {
    fn read(words: &mut Words) -> Parsed<Self> {
        let own = ["error", "drop-request", "drop-reply", "delay-request", "delay-reply", "drop"];
        let verbs = Verb::VARIANTS.iter().map(Verb::to_string);
        let choices: Vec<String> = own.map(str::to_owned).into_iter().chain(verbs).collect();
        Ok(match words.choice("effect", &choices)?.as_str() {
            "error" => Self::Error(words.rest().join(&b' ')),
            "drop-request" => Self::DropRequest,
            "drop-reply" => Self::DropReply,
            "delay-request" => Self::DelayRequest(words.delay()?),
            "delay-reply" => Self::DelayReply(words.delay()?),
            "drop" => Self::DropMessage,
            "CUT" if words.is_empty() => Self::Cut,
            verb => {
                let verb = super::choose(verb.as_bytes(), "action", Verb::VARIANTS)?;
                Self::Act(Action::read_operands(verb, words)?)
            }
        })
    }
}

impl Display for Rule {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("ON")?;
        write_option(f, "", self.timing)?;
        write!(f, " {}", self.trigger)?;
        write_option(f, " KEY", self.key.as_deref().map(Quoted))?;
        write_option(f, " CLIENT", self.client.as_ref())?;
        write_option(f, " NODE", self.node.as_ref())?;
        write_option(f, " NTH", Some(self.nth).filter(|&nth| nth != 1))?;
        let times = self.times.map_or("always".to_owned(), |times| times.to_string());
        write_option(f, " TIMES", Some(times).filter(|_| self.times != Some(1)))?;
        write!(f, " DO {}", self.effect)
    }
}

impl Display for Trigger {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Command(command) => command.name,
            Self::Lock(phase) => return phase.fmt(f),
            Self::Message => "message",
        })
    }
}

impl Display for Effect {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Error(text) => write!(f, "error {}", Quoted(text)),
            Self::DropRequest => f.write_str("drop-request"),
            Self::DropReply => f.write_str("drop-reply"),
            Self::DelayRequest(delay) => write!(f, "delay-request {}", DelayWord(*delay)),
            Self::DelayReply(delay) => write!(f, "delay-reply {}", DelayWord(*delay)),
            Self::DropMessage => f.write_str("drop"),
            Self::Cut => f.write_str("cut"),
            Self::Act(action) => action.fmt(f),
        }
    }
}
