//! What an actor does, one line at a time.

use std::fmt::{self, Display, Formatter};

use locksim_world::{Millis, ParseError, Quoted, Span, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum LockType {
    Plain,
    Fair,
    Fenced,
    Read,
    Write,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LockSpec {
    pub key: Vec<u8>,
    /// The actor's own type, unless given.
    pub kind: Option<LockType>,
    /// `None` for a lock that is renewed until it is released.
    pub lease: Option<Millis>,
    /// `None` for a `lock`, which waits for ever.
    pub wait: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Lock(LockSpec),
    Unlock(Vec<u8>),
    ForceUnlock(Vec<u8>),
    Work(Millis),
    Write { resource: Vec<u8>, fenced: bool },
    Pause(Millis),
    Crash,
}

impl Step {
    pub fn parse(line: &[u8]) -> Result<Self, ParseError> {
        let words = &mut Words::split(line)?;
        let verbs =
            ["lock", "try-lock", "unlock", "force-unlock", "work", "write", "pause", "crash"];
        let step = match words.choice("step", &verbs)? {
            "lock" => Self::Lock(LockSpec::read(words, None)?),
            "try-lock" => Self::Lock(LockSpec::read(words, Some(0))?),
            "unlock" => Self::Unlock(words.word("key")?),
            "force-unlock" => Self::ForceUnlock(words.word("key")?),
            "work" => Self::Work(words.span()?),
            "write" => Self::Write {
                resource: words.word("resource")?,
                fenced: words.unless_empty(|words| words.choice("option", &["fenced"]))?.is_some(),
            },
            "pause" => Self::Pause(words.span()?),
            _ => Self::Crash,
        };
        words.finish().map(|()| step)
    }

    pub(crate) fn lock(&self) -> Option<&LockSpec> {
        if let Self::Lock(spec) = self { Some(spec) } else { None }
    }

    /// Where the unlock that matches the lock at `start` is, re-entries aside.
    pub(crate) fn matching_unlock(steps: &[Self], start: usize) -> Option<usize> {
        let (key, mut depth) = (&steps[start].lock()?.key, 0);
        (start..steps.len()).find(|&index| {
            depth += match &steps[index] {
                Self::Lock(spec) => i32::from(spec.key == *key),
                Self::Unlock(other) => -i32::from(other == key),
                _ => 0,
            };
            depth == 0
        })
    }
}

impl LockSpec {
    fn read(words: &mut Words, wait: Option<Millis>) -> Result<Self, ParseError> {
        let mut spec = Self { key: words.word("key")?, kind: None, lease: None, wait };
        let options = ["wait", "lease", "plain", "fair", "fenced", "read", "write"];
        while !words.is_empty() {
            match words.choice("option", &options)? {
                "wait" if wait.is_none() => {
                    return Err(ParseError(
                        "lock waits for ever; try-lock takes a wait".to_owned(),
                    ));
                }
                "wait" => spec.wait = Some(words.span()?),
                "lease" => spec.lease = Some(words.span()?),
                kind => {
                    spec.kind = Some(locksim_world::choose(
                        kind.as_bytes(),
                        "type",
                        strum::VariantArray::VARIANTS,
                    )?)
                }
            }
        }
        if spec.lease == Some(0) {
            return Err(ParseError("a lease must be at least 1ms".to_owned()));
        }
        Ok(spec)
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lock(LockSpec { key, kind, lease, wait }) => {
                write!(f, "{} {}", if wait.is_some() { "try-lock" } else { "lock" }, Quoted(key))?;
                kind.iter().try_for_each(|kind| write!(f, " {kind}"))?;
                wait.filter(|&wait| wait > 0)
                    .iter()
                    .try_for_each(|&wait| write!(f, " wait {}", Span(wait)))?;
                lease.iter().try_for_each(|&lease| write!(f, " lease {}", Span(lease)))
            }
            Self::Unlock(key) => write!(f, "unlock {}", Quoted(key)),
            Self::ForceUnlock(key) => write!(f, "force-unlock {}", Quoted(key)),
            Self::Work(span) => write!(f, "work {}", Span(*span)),
            Self::Write { resource, fenced } => {
                write!(f, "write {}{}", Quoted(resource), if *fenced { " fenced" } else { "" })
            }
            Self::Pause(span) => write!(f, "pause {}", Span(*span)),
            Self::Crash => f.write_str("crash"),
        }
    }
}
