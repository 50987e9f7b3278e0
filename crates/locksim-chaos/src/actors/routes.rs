//! Which node serves a key, as a client learns it by asking, and requests that get there.

use std::ops::RangeInclusive;

use locksim_node::{MASTER_NAME, SLOT_COUNT, Slot, key_slot};
use locksim_world::{Layout, Millis, NodeId, Topology};

use super::link::{Failure, Frame, Link, Pipeline, checked, text};
use crate::scenario::node_at;

const MAX_REDIRECTS: usize = 5;
/// The errors that pass if the client waits.
const PASSING: [&str; 9] = [
    "CLUSTERDOWN",
    "TRYAGAIN",
    "LOADING",
    "BUSY",
    "MASTERDOWN",
    "NOREPLICAS",
    "READONLY",
    "ERR WAIT",
    "UNBLOCKED",
];

pub(super) struct Routes {
    pub layout: Layout,
    masters: Vec<(RangeInclusive<Slot>, NodeId)>,
}

impl Routes {
    pub fn new(layout: Layout) -> Self {
        Self { layout, masters: Vec::new() }
    }

    pub fn master_of(&self, key: &[u8]) -> NodeId {
        let slot = key_slot(key);
        self.masters
            .iter()
            .find(|(slots, _)| slots.contains(&slot))
            .map_or(NodeId(0), |&(_, node)| node)
    }
}

/// Where a redirection leads, and whether `ASKING` must go first.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub node: NodeId,
    pub asking: bool,
}

impl Link {
    pub fn is_cluster(&self) -> bool {
        self.routes.borrow().layout.topology == Topology::Cluster
    }

    pub async fn keep_scanning(&self) {
        loop {
            self.me.sleep(self.tuning.scan_interval).await;
            self.scan().await;
        }
    }

    /// Believes the first node that answers, trying the known masters first.
    pub async fn scan(&self) {
        let layout = self.routes.borrow().layout;
        let is_asked = |&node: &NodeId| match layout.topology {
            Topology::Redlock => false,
            topology => layout.holds_data(node) != (topology == Topology::Sentinel),
        };
        let mut nodes: Vec<NodeId> = layout.nodes().filter(is_asked).collect();
        // Indices are drawn as `u32`, which gives the same order on every platform.
        self.me.with(|stage| {
            (1..nodes.len())
                .for_each(|last| nodes.swap(last, stage.random.u32(..=last as u32) as usize))
        });
        nodes.sort_by_key(|node| {
            self.routes.borrow().masters.iter().all(|(_, master)| master != node)
        });
        for node in nodes {
            if let Some(masters) =
                self.survey(node, layout.topology).await.filter(|found| !found.is_empty())
            {
                return self.routes.borrow_mut().masters = masters;
            }
        }
    }

    async fn survey(
        &self,
        node: NodeId,
        topology: Topology,
    ) -> Option<Vec<(RangeInclusive<Slot>, NodeId)>> {
        let master = match topology {
            Topology::Cluster => {
                let nodes = self.ask(node, &[b"CLUSTER", b"NODES"]).await.ok()?;
                return Some(masters_in(text(&nodes)));
            }
            Topology::Sentinel => {
                let words = [b"SENTINEL", &b"GET-MASTER-ADDR-BY-NAME"[..], MASTER_NAME.as_bytes()];
                let Frame::Array(address) = self.ask(node, &words).await.ok()? else { return None };
                node_at(text(address.get(1)?))?
            }
            _ => {
                let info = self.ask(node, &[b"INFO", b"replication"]).await.ok()?;
                text(&info).contains("role:master").then_some(node)?
            }
        };
        Some(vec![(0..=SLOT_COUNT - 1, master)])
    }

    /// Tries a request at its key's master, following redirections and waiting out what passes.
    /// Unless `resends`, a request that may have run is not sent again.
    pub async fn persist<T>(
        &self,
        key: &[u8],
        resends: bool,
        attempt: impl AsyncFn(Target) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut retries = self.tuning.retry_attempts;
        loop {
            let outcome = self.follow(key, &attempt).await;
            let passes = match &outcome {
                Err(Failure::Refused) => true,
                Err(Failure::Unanswered) => resends,
                Err(Failure::Error(text)) => PASSING.iter().any(|code| text.starts_with(code)),
                _ => false,
            };
            if !passes || retries == 0 {
                return outcome;
            }
            retries -= 1;
            self.me.sleep_about(self.tuning.retry_interval).await;
        }
    }

    pub async fn follow<T>(
        &self,
        key: &[u8],
        attempt: &impl AsyncFn(Target) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut target = Target { node: self.routes.borrow().master_of(key), asking: false };
        for _ in 0..MAX_REDIRECTS {
            let outcome = attempt(target).await;
            let Some(next) = outcome.as_ref().err().and_then(redirection) else { return outcome };
            target = next;
        }
        attempt(target).await
    }

    /// Runs a command, and `WAIT` behind it if any replicas are wanted. Gives both replies.
    pub async fn write(
        &self,
        target: Target,
        words: &[&[u8]],
        replicas: u64,
        limit: Millis,
    ) -> Result<(Frame, Option<i64>), Failure> {
        let mut pipeline =
            if target.asking { Pipeline::of(&[b"ASKING"]) } else { Pipeline::default() }
                .then(words);
        if replicas > 0 {
            pipeline = pipeline.then(&[
                b"WAIT",
                replicas.to_string().as_bytes(),
                limit.to_string().as_bytes(),
            ]);
        }
        let frames =
            self.exchange(target.node, &pipeline, if replicas > 0 { limit } else { 0 }).await?;
        let mut frames = frames.into_iter().skip(target.asking.into()).map(checked);
        let reply = frames.next().unwrap_or(Ok(Frame::Null))?;
        Ok((
            reply,
            frames
                .next()
                .transpose()?
                .map(|frame| if let Frame::Integer(count) = frame { count } else { 0 }),
        ))
    }
}

fn redirection(failure: &Failure) -> Option<Target> {
    let Failure::Error(error) = failure else { return None };
    let (code, rest) = error.split_once(' ').filter(|(code, _)| ["MOVED", "ASK"].contains(code))?;
    Some(Target { node: node_at(rest.rsplit(':').next()?)?, asking: code == "ASK" })
}

/// Reads `CLUSTER NODES`. A line's slots follow the state of its link, and are read from its end.
fn masters_in(nodes: &str) -> Vec<(RangeInclusive<Slot>, NodeId)> {
    let mut masters = Vec::new();
    for line in nodes.split_terminator('\n').filter(|line| !line.ends_with("connected")) {
        let port = line.split_once('@').and_then(|(address, _)| address.rsplit_once(':'));
        let Some(node) = port.and_then(|(_, port)| node_at(port)) else { continue };
        let ranges =
            line.split_ascii_whitespace().rev().take_while(|it| !it.ends_with("connected"));
        masters.extend(ranges.filter_map(|range| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            Some((first.parse().ok()?..=last.parse().ok()?, node))
        }));
    }
    masters
}
