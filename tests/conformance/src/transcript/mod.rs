//! Files in which commands alternate with the replies that real Redis gave.

mod comparison;
mod parse;
mod player;
mod step;

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use crate::deployment::Deployment;
use crate::{Layout, Protocol, Server};
use player::Player;
use step::Step;

const EXTENSION: &str = "txt";
/// Marks the replies under RESP3, where they differ from those under RESP2.
const RESP3_PREFIX: &str = "resp3: ";

pub struct Transcript {
    path: PathBuf,
    layout: Layout,
    protocols: Vec<Protocol>,
    steps: Vec<Step>,
    /// Comments after the last step.
    tail: String,
}

/// The transcripts with these names, or all of them if none is named.
pub fn load(names: &[String]) -> Result<Vec<Transcript>, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let directory = root.expect("the package is in a workspace").join("fixtures/transcripts");
    let mut paths: Vec<_> =
        names.iter().map(|name| directory.join(name).with_extension(EXTENSION)).collect();
    if names.is_empty() {
        let entries = fs::read_dir(&directory).map_err(|error| about(&directory, error))?;
        paths = entries.flatten().map(|entry| entry.path()).collect();
        paths.sort();
    }
    paths.iter().map(|path| Transcript::read(path)).collect()
}

impl Transcript {
    fn read(path: &Path) -> Result<Self, String> {
        Self::parse(path, &fs::read_to_string(path).map_err(|error| about(path, error))?)
    }

    /// Plays the commands under each protocol, and describes every reply that is not as recorded.
    pub fn check(&self, server: Server) -> Vec<String> {
        let mut mismatches = Vec::new();
        for &protocol in &self.protocols {
            let (replies, outcome) = self.play(server, protocol);
            for (step, actual) in self.steps.iter().zip(replies) {
                if !step.accepts(protocol, &actual) {
                    let expected = step.expected(protocol).join("\n              ");
                    let actual = actual.join("\n              ");
                    let detail = format!("expected: {expected}\n    actual:   {actual}");
                    mismatches.push(self.report(step, protocol, &detail));
                }
            }
            mismatches.extend(outcome.err());
        }
        mismatches
    }

    /// Rewrites the file with real Redis's replies.
    pub fn record(&mut self) -> Result<(), String> {
        for protocol in self.protocols.clone() {
            let (replies, outcome) = self.play(Server::Redis, protocol);
            outcome?;
            for (step, actual) in self.steps.iter_mut().zip(replies) {
                step.record(protocol, actual);
            }
        }
        fs::write(&self.path, self.to_string()).map_err(|error| about(&self.path, error))
    }

    /// The replies to each step, up to one that fails outright: what follows it would mean nothing.
    fn play(&self, server: Server, protocol: Protocol) -> (Vec<Vec<String>>, Result<(), String>) {
        let mut player = Player::new(Deployment::start(server, &self.layout), protocol);
        let mut replies = Vec::new();
        let outcome = self.steps.iter().try_for_each(|step| {
            let played = player.play(step).map(|reply| replies.push(reply));
            played.map_err(|error| self.report(step, protocol, &format!("stopped: {error}")))
        });
        (replies, outcome)
    }

    fn report(&self, step: &Step, protocol: Protocol, detail: &str) -> String {
        let place = format!("{}:{}", self.path.display(), step.line_number);
        format!("{place} ({protocol:?})\n    {}\n    {detail}", step.source)
    }
}

impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for step in &self.steps {
            writeln!(f, "{}{}", step.preamble, step.source)?;
            step.resp2.iter().try_for_each(|reply| writeln!(f, "{reply}"))?;
            if self.protocols.contains(&Protocol::Resp3) {
                step.resp3.iter().try_for_each(|reply| writeln!(f, "{RESP3_PREFIX}{reply}"))?;
            }
        }
        f.write_str(&self.tail)
    }
}

fn about(path: &Path, error: impl fmt::Display) -> String {
    format!("{}: {error}", path.display())
}
