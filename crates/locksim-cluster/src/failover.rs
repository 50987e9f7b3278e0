//! Replacing a master.

use std::cmp::Reverse;

use locksim_node::{Claim, Consent, Millis, NodeId};

use crate::election::Candidacy;
use crate::{Cluster, Delay, EventKind, Promotion, Refusal, Succession};

impl Cluster {
    /// Replaces `master` now, by `to` or by its best replica. Unless forced, the replica first
    /// catches up.
    pub fn fail_over(
        &mut self,
        master: NodeId,
        to: Option<NodeId>,
        force: bool,
    ) -> Result<(), Refusal> {
        self.require_master(master)?;
        let mut candidates = self.require_followers(master)?;
        if let Some(to) = to {
            if !candidates.contains(&to) {
                let (node, master) = (self.name(to), self.name(master));
                return Err(Refusal::NotItsReplica { node, master, valid: self.names(candidates) });
            }
            candidates = vec![to];
        }
        let obstacle = |&node: &NodeId| match force {
            true => self.require_running(node).err(),
            false => self.require_catching_up(node, master).err(),
        };
        let rank = |node| (obstacle(&node).is_some(), Reverse(self.hosts[node].position.offset));
        candidates.sort_by_key(|&node| rank(node));
        obstacle(&candidates[0]).map_or(Ok(()), Err)?;
        self.promote(candidates[0], if force { Succession::Forced } else { Succession::Planned });
        self.reconcile();
        Ok(())
    }

    fn require_catching_up(&self, replica: NodeId, master: NodeId) -> Result<(), Refusal> {
        self.require_running(replica)?;
        let host = &self.hosts[replica];
        let cause = match host.link.as_ref().is_some_and(|link| link.connected) {
            _ if !self.hosts[master].is_running() => "its master is not running",
            _ if !self.reaches(replica, master) => "it is cut off from its master",
            false => "its link is down",
            true if host.faults.lag == Some(Delay::Hold) => "its link is held",
            true => return Ok(()),
        };
        Err(Refusal::CannotCatchUp { node: self.name(replica), cause })
    }

    /// `CLUSTER FAILOVER` has already answered `OK`; as on Redis, it then succeeds or lapses.
    pub(crate) fn take_over(&mut self, replica: NodeId, consent: Consent) {
        let Some(master) = self.hosts[replica].master() else { return };
        let has_votes = self.has_majority(replica, |voter| self.reaches(replica, voter));
        match consent {
            Consent::MasterAndVoters | Consent::Voters if !has_votes => {}
            Consent::MasterAndVoters if self.require_catching_up(replica, master).is_err() => {}
            Consent::MasterAndVoters => self.promote(replica, Succession::Planned),
            Consent::Voters | Consent::Nobody => self.promote(replica, Succession::Forced),
        }
    }

    /// `SENTINEL FAILOVER` asks nobody, and does not wait for the replica to catch up.
    pub(crate) fn promote_for_sentinel(&mut self, replica: NodeId) {
        self.promote(replica, Succession::Forced);
    }

    pub(crate) fn promote(&mut self, node: NodeId, how: Succession) {
        let Some(replaced) = self.hosts[node].master() else { return };
        if how == Succession::Planned {
            self.deliver(node, Millis::MAX);
        }
        let (own, theirs) = (self.hosts[node].position, self.hosts[replaced].position);
        let epoch = self.claim_slots(node, replaced);
        let host = &mut self.hosts[node];
        host.view.members[node.0].master = None;
        host.candidacy = Candidacy::None;
        // These faults were on the link that has just ended.
        (host.faults.lag, host.faults.unlinked) = (None, false);
        self.change_role(node, None);
        let promotion = Promotion { node, replaced, how, epoch, is_behind: own != theirs };
        self.record(EventKind::Promoted(promotion));
    }

    /// Puts the slots that `node` believes to be `owner`'s under a new claim of its own.
    pub(crate) fn claim_slots(&mut self, node: NodeId, owner: NodeId) -> u64 {
        self.epoch += 1;
        let (view, epoch) = (&mut self.hosts[node].view, self.epoch);
        view.slots.hand_over(owner, Claim { owner: node, epoch });
        (view.current_epoch, view.members[node.0].config_epoch) = (epoch, epoch);
        epoch
    }
}
