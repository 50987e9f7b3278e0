//! A fault in locksim fails the test that meets it, and leaves the process running.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{ActionError, FindingKind, World};

impl World {
    /// Runs `work`. If it panics, that becomes an `internal-error` finding that names `activity`.
    pub fn contain<T>(
        &mut self,
        activity: &str,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, ActionError> {
        catch_unwind(AssertUnwindSafe(|| work(self)))
            .map_err(|panic| self.own_up(activity, &*panic))
    }

    #[cold]
    fn own_up(&mut self, activity: &str, panic: &dyn Any) -> ActionError {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let message = format!("locksim failed while it {activity}: {cause}. Please report this.");
        self.report_now(FindingKind::InternalError, message);
        ActionError::Internal(cause.to_owned())
    }
}

/// Each test plants a state that no input can make.
#[cfg(test)]
mod tests {
    use locksim_cluster::{EventKind, Store};

    use crate::clock::Alarm;
    use crate::connection::Connection;
    use crate::*;

    const GHOST: ClientId = ClientId(99);
    const NOWHERE: NodeId = NodeId(99);

    fn standalone() -> (World, ClientId) {
        let layout = Layout::new(Topology::Standalone, None, None).unwrap();
        let addresses = vec![Address { host: "127.0.0.1".into(), port: 1 }; 2];
        let setup = Setup { layout, addresses, password: None, seed: 0, node_timeout: 1, start: 1 };
        let mut world = World::new(setup, ClockMode::Manual);
        let client = world.connect(NodeId(0), ([127, 0, 0, 1], 2).into()).unwrap();
        (world, client)
    }

    fn ask(world: &mut World, client: ClientId, line: &str) -> String {
        world.receive(client, format!("{line}\n").as_bytes());
        let mut heard = Vec::new();
        world.flush(|signal| {
            if let Signal::Send(_, bytes) = signal {
                heard.extend(bytes);
            }
        });
        String::from_utf8(heard).unwrap()
    }

    #[track_caller]
    fn assert_survived(mut world: World, client: ClientId, activity: &str) {
        assert_eq!(ask(&mut world, client, "INCR alive"), ":1\r\n");
        let [finding] = &world.verify()[..] else { panic!("{:?}", world.verify()) };
        assert_eq!(finding.kind, FindingKind::InternalError);
        assert!(finding.is_error() && finding.message.contains(activity), "{finding}");
    }

    struct Trap;

    impl Store for Trap {
        fn begin(&mut self, _: Vec<u8>) {
            panic!("sprung");
        }

        fn is_busy(&self) -> bool {
            false
        }

        fn finish(&mut self) -> Result<(), String> {
            Ok(())
        }
    }

    #[test]
    fn a_panic_in_a_handler_is_an_error_reply_in_its_place() {
        let (mut world, client) = standalone();
        world.keep_in(Box::new(Trap), None);
        let heard = ask(&mut world, client, "PING\nSAVE\nPING");
        assert_eq!(heard, "+PONG\r\n-ERR locksim internal error: sprung\r\n+PONG\r\n");
        assert_survived(world, client, "ran a command: sprung");
    }

    #[test]
    fn later_timers_still_run_after_one_panics() {
        let (mut world, client) = standalone();
        ask(&mut world, client, "SET k v PX 20");
        world.connections.insert(GHOST, Connection::new(NOWHERE));
        world.set_alarm(10, Alarm::Timeout(GHOST));
        assert_eq!(world.act(Action::Advance(30)), Ok(Answer::Done));
        assert_eq!(world.cluster.node(NodeId(0)).keyspace().key_count(), 0);
        assert_survived(world, client, "timer");
    }

    #[test]
    fn a_panic_in_the_observer_costs_no_reply() {
        let (mut world, client) = standalone();
        ask(&mut world, client, "SET k owner NX PX 20");
        let mut events = world.history.since(|_, _| true).map(|event| event.kind);
        let data = events.find(|kind| matches!(kind, EventKind::Data { .. }));
        drop(events);
        let Some(EventKind::Data { change, .. }) = data else { panic!("SET is recorded") };
        world.cluster.record(EventKind::Data { node: NOWHERE, change });
        assert_survived(world, client, "observed");
    }

    #[test]
    fn a_panic_in_an_action_is_its_error() {
        let (mut world, client) = standalone();
        world.connections.insert(GHOST, Connection::new(NOWHERE));
        assert!(matches!(world.act(Action::Reset), Err(ActionError::Internal(_))));
        assert_survived(world, client, "performed an action");
    }
}
