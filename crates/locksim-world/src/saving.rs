//! When data is saved without being asked for.

use locksim_cluster::{Snapshot, Store};
use locksim_node::Millis;

use crate::{ClockMode, World};

const SHORTEST_INTERVAL: Millis = 1000;
const LONGEST_INTERVAL: Millis = 60_000;
/// Clients wait while a snapshot is made, so large ones are made less often.
const BYTES_PER_MILLISECOND: usize = 1000;

impl World {
    /// Starts with the data of `snapshot`, and saves to `store` from now on.
    pub fn keep_in(&mut self, store: Box<dyn Store>, snapshot: Option<Snapshot>) {
        self.share_wall_time();
        self.cluster.keep_in(store, snapshot);
        self.next_save = Some(self.clock.real + SHORTEST_INTERVAL);
        self.settle();
    }

    /// Returns once the store has every change.
    pub fn save(&mut self) -> Result<(), String> {
        self.cluster.begin_saving_changes();
        let outcome = self.cluster.finish_save();
        self.settle();
        outcome
    }

    pub(crate) fn share_wall_time(&mut self) {
        let wall_time = self.cluster.setup().start + self.clock.real;
        self.cluster.set_wall_time((self.clock.mode == ClockMode::Real).then_some(wall_time));
    }

    pub(crate) fn save_if_due(&mut self) {
        let Some(due) = self.next_save else { return };
        let is_busy = self.cluster.poll_save();
        if due <= self.clock.real {
            let size = if is_busy { 0 } else { self.cluster.begin_saving_changes() };
            let rest = (size / BYTES_PER_MILLISECOND) as Millis;
            self.next_save =
                Some(self.clock.real + rest.clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL));
        }
        self.settle();
    }
}
