//! One set of permissions: commands, keys and channels.

use super::rule::Rule;
use crate::errors::MAX_LISTED;
use crate::table::{Flags, KeyUse};
use crate::{Command, glob_matches};

pub(super) const BAD_SYNTAX: &str = "Syntax error";
const TOO_LARGE: &str = "locksim allows 10000 rules and patterns in a selector";
const AFTER_ALL_KEYS: &str = "Adding a pattern after the * pattern (or the 'allkeys' flag) is not \
    valid and does not have any effect. Try 'resetkeys' to start with an empty list of patterns";
const AFTER_ALL_CHANNELS: &str = "Adding a pattern after the * pattern (or the 'allchannels' flag) \
    is not valid and does not have any effect. Try 'resetchannels' to start with an empty list of \
    channels";

/// What stops a request. Of several selectors' denials, the greatest is reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Denial<'a> {
    Command,
    /// With its position among the request's keys or channels.
    Key(usize, &'a [u8]),
    Channel(usize, &'a [u8]),
}

/// A list of patterns is `None` if it allows every name.
#[derive(Clone)]
pub(crate) struct Selector {
    /// What holds for a command that no rule covers.
    all_commands: bool,
    /// The last one that covers a command decides.
    rules: Vec<Rule>,
    keys: Option<Vec<(Vec<u8>, Rights)>>,
    channels: Option<Vec<Vec<u8>>>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq)]
    struct Rights: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

impl Selector {
    pub fn new(all_channels: bool) -> Self {
        let channels = (!all_channels).then(Vec::new);
        Self { all_commands: false, rules: Vec::new(), keys: Some(Vec::new()), channels }
    }

    pub fn unlimited() -> Self {
        Self { all_commands: true, rules: Vec::new(), keys: None, channels: None }
    }

