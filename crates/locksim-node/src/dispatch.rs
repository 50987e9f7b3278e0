//! The path of a request from the wire: look up, admit, queue or run, reply.

use locksim_resp::{Argv, Error, Reply};

use crate::context::Context;
use crate::journal::Outcome;
use crate::table::{self, Flags};
use crate::{Change, ClientId, Command, Environment, Execution, Journal, Node, Shard};

/// A request that names a known command.
pub(crate) struct Request {
    pub command: &'static Command,
    pub argv: Argv,
    pub shard: Shard,
}

impl Request {
    /// Ends the journal of the commands that it ran, and hands it to the history and the replicas.
    /// Tells whether there is anything for replicas to run.
    #[inline]
    pub fn commit(
        &self,
        env: &mut dyn Environment,
        mut execution: Execution,
        reply: Option<&Reply>,
        replicated: bool,
    ) -> bool {
        let Self { command, ref argv, shard } = *self;
        if command.flags.contains(Flags::UNRECORDED) {
            return false;
        }
        let outcome = Outcome { command, shard, reply, replicated };
        execution.journal.push_request(argv.packed(), outcome);
        let wrote = execution.journal.replicated_size() > 0;
        env.commit(Change::Executed(execution));
        wrote
    }
}

impl Node {
    /// Handles one request of a connected client that is not suspended.
    pub fn execute(&mut self, env: &mut dyn Environment, id: ClientId, argv: Argv) {
        let words = argv.words();
        let found = table::resolve(&words, self.mode);
        let client = &mut self.clients[&id];
        client.active_at = env.now();
        client.last_command = found.as_ref().ok().copied();
        let database = client.session.database;
        let command = match found {
            Ok(command) => command,
            Err(error) => {
                let reply = self.refuse(id, None, error);
                return self.reply(env, id, reply);
            }
        };
        let admitted = self.admit(env, id, command, &words);
        drop(words);
        match admitted {
            Ok(slot) => {
                self.accept(env, id, Request { command, argv, shard: slot.unwrap_or(database) });
            }
            Err(refusal) => {
                let reply = refusal.into_reply(self, id, command);
                self.answer(env, id, Request { command, argv, shard: database }, reply);
            }
        }
    }

    fn accept(&mut self, env: &mut dyn Environment, id: ClientId, request: Request) {
        if self.pause.is_some()
            && let Some(pause) = self.pause_for(id, &request, env.now())
        {
            return self.postpone(env, id, request, pause);
        }
        let client = &mut self.clients[&id];
        if let Some(transaction) = &mut client.session.transaction
            && !request.command.flags.contains(Flags::NEVER_QUEUED)
        {
            // What will never run has no say in how `EXEC` is routed.
            if !transaction.spoiled && !client.watched_key_changed {
                transaction.push(request.command, request.argv);
            }
            return self.reply(env, id, Reply::status("QUEUED"));
        }
        self.run(env, id, request, false);
        self.serve_ready_keys(env);
        if !self.postponed.is_empty() && self.pause.is_none() {
            self.resubmit_postponed(env);
        }
    }

    pub(crate) fn run(
        &mut self,
        env: &mut dyn Environment,
        id: ClientId,
        request: Request,
        is_retry: bool,
    ) {
        let mut cx = Context::new(self, env, id, request.command, request.shard);
        let words = request.argv.words();
        let reply = if is_retry { cx.handle(&words) } else { cx.invoke(&words) };
        drop(words);
        let Context { now, replicate, journal, block, own_messages, .. } = cx;
        let execution = Execution { client: id, wall_time: now, journal };
        let answer = block.is_none().then_some(&reply);
        // A group's reader has joined it even if it found nothing to read.
        if (answer.is_some() || replicate) && request.commit(env, execution, answer, replicate) {
            self.clients[&id].write_offset = env.offset(env.me());
        }
        if let Some(block) = block {
            return self.start_block(env, id, request, block);
        }
        let protocol = self.clients[&id].session.protocol;
        self.reply(env, id, reply);
        self.send_invalidations(env, Some(id));
        own_messages.into_iter().for_each(|message| env.send(id, protocol, message));
    }

    /// Ends a request without running it (again).
    pub(crate) fn answer(
        &mut self,
        env: &mut dyn Environment,
        id: ClientId,
        request: Request,
        reply: Reply,
    ) {
        let execution = Execution { client: id, wall_time: env.now(), journal: Journal::default() };
        request.commit(env, execution, Some(&reply), false);
        self.reply(env, id, reply);
    }

    /// Sends the reply to a client's current request, in the protocol that it speaks.
    pub fn reply(&mut self, env: &mut dyn Environment, id: ClientId, reply: Reply) {
        let client = &mut self.clients[&id];
        let session = &mut client.session;
        // `CLIENT REPLY` silences replies, but not the pushes that confirm a subscription.
        if session.replies.admit() || matches!(reply, Reply::Frames(_)) {
            env.send(id, session.protocol, reply);
        }
        session.end_request(client.last_command);
        if client.closing {
            self.evict(env, id);
        }
    }

    /// Answers a request with an error instead of handling it.
    pub fn reject(&mut self, env: &mut dyn Environment, id: ClientId, argv: &Argv, why: Error) {
        let reply = self.refuse(id, table::resolve(&argv.words(), self.mode).ok(), why);
        self.reply(env, id, reply);
    }

    /// The reply to a request that may not run. A refusal spoils an open transaction, and a
    /// refused `EXEC` discards it.
    pub(crate) fn refuse(
        &mut self,
        id: ClientId,
        command: Option<&Command>,
        mut why: Error,
    ) -> Reply {
        if command.is_some_and(Command::is_exec) {
            self.discard_transaction(id);
            let cause = why.as_bytes().strip_prefix(b"ERR ").unwrap_or(why.as_bytes());
            why = Error::quoting("EXECABORT Transaction discarded because of: ", cause, "");
        } else if let Some(transaction) = &mut self.clients[&id].session.transaction {
            transaction.spoiled = true;
        }
        self.stats.count_rejection(command, &why);
        why.into()
    }

    pub(crate) fn discard_transaction(&mut self, id: ClientId) {
        self.clients[&id].session.transaction = None;
        self.unwatch(id);
    }
}
