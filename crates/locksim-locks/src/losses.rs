//! Holds that the server no longer has, found by reading what it does have.

use locksim_cluster::Cluster;
use locksim_node::{Millis, NodeId};

use crate::hold::{Detail, Grant, Hold, Loss, Receipt};
use crate::kinds::Presence;
use crate::ledger::{Scene, needs_quorum};
use crate::lock::Lock;
use crate::{Cause, Step};

/// A job that lets its lease expire on purpose leaves one of these behind on every run.
const MAX_LOST_HOLDS: usize = 64;

impl Lock {
    /// Who holds it on one node, and until when by the true clock.
    pub fn read_on<'a>(
        &self,
        node: NodeId,
        cluster: &'a Cluster,
    ) -> (Vec<Presence<'a>>, Option<Millis>) {
        let content = cluster.content(node, self.shard, self.name());
        let holders = content.map(|content| self.kind.holders(&content)).unwrap_or_default();
        (holders, cluster.deadline(node, self.shard, self.name()))
    }

    pub fn read<'a>(
        &self,
        masters: &[NodeId],
        cluster: &'a Cluster,
    ) -> (Vec<Presence<'a>>, Option<Millis>) {
        if needs_quorum(cluster) {
            self.read_quorum(masters, cluster)
        } else {
            self.read_on(self.home, cluster)
        }
    }

    /// Marks as lost, for `cause`, each hold that the key's value no longer names.
    pub fn reread(&mut self, cause: Cause, detail: &Detail, scene: &mut Scene) {
        let (present, deadline) = self.read(&scene.ledger.masters, scene.cluster);
        for index in 0..self.holds.len() {
            let hold = &mut self.holds[index];
            let is_it = |(owner, mode, _): &&Presence| *owner == hold.owner() && *mode == hold.mode;
            match present.iter().find(is_it) {
                _ if !hold.is_on_server() => {}
                Some(&(_, _, count)) => {
                    hold.count = count;
                    let is_shorter = deadline.zip(hold.lease_end).is_some_and(|(at, end)| at < end);
                    hold.lost_renewal |= cause == Cause::Failover && is_shorter;
                }
                None => self.lose(index, cause, detail.clone(), scene),
            }
        }
        if cause == Cause::Failover {
            present.into_iter().for_each(|presence| self.revive(presence, deadline, scene));
        }
    }

    /// A release or a deletion that never reached the new master is undone.
    fn revive(
        &mut self,
        (owner, mode, count): Presence,
        deadline: Option<Millis>,
        scene: &mut Scene,
    ) {
        let index = self.position(owner, &mode).unwrap_or_else(|| {
            let grant = Grant { owner: owner.into(), moment: scene.moment, source: None };
            scene.ledger.add_holding(&grant.owner, &self.id, false);
            self.holds.push(Hold {
                count,
                lease_end: deadline,
                ..Hold::new(grant, mode, scene.client)
            });
            self.holds.len() - 1
        });
        let hold = &mut self.holds[index];
        if hold.loss.take().is_some() {
            scene.ledger.add_holding(&hold.grant.owner, &self.id, false);
        }
    }

    /// `Detail::Early` stands only for a hold whose promised lease has not ended.
    pub fn expire(&mut self, scene: &mut Scene) {
        for index in 0..self.holds.len() {
            if self.holds[index].is_on_server() {
                self.lose(index, Cause::LeaseExpired, Detail::Early, scene);
            }
        }
    }

    pub fn lose(&mut self, index: usize, cause: Cause, detail: Detail, scene: &mut Scene) {
        let hold = &mut self.holds[index];
        let is_due = hold.lease_end.is_some_and(|end| end <= scene.now());
        let (cause, detail) = match cause {
            _ if is_due => (Cause::LeaseExpired, Detail::None),
            Cause::LeaseExpired if hold.lost_renewal => (Cause::Failover, Detail::LostRenewal),
            _ => (cause, detail),
        };
        let (moment, ends_belief) = (scene.moment, cause == Cause::Forced);
        let loss =
            Loss { cause, moment, detail, ends_belief, is_superseded: false, is_reported: false };
        hold.loss = Some(Box::new(loss));
        self.tally.holds.add(moment.at - hold.grant.moment.at);
        scene.ledger.drop_holding(hold.owner(), &self.id);
        self.mark(Step::Lose(cause), &self.holds[index].grant.owner, scene);
        scene.ledger.trail.amend(|mark| mark.lease_end = self.holds[index].lease_end);
    }

    pub fn forget_old_holds(&mut self, scene: &Scene) {
        if self.holds.len() <= MAX_LOST_HOLDS {
            return;
        }
        let mut surplus =
            (self.holds.len() - self.holders().count()).saturating_sub(MAX_LOST_HOLDS);
        self.holds.retain(|hold| {
            let goes = surplus > 0 && !hold.is_on_server() && !hold.is_believed(scene.now());
            surplus -= usize::from(goes);
            self.has_forgotten_holds |= goes && (hold.known > 0 || hold.receipt != Receipt::Heard);
            !goes
        });
    }
}
