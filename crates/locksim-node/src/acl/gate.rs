//! Holding connections to their users' permissions.

use locksim_resp::Error;

use super::log::Offence;
use super::{DEFAULT_USER, Denial, Place, Selector, User, Users};
use crate::client::Client;
use crate::context::{Context, Origin};
use crate::errors::{NO_AUTH, Result};
use crate::{ClientId, Command, Environment, Node, Scope};

const WRONG_PASSWORD: Error =
    Error::new("WRONGPASS invalid username-password pair or user is disabled.");

impl Node {
    /// Refuses, and logs, what a client's user may not do.
    #[inline(always)]
    pub(crate) fn authorize(
        &mut self,
        env: &dyn Environment,
        id: ClientId,
        command: &Command,
        words: &[&[u8]],
        origin: Origin,
    ) -> Result<()> {
        if self.users.are_limited { self.enforce(env, id, command, words, origin) } else { Ok(()) }
    }

    #[inline(never)]
    fn enforce(
        &mut self,
        env: &dyn Environment,
        id: ClientId,
        command: &Command,
        words: &[&[u8]],
        origin: Origin,
    ) -> Result<()> {
        let user = &self.clients[&id].user;
        let Some(denial) = user.denial(command, words) else { return Ok(()) };
        let (reason, object) = match denial {
            Denial::Command => ("command", command.name.as_bytes()),
            Denial::Key(_, key) => ("key", key),
            Denial::Channel(_, channel) => ("channel", channel),
        };
        let (user, place) = (user.clone(), self.place(id, origin));
        let offence = Offence { reason, place, object: object.to_vec(), user: user.name.clone() };
        self.log_offence(env, id, offence);
        let why = user.explain(denial, command, false);
        Err(match origin {
            Origin::Script => Error::quoting("ERR ACL failure in script: ", &why, ""),
            Origin::Transaction => changed_since_queueing(denial),
            Origin::Wire | Origin::Master => Error::quoting("NOPERM ", &why, ""),
        })
    }

    fn place(&self, id: ClientId, origin: Origin) -> Place {
        match origin {
            Origin::Script => Place::Script,
            Origin::Transaction => Place::Transaction,
            _ if self.clients[&id].session.transaction.is_some() => Place::Transaction,
            _ => Place::TopLevel,
        }
    }

    fn log_offence(&mut self, env: &dyn Environment, id: ClientId, offence: Offence) {
        *self.stats.denials.entry(offence.reason).or_default() += 1;
        let (client, limit) = (self.describe_client(env, id), self.settings.acl_log_length);
        self.denials.add(offence, client, env.now(), limit as usize);
    }

    /// Whether a connection with these credentials, or none, could run commands.
    pub(crate) fn check_credentials(&self, credentials: Option<(&[u8], &[u8])>) -> Result<()> {
        let Some((name, password)) = credentials else {
            return self.users.are_open.then_some(()).ok_or(NO_AUTH);
        };
        self.users.get(name).filter(|user| user.accepts(password)).map(drop).ok_or(WRONG_PASSWORD)
    }

    /// Goes back to the one user, and the password, that the node started with.
    pub(crate) fn reset_users(&mut self, env: &mut dyn Environment) {
        self.users = Users::new(&self.first_password);
        self.denials.clear();
        self.update_clients_users().into_iter().for_each(|id| self.evict(env, id));
    }

    /// Gives back the clients whose user is gone, or may no longer hear what they subscribe to.
    fn update_clients_users(&mut self) -> Vec<ClientId> {
        let mut outlaws = Vec::new();
        for (&id, client) in &mut self.clients {
            let user = self.users.get(&client.user.name);
            client.user = user.unwrap_or(&client.user).clone();
            if user.is_none() || !may_keep_subscriptions(client) {
                outlaws.push(id);
            }
        }
        outlaws
    }
}

impl Context<'_> {
    pub fn authenticate(&mut self, name: &[u8], password: &[u8]) -> Result<()> {
        if let Err(error) = self.node.check_credentials(Some((name, password))) {
            let place = self.node.place(self.client_id, self.origin);
            let object = self.command.name.to_uppercase().into_bytes();
            let offence = Offence { reason: "auth", place, object, user: name.into() };
            self.node.log_offence(self.env, self.client_id, offence);
            return Err(error);
        }
        let user = self.node.users.by_name[name].clone();
        let client = self.client_mut();
        (client.user, client.authenticated) = (user, true);
        Ok(())
    }

    pub fn set_user(&mut self, user: User) {
        self.node.users.insert(user);
        self.node.update_clients_users().into_iter().for_each(|id| self.close(id));
    }

    pub fn remove_user(&mut self, name: &[u8]) -> bool {
        let existed = self.node.users.remove(name);
        if existed {
            self.node.update_clients_users().into_iter().for_each(|id| self.close(id));
        }
        existed
    }

    pub fn require_password(&mut self, password: &[u8]) {
        self.node.users.required_password = password.to_vec();
        let user = User::clone(&self.node.users.by_name[DEFAULT_USER]);
        self.set_user(user.with_only_password(password));
    }

    /// Whether the running command may follow a pattern to keys that its request does not name.
    pub fn may_read_any_key(&self) -> bool {
        let words = &[self.command.name.as_bytes()];
        let suffices = |selector: &Selector| {
            selector.reads_any_key() && selector.check(self.command, words).is_ok()
        };
        self.origin == Origin::Master || self.client().user.selectors().any(suffices)
    }
}

fn may_keep_subscriptions(client: &Client) -> bool {
    Scope::ALL.into_iter().zip(&client.subscriptions).all(|(scope, names)| {
        names.iter().all(|name| {
            client.user.selectors().any(|it| it.allows_channel(name, scope == Scope::Pattern))
        })
    })
}

fn changed_since_queueing(denial: Denial) -> Error {
    let action = match denial {
        Denial::Command => "execute the command or subcommand",
        Denial::Key(..) => "touch the specified keys",
        Denial::Channel(..) => "access one of the channels used as arguments",
    };
    format!(
        "NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC \
         call. This command is no longer allowed for the following reason: no permission to {action}"
    )
    .into()
}