    /// Applies one of `ACL SETUSER`'s modifiers, or gives the reason why not.
    pub fn modify(&mut self, modifier: &[u8]) -> Result<(), &'static str> {
        match (modifier.to_ascii_lowercase().as_slice(), modifier) {
            (b"allkeys" | b"~*", _) => self.keys = None,
            (b"resetkeys", _) => self.keys = Some(Vec::new()),
            (b"allchannels" | b"&*", _) => self.channels = None,
            (b"resetchannels", _) => self.channels = Some(Vec::new()),
            (b"allcommands" | b"+@all", _) => (self.all_commands, self.rules) = (true, Vec::new()),
            (b"nocommands" | b"-@all", _) => (self.all_commands, self.rules) = (false, Vec::new()),
            (_, [b'~' | b'%', ..]) => self.add_keys(modifier)?,
            (_, [b'&', pattern @ ..]) => self.add_channels(pattern)?,
            ([sign @ (b'+' | b'-'), subject @ ..], _) => self.add_rule(*sign == b'+', subject)?,
            _ => return Err(BAD_SYNTAX),
        }
        let patterns =
            self.keys.as_ref().map_or(0, Vec::len) + self.channels.as_ref().map_or(0, Vec::len);
        if patterns + self.rules.len() > MAX_LISTED { Err(TOO_LARGE) } else { Ok(()) }
    }

    fn add_keys(&mut self, modifier: &[u8]) -> Result<(), &'static str> {
        let keys = self.keys.as_mut().ok_or(AFTER_ALL_KEYS)?;
        let mut parts = modifier.splitn(2, |&byte| byte == b'~');
        let rights = match parts.next().unwrap_or_default().to_ascii_uppercase().as_slice() {
            b"" | b"%RW" | b"%WR" => Rights::all(),
            b"%R" => Rights::READ,
            b"%W" => Rights::WRITE,
            _ => return Err(BAD_SYNTAX),
        };
        let pattern = one_word(parts.next().unwrap_or_default()).ok_or(BAD_SYNTAX)?;
        match keys.iter_mut().find(|(known, _)| known == pattern) {
            Some((_, granted)) => *granted |= rights,
            None => keys.push((pattern.to_vec(), rights)),
        }
        Ok(())
    }

    fn add_channels(&mut self, pattern: &[u8]) -> Result<(), &'static str> {
        let channels = self.channels.as_mut().ok_or(AFTER_ALL_CHANNELS)?;
        let pattern = one_word(pattern).ok_or(BAD_SYNTAX)?.to_vec();
        if !channels.contains(&pattern) {
            channels.push(pattern);
        }
        Ok(())
    }

    fn add_rule(&mut self, allows: bool, subject: &[u8]) -> Result<(), &'static str> {
        let new = Rule::new(allows, subject)?;
        self.rules.retain(|old| !new.supersedes(old));
        self.rules.push(new);
        Ok(())
    }

    pub fn allows_everything(&self) -> bool {
        self.all_commands && self.rules.is_empty() && self.keys.is_none() && self.channels.is_none()
    }

    pub fn check<'a>(&self, command: &Command, words: &[&'a [u8]]) -> Result<(), Denial<'a>> {
        let decisive = self.rules.iter().rfind(|rule| rule.covers(command, words));
        let allowed = decisive.map_or(self.all_commands, |rule| rule.allows);
        if !allowed && !command.flags.contains(Flags::NO_AUTH) {
            return Err(Denial::Command);
        }
        let mut keys = command.keys_with_uses(words).enumerate();
        if let Some((at, (key, _))) = keys.find(|&(_, (key, usage))| !self.allows_key(key, usage)) {
            return Err(Denial::Key(at, key));
        }
        let channels = match command.name {
            "subscribe" | "ssubscribe" | "psubscribe" => &words[1..],
            "publish" | "spublish" => &words[1..2],
            _ => &[],
        };
        let is_denied = |name: &&[u8]| !self.allows_channel(name, command.name == "psubscribe");
        channels
            .iter()
            .position(is_denied)
            .map_or(Ok(()), |at| Err(Denial::Channel(at, channels[at])))
    }

    fn allows_key(&self, key: &[u8], usage: KeyUse) -> bool {
        let mut needed = Rights::empty();
        needed.set(Rights::READ, usage.reads());
        needed.set(Rights::WRITE, usage.writes());
        self.keys.as_ref().is_none_or(|keys| {
            keys.iter().any(|(glob, rights)| rights.contains(needed) && glob_matches(glob, key))
        })
    }

    pub fn reads_any_key(&self) -> bool {
        self.keys.as_ref().is_none_or(|keys| {
            keys.iter().any(|(glob, rights)| rights.contains(Rights::READ) && glob == b"*")
        })
    }

    /// A pattern is allowed only if it is spelled just like a permitted one.
    pub fn allows_channel(&self, name: &[u8], is_pattern: bool) -> bool {
        let permits =
            |glob: &Vec<u8>| if is_pattern { glob == name } else { glob_matches(glob, name) };
        self.channels.as_ref().is_none_or(|channels| channels.iter().any(permits))
    }

    pub fn command_modifiers(&self) -> Vec<Vec<u8>> {
        let signed = |allows, subject: &[u8]| [if allows { b"+" } else { b"-" }, subject].concat();
        let rules = self.rules.iter().map(|rule| signed(rule.allows, &rule.subject));
        [signed(self.all_commands, b"@all")].into_iter().chain(rules).collect()
    }

    pub fn key_modifiers(&self) -> Vec<Vec<u8>> {
        let spell = |(pattern, rights): &(Vec<u8>, Rights)| {
            let lead = match *rights {
                Rights::READ => "%R~",
                Rights::WRITE => "%W~",
                _ => "~",
            };
            [lead.as_bytes(), pattern].concat()
        };
        self.keys.as_ref().map_or(vec![b"~*".to_vec()], |keys| keys.iter().map(spell).collect())
    }

    pub fn channel_modifiers(&self) -> Vec<Vec<u8>> {
        let spell = |pattern: &Vec<u8>| [b"&", &pattern[..]].concat();
        self.channels.as_ref().map_or(vec![b"&*".to_vec()], |all| all.iter().map(spell).collect())
    }

    /// The modifiers that would rebuild it, on one line.
    pub fn describe(&self) -> Vec<u8> {
        let reset = self.channels.iter().map(|_| b"resetchannels".to_vec()).collect();
        let parts =
            [self.key_modifiers(), reset, self.channel_modifiers(), self.command_modifiers()];
        parts.concat().join(&b' ')
    }
}

pub(super) fn one_word(text: &[u8]) -> Option<&[u8]> {
    (!text.iter().any(|byte| b"\0\x0b".contains(byte) || byte.is_ascii_whitespace()))
        .then_some(text)
}
