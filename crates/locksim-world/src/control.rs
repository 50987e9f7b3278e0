//! The control port: `SIM` beside the commands that any Redis client needs to connect.

use locksim_node::ClientId;
use locksim_resp::{Argv, Error, Reply};

use crate::answer::as_reply;
use crate::awaiting::Asker;
use crate::{Action, ActionError, World};

impl World {
    pub(crate) fn serve_control(&mut self) {
        while let Some(id) = self.ready_control.pop_front() {
            while let Some(argv) = self.next_request(id) {
                self.handle_control(id, argv);
                self.settle();
            }
            self.settle();
        }
    }

    fn handle_control(&mut self, id: ClientId, argv: Argv) {
        let mut words = argv.iter();
        if !words.next().is_some_and(|name| name.eq_ignore_ascii_case(b"sim")) {
            drop(words);
            return self.execute(id, argv);
        }
        if !self.cluster.node(self.cluster.layout().control()).is_authenticated(id) {
            return self.answer(id, Error::new("NOAUTH Authentication required.").into());
        }
        let action = Action::from_words(words.map(<[u8]>::to_vec).collect());
        if let Ok(Action::Await(condition)) = action {
            return self.begin_awaiting(condition, Asker::Control(id));
        }
        let outcome = action.map_err(ActionError::from).and_then(|action| self.perform(action));
        self.settle();
        self.answer(id, as_reply(outcome));
    }

    pub(crate) fn answer(&mut self, id: ClientId, reply: Reply) {
        let control = self.cluster.layout().control();
        self.cluster.with_node(control, |node, env| node.reply(env, id, reply));
    }
}
