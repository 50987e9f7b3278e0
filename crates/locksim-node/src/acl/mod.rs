//! Users, and what each may do.

mod gate;
mod log;
mod rule;
mod selector;
mod user;

use std::collections::BTreeMap;
use std::rc::Rc;

pub(crate) use log::{Denials, Place};
pub(crate) use selector::{Denial, Selector};
pub(crate) use user::User;

use crate::Key;

pub(crate) const DEFAULT_USER: &[u8] = b"default";

pub(crate) struct Users {
    by_name: BTreeMap<Key, Rc<User>>,
    /// Whether any user is denied anything. Until then no request is checked.
    pub are_limited: bool,
    /// Whether connections need not authenticate.
    pub are_open: bool,
    /// What `CONFIG GET requirepass` shows.
    pub required_password: Vec<u8>,
}

impl Users {
    /// Only the default user, who may do anything. An empty password is none.
    pub fn new(password: &[u8]) -> Self {
        let mut users = Self {
            by_name: BTreeMap::new(),
            are_limited: false,
            are_open: false,
            required_password: password.to_vec(),
        };
        users.insert(User::unlimited(DEFAULT_USER).with_only_password(password));
        users
    }

    pub fn get(&self, name: &[u8]) -> Option<&Rc<User>> {
        self.by_name.get(name)
    }

    pub fn default_user(&self) -> &Rc<User> {
        &self.by_name[DEFAULT_USER]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Rc<User>> {
        self.by_name.values()
    }

    fn insert(&mut self, user: User) {
        self.by_name.insert(user.name.clone(), Rc::new(user));
        self.review();
    }

    fn remove(&mut self, name: &[u8]) -> bool {
        self.by_name.remove(name).inspect(|_| self.review()).is_some()
    }

    fn review(&mut self) {
        let are_limited = self.iter().any(|user| !user.root.allows_everything());
        let default = self.default_user();
        (self.are_limited, self.are_open) = (are_limited, default.enabled && default.any_password);
    }
}
