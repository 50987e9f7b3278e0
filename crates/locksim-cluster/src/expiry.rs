//! Waking each master when its next key is due.

use locksim_node::NodeId;

use crate::Cluster;
use crate::timers::Timer;

impl Cluster {
    /// A timer that is too early is left alone: most locks are released before it fires.
    pub(crate) fn arm_expiry(&mut self, id: NodeId) {
        let host = &mut self.hosts[id];
        if host.link.is_none()
            && host.is_running()
            && let Some(deadline) = host.node().next_expiry()
            && let at = deadline.saturating_sub(host.faults.skew)
            && host.expiry.is_none_or(|armed| at < armed.at)
        {
            self.timers.rearm(&mut host.expiry, Some(at), Timer::Expiry(id));
        }
    }

    pub(crate) fn expire_due_keys(&mut self, id: NodeId) {
        let host = &self.hosts[id];
        if host.link.is_none()
            && host.is_running()
            && host.expiry.is_none_or(|armed| armed.at <= self.now)
        {
            self.timers.rearm(&mut self.hosts[id].expiry, None, Timer::Expiry(id));
            self.with_node(id, |node, env| node.expire_keys(env));
        }
    }
}
