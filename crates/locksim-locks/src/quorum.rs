//! Redlock: operations on independent masters, judged by their majority.

use std::cmp::Reverse;

use itertools::Itertools;
use locksim_cluster::Cluster;
use locksim_node::{Millis, NodeId};

use crate::kinds::{Presence, split_thread};
use crate::ledger::Scene;
use crate::lock::Lock;
use crate::operation::{Act, Mode, Operation};

const MAX_IDLE_BALLOTS: usize = 64;

/// The answers that one owner has had.
#[derive(Default)]
pub(crate) struct Ballot {
    /// Each master that granted it, with the end of that lease.
    votes: Vec<(NodeId, Millis)>,
    refusals: usize,
}

fn majority(masters: &[NodeId]) -> usize {
    masters.len() / 2 + 1
}

/// When fewer than a majority of these leases are left.
fn majority_end(ends: impl Iterator<Item = Millis>, masters: &[NodeId]) -> Option<Millis> {
    ends.sorted_by_key(|&end| Reverse(end)).nth(majority(masters) - 1)
}

impl Lock {
    /// Redisson has a client for each master, so only the thread is the same on all of them.
    fn voter<'a>(&self, owner: &'a [u8]) -> &'a [u8] {
        split_thread(owner).filter(|_| self.kind.is_hash()).map_or(owner, |(_, thread)| thread)
    }

    pub fn read_quorum<'a>(
        &self,
        masters: &[NodeId],
        cluster: &'a Cluster,
    ) -> (Vec<Presence<'a>>, Option<Millis>) {
        let mut seen: Vec<(&[u8], Mode, Millis)> = Vec::new();
        for &master in masters {
            let (holders, deadline) = self.read_on(master, cluster);
            let end = deadline.unwrap_or(Millis::MAX);
            seen.extend(holders.into_iter().map(|(owner, mode, _)| (self.voter(owner), mode, end)));
        }
        let (mut holders, mut deadline) = (Vec::<Presence>::new(), None);
        for (owner, mode, _) in &seen {
            let ends = seen.iter().filter(|other| other.0 == *owner).map(|other| other.2);
            if let Some(end) = majority_end(ends, masters)
                && holders.iter().all(|holder| holder.0 != *owner)
            {
                holders.push((owner, mode.clone(), 1));
                deadline = Some(end).filter(|&end| end < Millis::MAX);
            }
        }
        (holders, deadline)
    }

    /// Counts one master's answer, and applies what the answers so far add up to.
    pub fn vote(&mut self, op: &Operation, lease_end: Option<Millis>, scene: &mut Scene) {
        let op = Operation { owner: self.voter(op.owner), ..op.clone() };
        let hold = self.position(op.owner, &op.mode).map(|index| &self.holds[index]);
        let is_lost = hold.map(|hold| !hold.is_on_server());
        let act = match (op.act, is_lost) {
            (Act::Granted(_) | Act::Renewed, _) => return self.count_lease(op, lease_end, scene),
            (Act::Refused(_), None) => {
                let fatal = scene.ledger.masters.len() - majority(&scene.ledger.masters) + 1;
                let ballot = self.ballot(op.owner, scene.now());
                ballot.refusals += 1;
                (ballot.refusals % scene.ledger.masters.len() == fatal % scene.ledger.masters.len())
                    .then_some(op.act)
            }
            (Act::Released(0) | Act::ReleaseMissed { .. }, _) => {
                self.ballot(op.owner, scene.now()).votes.clear();
                is_lost.map(|lost| {
                    if lost { Act::ReleaseMissed { fresh: false } } else { Act::Released(0) }
                })
            }
            (Act::RenewalMissed, Some(true)) | (Act::Clashed, _) => Some(op.act),
            _ => None,
        };
        if let Some(act) = act {
            self.apply(&Operation { act, ..op }, None, scene);
        }
    }

    fn count_lease(&mut self, op: Operation, lease_end: Option<Millis>, scene: &mut Scene) {
        if scene.is_muted() {
            return;
        }
        let (node, now) = (scene.moment.node, scene.now());
        let ballot = self.ballot(op.owner, now);
        ballot.votes.retain(|&(voter, end)| voter != node && now < end);
        ballot.votes.push((node, lease_end.unwrap_or(Millis::MAX)));
        let (is_new, ends) = (ballot.votes.len(), ballot.votes.iter().map(|&(_, end)| end));
        let is_new = is_new == majority(&scene.ledger.masters);
        let promise = majority_end(ends, &scene.ledger.masters);
        let lease_end = promise.filter(|&end| end < Millis::MAX);
        match (self.position(op.owner, &op.mode), op.act) {
            (Some(index), Act::Renewed) if !self.holds[index].is_on_server() => {
                self.miss_renewal(&op, scene)
            }
            _ if promise.is_none() => {}
            (Some(index), Act::Renewed) if self.holds[index].lease_end != lease_end => {
                self.renew(&op, lease_end, scene)
            }
            (Some(index), _) if self.holds[index].is_believed(now) => {
                self.holds[index].lease_end = lease_end
            }
            (_, Act::Granted(_)) if is_new => {
                self.grant(&op, 1, lease_end, scene);
                // A master that voted may have restarted since.
                self.reread(crate::Cause::Restart, &crate::hold::Detail::None, scene);
            }
            _ => {}
        }
    }

    fn ballot(&mut self, owner: &[u8], now: Millis) -> &mut Ballot {
        let ballots = &mut self.crowd().ballots;
        if ballots.len() > MAX_IDLE_BALLOTS && ballots.len().is_power_of_two() {
            ballots.retain(|_, ballot| ballot.votes.iter().any(|&(_, end)| now < end));
        }
        ballots.entry(owner.into()).or_default()
    }
}
