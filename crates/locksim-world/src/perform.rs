//! What each action does.

use locksim_cluster::{Event, EventKind, History};
use locksim_node::NodeId;

use crate::{Action, ActionError, Answer, Entry, NodeRef, Since, World};

impl World {
    /// The caller settles afterwards.
    pub(crate) fn perform(&mut self, action: Action) -> Result<Answer, ActionError> {
        Ok(match action {
            Action::Now => Answer::Time(self.now()),
            Action::Nodes => Answer::Nodes(self.cluster.status()),
            Action::History(since) => Answer::History(self.history_since(since)),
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
            Action::Advance(span) => self.clock.advance(span)?,
            Action::Clock(mode) => self.clock.mode = mode,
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
            Action::Now | Action::Nodes | Action::History(_) => {}
        }
        Ok(())
    }

    fn heal(&mut self) {
        self.rules.disarm();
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
    }

    pub fn history_since(&self, since: Since) -> Vec<Entry> {
        let is_recent = |event: &Event| match since {
            Since::Event(seq) => event.seq > seq,
            Since::Time(time) => event.at >= time,
            Since::Ago(span) => event.at >= self.now() - span,
        };
        let events = self.history.since(is_recent);
        events.map(|event| Entry::new(event, self.cluster.layout())).collect()
    }
}
