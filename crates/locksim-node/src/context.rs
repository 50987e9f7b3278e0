use locksim_resp::Reply;

use crate::args::Args;
use crate::blocking::Block;
use crate::client::Client;
use crate::errors::explain;
use crate::journal::Outcome;
use crate::table::Flags;
use crate::{ClientId, Command, Environment, Journal, Millis, Mode, Node, Shard};

/// Who is running a command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Wire,
    /// Neither a script nor a transaction can block.
    Script,
    Transaction,
    /// The replication stream, which has no client.
    Master,
}

/// What a handler works with. It lasts for one request, during which time stands still.
pub(crate) struct Context<'a> {
    pub node: &'a mut Node,
    pub env: &'a mut dyn Environment,
    pub client_id: ClientId,
    pub origin: Origin,
    pub now: Millis,
    pub command: &'static Command,
    pub shard: Shard,
    /// Whether a transaction's keys have made `shard` the slot of all its commands.
    pub bound_to_slot: bool,
    /// Whether the running command must reach the replicas.
    pub replicate: bool,
    /// The commands that it has run so far.
    pub journal: Journal,
    /// Set by a command that has to wait.
    pub block: Option<Block>,
    /// Messages to the running client, which must not come before its reply.
    pub own_messages: Vec<Reply>,
}

impl<'a> Context<'a> {
    pub fn new(
        node: &'a mut Node,
        env: &'a mut dyn Environment,
        client_id: ClientId,
        command: &'static Command,
        shard: Shard,
    ) -> Self {
        Self {
            now: env.now(),
            node,
            env,
            client_id,
            origin: Origin::Wire,
            command,
            shard,
            bound_to_slot: false,
            replicate: false,
            journal: Journal::default(),
            block: None,
            own_messages: Vec::new(),
        }
    }

    pub fn client(&self) -> &Client {
        &self.node.clients[&self.client_id]
    }

    pub fn client_mut(&mut self) -> &mut Client {
        &mut self.node.clients[&self.client_id]
    }

    pub fn in_cluster(&self) -> bool {
        self.node.mode == Mode::Cluster
    }

    /// Runs the current command's handler on a whole request, name included.
    pub fn invoke(&mut self, words: &[&[u8]]) -> Reply {
        // A script comes before its commands in the feed, and any other request after it ran.
        let is_script = self.command.flags.contains(Flags::SKIP_MONITOR);
        if is_script && !self.node.monitors.is_empty() {
            self.feed_monitors(words);
        }
        let reply = self.handle(words);
        if !is_script && !self.node.monitors.is_empty() {
            self.feed_monitors(words);
        }
        reply
    }

    /// [`Self::invoke`] for a blocked request, which monitors have seen already.
    #[inline(always)]
    pub fn handle(&mut self, words: &[&[u8]]) -> Reply {
        if self.node.settings.events.are_on() && self.command.flags.contains(Flags::READONLY) {
            self.notify_misses(words);
        }
        let args = Args::new(&words[self.command.name_words()..]);
        let reply = (self.command.handler)(self, args);
        let reply = reply.unwrap_or_else(|error| explain(error, words).into());
        if self.block.is_none() {
            self.account(words, &reply);
        }
        reply
    }

    /// Keeps the books on a command that has its reply.
    #[inline(always)]
    pub fn account(&mut self, words: &[&[u8]], reply: &Reply) {
        self.node.stats.tally(self.command).calls += 1;
        if let Reply::Error(error) = reply {
            self.node.stats.count_failure(self.command, error);
        }
        if self.node.settings.slow_log_threshold == 0 {
            self.log_as_slow(words);
        }
        if self.node.tracker.is_on() {
            self.track_reads(words);
        }
    }

    /// Closes a connection: at once, or after its reply if it is the running one.
    pub fn close(&mut self, id: ClientId) {
        if id == self.client_id {
            self.client_mut().closing = true;
        } else {
            self.node.evict(self.env, id);
        }
    }

    /// Has replicas run `words` in place of the current command, whose outcome they could not
    /// reproduce. Call it after the last change.
    pub fn replicate_as(&mut self, words: &[&[u8]]) {
        let command = crate::command_of(words).expect("an effect is a known command");
        let outcome = Outcome { command, shard: self.shard, reply: None, replicated: true };
        self.journal.push_nested(words, outcome);
        self.replicate = false;
    }

    /// Runs a command for a script or a transaction, and records it.
    pub fn invoke_nested(
        &mut self,
        command: &'static Command,
        words: &[&[u8]],
        may_replicate: bool,
    ) -> Reply {
        let outer = (self.command, self.origin);
        let shard = self.shard;
        let origin = if self.command.is_exec() { Origin::Transaction } else { Origin::Script };
        (self.command, self.origin) = (command, origin);
        let first_effect = self.journal.end();
        let reply = self.invoke(words);
        if !may_replicate {
            self.journal.withhold(first_effect);
        }
        (self.command, self.origin) = outer;
        let replicated = std::mem::take(&mut self.replicate) && may_replicate;
        if !command.flags.contains(Flags::UNRECORDED) {
            let outcome = Outcome { command, shard, reply: Some(&reply), replicated };
            self.journal.push_nested(words, outcome);
        }
        reply
    }
}
