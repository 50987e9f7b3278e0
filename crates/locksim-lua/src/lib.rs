//! Redis's Lua 5.1 environment. Only its interface is here so far: every script is refused.

use locksim_resp::{Error, Reply};

const UNAVAILABLE: Error = Error::new("ERR scripts cannot run yet");

/// The server, as a running script sees it.
pub trait Host {
    fn call(&mut self, argv: &[&[u8]]) -> Reply;
    fn set_replication(&mut self, enabled: bool);
    fn check_command(&mut self, argv: &[&[u8]]) -> Result<(), Error>;
}

/// What a script's `#!lua` line declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScriptFlags {
    pub no_writes: bool,
    pub allow_oom: bool,
    pub allow_stale: bool,
    pub no_cluster: bool,
    pub allow_cross_slot_keys: bool,
}

#[derive(Clone)]
pub struct Script {
    sha: String,
    flags: Option<ScriptFlags>,
}

impl Script {
    pub fn sha(&self) -> &str {
        &self.sha
    }

    pub fn flags(&self) -> Option<ScriptFlags> {
        self.flags
    }
}

#[derive(Default)]
pub struct Engine {}

impl Engine {
    pub fn load(&mut self, _body: &[u8]) -> Result<Script, Error> {
        Err(UNAVAILABLE)
    }

    pub fn find(&self, _sha: &[u8]) -> Option<Script> {
        None
    }

    pub fn script_count(&self) -> usize {
        0
    }

    pub fn run(
        &mut self,
        _script: &Script,
        _keys: &[&[u8]],
        _args: &[&[u8]],
        _seed: u64,
        _host: &mut dyn Host,
    ) -> Reply {
        UNAVAILABLE.into()
    }
}
