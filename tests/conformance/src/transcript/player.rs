//! Carries out a transcript's steps against running servers.

use std::collections::BTreeMap;
use std::io;
use std::sync::LazyLock;

use locksim_test_support::{Client, Frame, PATIENCE, encode_command, holds_within, split_words};
use regex::{Captures, Regex};

use super::step::{Step, Verb};
use crate::Protocol;
use crate::deployment::Deployment;
use crate::names::NodeNames;

const CLOSED: &str = "(closed)";
/// `${name}` is a variable, and `${ab*3}` is `ababab`.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{(?<text>[^{}*]+)(?:\*(?<times>[0-9]{1,7}))?\}").unwrap());

pub(super) struct Player {
    protocol: Protocol,
    connections: BTreeMap<String, Client>,
    /// One a node, opened first so that they count alike among every server's clients.
    inspectors: Vec<Client>,
    variables: BTreeMap<String, String>,
    names: NodeNames,
    deployment: Deployment,
}

impl Player {
    pub fn new(deployment: Deployment, protocol: Protocol) -> Self {
        let names = NodeNames::of(&deployment);
        let nodes = 0..deployment.addrs.len();
        Self {
            protocol,
            connections: BTreeMap::new(),
            inspectors: nodes.map(|node| deployment.inspector(node)).collect(),
            variables: names.variables().collect(),
            names,
            deployment,
        }
    }

    /// The lines that belong under this step.
    pub fn play(&mut self, step: &Step) -> io::Result<Vec<String>> {
        if step.node >= self.inspectors.len() {
            return Err(io::Error::other("there is no such node"));
        }
        match step.verb {
            Verb::Read(count) => self.exchange(step, count),
            Verb::Until => self.repeat(step),
            Verb::Block => {
                let before = self.client_count(step, "blocked_clients")?;
                self.exchange(step, 0)?;
                self.await_client_count(step, "blocked_clients", |count| count > before)
            }
            Verb::Close => {
                let before = self.client_count(step, "connected_clients")?;
                self.connections.remove(&step.connection);
                self.await_client_count(step, "connected_clients", |count| count < before)
            }
        }
    }

    fn exchange(&mut self, step: &Step, count: usize) -> io::Result<Vec<String>> {
        let request = self.request(step)?;
        let mut client = match self.connections.remove(&step.connection) {
            Some(client) => client,
            None => self.connect(step.node)?,
        };
        // A server that has closed the connection may refuse the bytes; the read will tell.
        let _ = client.try_send_raw(&request);
        let mut lines = Vec::new();
        for _ in 0..count {
            let Some(frame) = client.try_read()? else {
                lines.push(CLOSED.into());
                return Ok(lines);
            };
            if let Some(name) = &step.save_as {
                let value = frame.bytes().map_or_else(|| frame.to_string(), |_| frame.text());
                self.variables.insert(name.clone(), value);
            }
            lines.push(step.comparison.print(frame, &self.names));
        }
        self.variables.insert(format!("{}.addr", step.connection), client.local_addr().to_string());
        self.connections.insert(step.connection.clone(), client);
        Ok(lines)
    }

    fn repeat(&mut self, step: &Step) -> io::Result<Vec<String>> {
        let mut last = Ok(Vec::new());
        let settled = holds_within(PATIENCE, || {
            last = self.exchange(step, 1);
            last.as_ref().map_or(true, |lines| step.accepts(self.protocol, lines))
        });
        let last = last?;
        if settled { Ok(last) } else { Err(io::Error::other(format!("still {}", last.concat()))) }
    }

    fn connect(&self, node: usize) -> io::Result<Client> {
        let mut client = Client::try_connect(self.deployment.addrs[node])?;
        if self.protocol == Protocol::Resp3 {
            let greeting = client.query("HELLO 3");
            if !matches!(greeting, Frame::Map(_)) {
                return Err(io::Error::other(format!("HELLO 3 gave {greeting}")));
            }
        }
        Ok(client)
    }

    fn request(&self, step: &Step) -> io::Result<Vec<u8>> {
        let command = PLACEHOLDER.replace_all(&step.command, |found: &Captures| {
            match found.name("times").and_then(|times| times.as_str().parse().ok()) {
                Some(times) => found["text"].repeat(times),
                None => self.variables.get(&found["text"]).map_or(&found[0], |it| it).to_owned(),
            }
        });
        let words = split_words(&command).map_err(io::Error::other)?;
        Ok(if step.raw || words.is_empty() { words.concat() } else { encode_command(&words) })
    }

    fn client_count(&mut self, step: &Step, field: &str) -> io::Result<u64> {
        let info = self.inspectors[step.node].query("INFO clients");
        let count = info.field(field).and_then(|count| count.parse().ok());
        count.ok_or_else(|| io::Error::other(format!("INFO has no {field}")))
    }

    fn await_client_count(
        &mut self,
        step: &Step,
        field: &str,
        wanted: impl Fn(u64) -> bool,
    ) -> io::Result<Vec<String>> {
        let changed = holds_within(PATIENCE, || self.client_count(step, field).is_ok_and(&wanted));
        changed.then(Vec::new).ok_or_else(|| io::Error::other(format!("{field} did not change")))
    }
}
