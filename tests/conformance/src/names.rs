//! Stable names for what changes from run to run: ports and node ids.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::deployment::Deployment;

/// Only a number that follows an address or the word `port`, as any other may equal a port by chance.
static PORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"((?:127\.0\.0\.1|port)\W{1,4})([0-9]+)").unwrap());

pub(crate) struct NodeNames {
    ports: Vec<String>,
    ids: Vec<String>,
}

impl NodeNames {
    pub fn of(deployment: &Deployment) -> Self {
        let ports: Vec<_> = deployment.addrs.iter().map(|addr| addr.port().to_string()).collect();
        let members = if deployment.layout.cluster { ports.len() } else { 0 };
        let ids = (0..members).map(|node| deployment.inspector(node).query("CLUSTER MYID").text());
        Self { ids: ids.collect(), ports }
    }

    /// Replaces each node's port with the like of `<n1>`, and its id with `<n1.id>`.
    pub fn normalise(&self, reply: &str) -> String {
        let named = PORT.replace_all(reply, |found: &Captures| {
            match self.ports.iter().position(|port| *port == found[2]) {
                Some(node) => format!("{}<n{}>", &found[1], node + 1),
                None => found[0].to_owned(),
            }
        });
        let ids = self.ids.iter().zip(1..);
        ids.fold(named.into_owned(), |text, (id, node)| text.replace(id, &format!("<n{node}.id>")))
    }

    /// Each node's id, under the name that stands for it in a command.
    pub fn variables(&self) -> impl Iterator<Item = (String, String)> {
        self.ids.iter().zip(1..).map(|(id, node)| (format!("n{node}.id"), id.clone()))
    }
}
