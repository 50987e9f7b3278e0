//! What each action does.

use locksim_cluster::{EventKind, History};
use locksim_node::NodeId;

use crate::{Action, ActionError, Answer, Fact, NodeRef, World};

impl World {
    /// The caller settles afterwards.
    pub(crate) fn perform(&mut self, action: Action) -> Result<Answer, ActionError> {
        self.contain("performed an action", |world| world.answer_or_change(action))?
    }

    fn answer_or_change(&mut self, action: Action) -> Result<Answer, ActionError> {
        Ok(match action {
            Action::Now => Answer::Time(self.now()),
            Action::Nodes => Answer::Nodes(self.cluster.status()),
            Action::History(since) => Answer::History(self.history_since(since)),
            Action::Locks => Answer::Locks(self.observer.locks(&self.cluster)),
            Action::Findings => Answer::Findings(self.findings()),
            Action::Verify => Answer::Findings(self.verify()),
            Action::Stats => Answer::Stats(self.observer.stats(&self.cluster)),
            Action::Report => Answer::Page(self.verified_timeline()),
            Action::Await(condition) => self.check(&condition)?,
            Action::Step(span) => Answer::Time(self.step(span)?),
            // A harness tells of every operation, which would drown the log.
            Action::Tell { owner, fact } if fact != Fact::Died => {
                self.observer.tell(&owner, fact, &self.cluster);
                self.answer_awaiters();
                Answer::Done
            }
            change => {
                // The action comes before its consequences, and only if it is accepted.
                let seq = self.cluster.record(EventKind::Action(change.to_string()));
                self.change(change).inspect_err(|_| self.cluster.retract(seq))?;
                Answer::Done
            }
        })
    }

    fn change(&mut self, action: Action) -> Result<(), ActionError> {
        let cluster = &mut self.cluster;
        match action {
            Action::Advance(span) => {
                self.clock.advance(span)?;
                self.prepare_wake_ups(false);
            }
            Action::Clock(mode) => {
                self.clock.mode = mode;
                self.share_wall_time();
            }
            Action::Skew(node, by) => cluster.skew(node.resolve(cluster)?, by),
            Action::Failover { master, to, force } => {
                let to = to.map(|to| to.resolve(cluster)).transpose()?;
                cluster.fail_over(master.resolve(cluster)?, to, force)?;
            }
            Action::Kill(node) => cluster.kill(node.resolve(cluster)?),
            Action::Restart { node, empty } => cluster.restart(node.resolve(cluster)?, empty),
            Action::Hang(node) => cluster.hang(node.resolve(cluster)?)?,
            Action::Partition(nodes) => {
                let resolve = |node: &NodeRef| node.resolve(cluster);
                let nodes: Vec<NodeId> = nodes.iter().map(resolve).collect::<Result<_, _>>()?;
                cluster.partition(&nodes);
            }
            Action::Lag(node, delay) => cluster.lag(node.resolve(cluster)?, delay)?,
            Action::Unlink(node) => cluster.unlink(node.resolve(cluster)?)?,
            Action::Migrate { slot, to, stage } => {
                cluster.migrate(slot.resolve(), to.resolve(cluster)?, stage)?;
            }
            Action::Cut(client) => self.cut(&client)?,
            Action::Blackhole { client, new } => self.blackhole(client, new)?,
            Action::On(rule) => self.arm(*rule)?,
            Action::Heal => self.heal(),
            Action::Reset => self.reset(),
            Action::Tell { owner, fact } => self.observer.tell(&owner, fact, cluster),
            Action::Observe(scope) => self.observer.set_scope(scope, cluster),
            query => unreachable!("{query} changes nothing"),
        }
        Ok(())
    }

    fn heal(&mut self) {
        self.rules.disarm(self.now());
        self.mend_connections();
        self.cluster.heal();
    }

    /// Held requests are not released: they would write to the fresh data.
    fn reset(&mut self) {
        let held = self.connections.iter().filter(|(_, connection)| {
            connection.held.is_some()
                || self.cluster.process(connection.node) != crate::Process::Running
        });
        held.map(|(&id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.close(id));
        self.heal();
        self.cluster.reset();
        self.drain_cluster();
        (self.history, self.rules) = (History::default(), Default::default());
        self.observer.reset(&self.cluster);
        self.answer_awaiters();
    }
}
