//! A user: how it signs in, and its selectors.

use locksim_resp::{Error, split_inline};
use sha2::{Digest, Sha256};

use super::selector::{Denial, Selector, one_word};
use crate::errors::Result;
use crate::{Command, Key, StableSet};

const BAD_HASH: &str = "The password hash must be exactly 64 characters and contain only \
                        lowercase hexadecimal characters";
const NO_SUCH_PASSWORD: &str = "The password you are trying to remove from the user does not exist";

type Modified<T = ()> = std::result::Result<T, &'static str>;

#[derive(Clone)]
pub(crate) struct User {
    pub name: Key,
    pub enabled: bool,
    pub any_password: bool,
    /// Only shown: every `RESTORE` payload is checked.
    sanitizes_payloads: bool,
    /// SHA-256, in hexadecimal.
    pub password_hashes: StableSet<Vec<u8>>,
    pub root: Selector,
    /// A request is allowed if the root or any one of these allows all of it.
    pub alternatives: Vec<Selector>,
}

impl User {
    /// One who is disabled and may do nothing, except that `acl-pubsub-default` decides on channels.
    pub fn new(name: &[u8], all_channels: bool) -> Self {
        Self {
            name: name.into(),
            enabled: false,
            any_password: false,
            sanitizes_payloads: true,
            password_hashes: StableSet::default(),
            root: Selector::new(all_channels),
            alternatives: Vec::new(),
        }
    }

    pub fn unlimited(name: &[u8]) -> Self {
        Self { enabled: true, root: Selector::unlimited(), ..Self::new(name, true) }
    }

    pub fn is_valid_name(name: &[u8]) -> bool {
        one_word(name).is_some()
    }

    /// As `requirepass` sets it: an empty one lets anyone in.
    pub fn with_only_password(self, password: &[u8]) -> Self {
        let any_password = password.is_empty();
        let password_hashes = (!any_password).then(|| hash(password)).into_iter().collect();
        Self { any_password, password_hashes, ..self }
    }

    pub fn accepts(&self, password: &[u8]) -> bool {
        self.enabled && (self.any_password || self.password_hashes.contains(&hash(password)))
    }

    /// The user after the modifiers of an `ACL SETUSER`.
    pub fn modified(mut self, mut words: &[&[u8]], all_channels: bool) -> Result<Self> {
        let mut modifiers = Vec::new();
        while let [first, ..] = words {
            // A selector in parentheses may span several words.
            let closing = || words.iter().position(|word| word.ends_with(b")"));
            let Some(last) = (if first.starts_with(b"(") { closing() } else { Some(0) }) else {
                let lead = "ERR Unmatched parenthesis in acl selector starting at '";
                return Err(Error::quoting(lead, first, "'."));
            };
            modifiers.push(words[..=last].join(&b' '));
            words = &words[last + 1..];
        }
        for modifier in modifiers {
            self.modify(&modifier, all_channels).map_err(|why| {
                let lead = "ERR Error in ACL SETUSER modifier '";
                Error::quoting(lead, &modifier, &format!("': {why}"))
            })?;
        }
        Ok(self)
    }

    fn modify(&mut self, modifier: &[u8], all_channels: bool) -> Modified {
        match (modifier.to_ascii_lowercase().as_slice(), modifier) {
            (b"", _) => {}
            (word @ (b"on" | b"off"), _) => self.enabled = word == b"on",
            (b"sanitize-payload", _) => self.sanitizes_payloads = true,
            (b"skip-sanitize-payload", _) => self.sanitizes_payloads = false,
            (word @ (b"nopass" | b"resetpass"), _) => {
                self.any_password = word == b"nopass";
                self.password_hashes.clear();
            }
            (b"clearselectors", _) => self.alternatives.clear(),
            (b"reset", _) => *self = Self::new(&self.name, all_channels),
            (_, [b'>', password @ ..]) => self.add_password(hash(password)),
            (_, [b'#', digits @ ..]) => self.add_password(checked_hash(digits)?.to_vec()),
            (_, [b'<', password @ ..]) => self.remove_password(&hash(password))?,
            (_, [b'!', digits @ ..]) => self.remove_password(checked_hash(digits)?)?,
            (_, [b'(', inside @ .., b')']) => {
                let mut selector = Selector::new(all_channels);
                split_inline(inside).iter().flatten().try_for_each(|word| selector.modify(word))?;
                self.alternatives.push(selector);
            }
            _ => self.root.modify(modifier)?,
        }
        Ok(())
    }

    fn add_password(&mut self, hash: Vec<u8>) {
        self.password_hashes.insert(hash);
        self.any_password = false;
    }

    fn remove_password(&mut self, hash: &[u8]) -> Modified {
        self.password_hashes.shift_remove(hash).then_some(()).ok_or(NO_SUCH_PASSWORD)
    }

    pub fn selectors(&self) -> impl Iterator<Item = &Selector> {
        [&self.root].into_iter().chain(&self.alternatives)
    }

    pub fn denial<'a>(&self, command: &Command, words: &[&'a [u8]]) -> Option<Denial<'a>> {
        let mut denials = self.selectors().map(|selector| selector.check(command, words).err());
        denials.try_fold(Denial::Command, |greatest, denial| Some(greatest.max(denial?)))
    }

    /// Only `ACL DRYRUN` is `specific`: a client is not told which name is forbidden.
    pub fn explain(&self, denial: Denial, command: &Command, specific: bool) -> Vec<u8> {
        let (verb, name, kind) = match denial {
            Denial::Command => ("run", command.name.as_bytes(), "command"),
            Denial::Key(_, key) => ("access", key, "key"),
            Denial::Channel(_, channel) => ("access", channel, "channel"),
        };
        if denial != Denial::Command && !specific {
            return format!("No permissions to access a {kind}").into_bytes();
        }
        let middle = format!(" has no permissions to {verb} the '");
        [b"User ", &*self.name, middle.as_bytes(), name, b"' ", kind.as_bytes()].concat()
    }

    pub fn flags(&self) -> impl Iterator<Item = &'static str> {
        let state = if self.enabled { "on" } else { "off" };
        let payloads =
            if self.sanitizes_payloads { "sanitize-payload" } else { "skip-sanitize-payload" };
        [Some(state), self.any_password.then_some("nopass"), Some(payloads)].into_iter().flatten()
    }

    /// Its line in `ACL LIST`.
    pub fn describe(&self) -> Vec<u8> {
        let mut words = vec![b"user".to_vec(), self.name.to_vec()];
        words.extend(self.flags().map(Vec::from));
        words.extend(self.password_hashes.iter().map(|hash| [b"#", &hash[..]].concat()));
        words.push(self.root.describe());
        words.extend(self.alternatives.iter().map(|it| [b"(", &it.describe()[..], b")"].concat()));
        words.join(&b' ')
    }
}

fn hash(password: &[u8]) -> Vec<u8> {
    Sha256::digest(password).iter().flat_map(|byte| format!("{byte:02x}").into_bytes()).collect()
}

fn checked_hash(digits: &[u8]) -> Modified<&[u8]> {
    let is_digit = |byte: &u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    (digits.len() == 64 && digits.iter().all(is_digit)).then_some(digits).ok_or(BAD_HASH)
}
