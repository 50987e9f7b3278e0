//! One line with a prompt, and the replies under it.

use super::comparison::Comparison;
use crate::Protocol;

#[derive(Default)]
pub(super) struct Step {
    /// The comments, settings and blank lines before it.
    pub preamble: String,
    pub source: String,
    pub line_number: usize,
    pub connection: String,
    pub node: usize,
    pub verb: Verb,
    /// Send the words as they are, not as an array of bulk strings.
    pub raw: bool,
    /// The variable that takes the reply.
    pub save_as: Option<String>,
    pub comparison: Comparison,
    pub command: String,
    pub resp2: Vec<String>,
    /// Empty if they are the same as `resp2`.
    pub resp3: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Verb {
    /// Send the command, if there is one, and read this many frames.
    Read(usize),
    /// Send the command, and wait until the node counts one more blocked client.
    Block,
    /// Repeat the command until it gets the reply that is written under it.
    Until,
    /// Hang up, and wait until the node has noticed.
    Close,
}

impl Default for Verb {
    fn default() -> Self {
        Self::Read(1)
    }
}

impl Step {
    pub fn expected(&self, protocol: Protocol) -> &[String] {
        match protocol {
            Protocol::Resp3 if !self.resp3.is_empty() => &self.resp3,
            _ => &self.resp2,
        }
    }

    pub fn accepts(&self, protocol: Protocol, actual: &[String]) -> bool {
        self.comparison.agrees(self.expected(protocol), actual)
    }

    /// Leaves alone what is close enough already, so that recording twice changes nothing.
    pub fn record(&mut self, protocol: Protocol, actual: Vec<String>) {
        match protocol {
            Protocol::Resp3 if self.comparison.agrees(&self.resp2, &actual) => self.resp3.clear(),
            _ if self.accepts(protocol, &actual) => {}
            Protocol::Resp2 => self.resp2 = actual,
            Protocol::Resp3 => self.resp3 = actual,
        }
    }
}
