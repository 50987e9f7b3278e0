//! Findings as short stories: who, which lock, when, why, and the usual remedy.

mod cycles;
mod holds;

use locksim_cluster::{Cluster, Span, Text};
use locksim_node::{Millis, NodeId};

use crate::Cause;
use crate::hold::{Detail, Grant, Loss};
use crate::ledger::{Ledger, Scene, needs_quorum};

/// Puts names and times into words.
#[derive(Clone, Copy)]
pub(crate) struct Teller<'a>(pub &'a Ledger, pub &'a Cluster);

impl Teller<'_> {
    pub fn time(self, at: Millis) -> Span {
        Span(at - self.0.origin)
    }

    fn node(self, node: NodeId) -> String {
        self.1.layout().name(node)
    }

    pub fn who(self, owner: &[u8]) -> String {
        let name = self.0.told(owner).and_then(|told| told.name.as_ref());
        Text(name.map_or(owner, |name| name.as_bytes())).to_string()
    }

    /// With the line of source that it is at now.
    fn who_now(self, owner: &[u8]) -> String {
        format!(
            "{}{}",
            self.who(owner),
            source(self.0.told(owner).and_then(|t| t.source.as_deref()))
        )
    }

    pub fn acquired(self, Grant { owner, moment, source: line }: &Grant) -> String {
        let place =
            if needs_quorum(self.1) { "a majority".to_owned() } else { self.node(moment.node) };
        format!(
            "{} acquired it on {place} at {}{}",
            self.who(owner),
            self.time(moment.at),
            source(line.as_deref())
        )
    }

    fn lost(self, Loss { cause, moment, detail, .. }: &Loss) -> String {
        let (node, at) = (self.node(moment.node), self.time(moment.at));
        match (cause, detail) {
            (_, &Detail::Unreplicated { from, died_at: Some(died_at) }) => {
                let (from, died_at) = (self.node(from), self.time(died_at));
                format!(
                    "{from} died at {died_at} before replicating it, and {node} took over at {at}"
                )
            }
            (_, &Detail::Unreplicated { from, .. }) => {
                format!("{node} replaced {} at {at} without having received it", self.node(from))
            }
            (_, Detail::StaleMaster) => {
                format!("{node} had been replaced as master and did not know")
            }
            (_, Detail::LostRenewal) => {
                format!("it expired on {node} at {at}, since a failover had lost its renewal")
            }
            (_, Detail::Early) => {
                format!("it expired early on {node} at {at}, by a clock that was ahead")
            }
            (Cause::Forced, Detail::By(client)) => {
                format!("client {client} forced it open at {at}")
            }
            (_, Detail::By(client)) => format!("client {client} deleted it at {at}"),
            (Cause::LeaseExpired, _) => format!("its lease ended at {at}"),
            (Cause::Restart, _) => format!("{node} restarted without its data at {at}"),
            (Cause::Failover, _) => format!("it was not on {node} at {at}, after a failover"),
            (Cause::Deleted | Cause::Forced, _) => format!("it was deleted at {at}"),
        }
    }
}

fn source(line: Option<&str>) -> String {
    line.map(|line| format!(" ({})", Text(line.as_bytes()))).unwrap_or_default()
}

fn remedy(loss: Option<&Loss>) -> &'static str {
    if matches!(loss, Some(Loss { detail: Detail::Early, .. })) {
        return "Keep clocks from jumping, and fence the resource.";
    }
    match loss.map_or(Cause::Failover, |loss| loss.cause) {
        Cause::LeaseExpired => {
            "Make the lease longer than the work or renew it, and fence the resource."
        }
        Cause::Failover => {
            "Require a replica's acknowledgement (WAIT, min-replicas-to-write), and fence the resource."
        }
        Cause::Restart => {
            "Keep data across restarts, or keep a restarted node out for a whole lease."
        }
        Cause::Deleted => "Delete a lock's key only after comparing its owner.",
        Cause::Forced => "Force a lock open only when its owner is known to be gone.",
    }
}

impl Scene<'_> {
    fn teller(&self) -> Teller<'_> {
        Teller(self.ledger, self.cluster)
    }
}
