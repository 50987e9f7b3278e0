//! A typed method for each action.

use std::time::Duration;

use locksim_world::{
    Action, ActionError, ClientRef, ClockMode, Condition, Delay, Entry, Fact, Finding, LockState,
    LockStats, LockStatus, NodeRef, NodeStatus, Rule, Scope, Since, SlotRef, Stage, Timeline,
    World,
};

use crate::Sim;
use crate::builder::millis;

type Done = Result<(), ActionError>;

/// A node is `"n1"`, `"master:<key>"`, `"replica:<key>"` or a [`NodeRef`].
impl Sim {
    fn change(&self, action: Action) -> Done {
        self.perform(action).map(drop)
    }

    /// Virtual time, in Unix milliseconds.
    pub fn now(&self) -> i64 {
        self.with_world(|world| world.now())
    }

    /// What the clock showed at first.
    pub fn started_at(&self) -> i64 {
        self.with_world(|world| world.cluster().setup().start)
    }

    /// Moves the clock, running every timer on the way.
    ///
    /// # Panics
    /// If that would pass the year 9999.
    pub fn advance(&self, span: Duration) {
        self.change(Action::Advance(millis(span))).unwrap_or_else(|error| panic!("{error}"));
    }

    pub fn set_clock(&self, mode: ClockMode) {
        self.change(Action::Clock(mode)).expect("the clock can always be switched");
    }

    /// Sets a node's wall clock this many milliseconds ahead, or behind if negative.
    pub fn skew(&self, node: impl Into<NodeRef>, millis: i32) -> Done {
        self.change(Action::Skew(node.into(), millis.into()))
    }

    /// Replaces a master by its best replica, which catches up first.
    pub fn failover(&self, master: impl Into<NodeRef>) -> Done {
        self.change(Action::Failover { master: master.into(), to: None, force: false })
    }

    /// Replaces a master at once. Whatever had not reached the replica is lost.
    pub fn force_failover(&self, master: impl Into<NodeRef>) -> Done {
        self.change(Action::Failover { master: master.into(), to: None, force: true })
    }

    /// Crashes a node: its connections close and its port refuses.
    pub fn kill(&self, node: impl Into<NodeRef>) -> Done {
        self.change(Action::Kill(node.into()))
    }

    /// Restarts a node with its data, and without its scripts.
    pub fn restart(&self, node: impl Into<NodeRef>) -> Done {
        self.change(Action::Restart { node: node.into(), empty: false })
    }

    pub fn restart_empty(&self, node: impl Into<NodeRef>) -> Done {
        self.change(Action::Restart { node: node.into(), empty: true })
    }

    /// Stops a node's process: it accepts connections and answers nothing.
    pub fn hang(&self, node: impl Into<NodeRef>) -> Done {
        self.change(Action::Hang(node.into()))
    }

    /// Cuts these nodes off from the others. Clients still reach both sides.
    pub fn partition(&self, nodes: impl IntoIterator<Item = impl Into<NodeRef>>) -> Done {
        self.change(Action::Partition(nodes.into_iter().map(Into::into).collect()))
    }

    /// Delays replication to a replica, or from a master.
    pub fn lag(&self, node: impl Into<NodeRef>, by: Duration) -> Done {
        self.change(Action::Lag(node.into(), Delay::For(millis(by))))
    }

    /// Stalls replication to a replica, or from a master, while the link stays up.
    pub fn stall(&self, node: impl Into<NodeRef>) -> Done {
        self.change(Action::Lag(node.into(), Delay::Hold))
    }

    /// Takes down the link to a replica, or every link from a master.
    pub fn unlink(&self, node: impl Into<NodeRef>) -> Done {
        self.change(Action::Unlink(node.into()))
    }

    /// Moves a slot as far as `stage`.
    pub fn migrate(&self, slot: SlotRef, to: impl Into<NodeRef>, stage: Stage) -> Done {
        self.change(Action::Migrate { slot, to: to.into(), stage })
    }

    /// Closes a client's connections.
    pub fn cut(&self, client: ClientRef) -> Done {
        self.change(Action::Cut(client))
    }

    /// Swallows a client's traffic; with `new`, that of its later connections too.
    pub fn blackhole(&self, client: ClientRef, new: bool) -> Done {
        self.change(Action::Blackhole { client, new })
    }

    pub fn on(&self, rule: Rule) -> Done {
        self.change(Action::On(Box::new(rule)))
    }

    /// Sets a Redis setting, such as `min-replicas-to-write`, on each running data node.
    pub fn configure(&self, name: &str, value: &str) -> Done {
        let (name, value) = (name.to_owned(), value.to_owned());
        self.with_world(move |world| world.configure(&name, &value))
    }

    /// Undoes every fault and rule.
    pub fn heal(&self) {
        self.change(Action::Heal).expect("healing is never refused");
    }

    /// Heals, drops data, history and findings, and restores the first roles.
    pub fn reset(&self) {
        self.change(Action::Reset).expect("a reset is never refused");
    }

    pub fn nodes(&self) -> Vec<NodeStatus> {
        self.with_world(|world: &mut World| world.cluster().status())
    }

    /// The locks that are held or waited for.
    pub fn locks(&self) -> Vec<LockStatus> {
        self.with_world(|world| world.observer().locks(world.cluster()))
    }

    pub fn stats(&self) -> Vec<LockStats> {
        self.with_world(|world| world.observer().stats(world.cluster()))
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.with_world(|world| world.findings())
    }

    /// The timeline, with the findings of `VERIFY`, as an HTML page that needs no other file.
    pub fn report(&self) -> String {
        self.with_world(|world| world.verified_timeline())
    }

    /// The latest `count` events and the findings so far, as the dashboard draws them.
    pub fn timeline(&self, count: u64) -> Timeline {
        self.with_world(move |world| world.recent_timeline(count))
    }

    /// Blocks until a lock has `count` holds, for at most ten real seconds.
    pub fn await_held(&self, lock: impl AsRef<[u8]>, count: u64) -> Done {
        self.change(Action::Await(Condition::new(LockState::Held, lock, count)))
    }

    pub fn await_free(&self, lock: impl AsRef<[u8]>) -> Done {
        self.change(Action::Await(Condition::new(LockState::Free, lock, 1)))
    }

    pub fn await_waiting(&self, lock: impl AsRef<[u8]>, count: u64) -> Done {
        self.change(Action::Await(Condition::new(LockState::Waiting, lock, count)))
    }

    /// Tells the observer what only the client knows about an owner.
    pub fn tell(&self, owner: impl AsRef<[u8]>, fact: Fact) {
        self.change(Action::Tell { owner: owner.as_ref().to_vec(), fact })
            .expect("a fact is never refused");
    }

    /// Changes which names the observer takes for locks.
    pub fn observe(&self, scope: Scope) {
        self.change(Action::Observe(scope)).expect("a scope is never refused");
    }

    pub fn history(&self, since: Since) -> Vec<Entry> {
        self.with_world(move |world| world.history_since(since))
    }
}
