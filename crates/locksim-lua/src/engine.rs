use locksim_resp::{Error, Reply};

use crate::cache::Cache;
use crate::interpreter::{Interpreter, push_words};
use crate::sandbox::Anchor;
use crate::value::{Slot, Value};
use crate::vm::{Lua, REGISTRY, Return};
use crate::{Invocation, Limits, Script, failure, fault, shebang};

/// One node's scripts, and the interpreter that runs them.
pub struct Engine {
    interpreter: Interpreter,
    cache: Cache,
    /// Scripts that it has compiled and no longer admits to knowing.
    forgotten: Cache,
}

impl Default for Engine {
    fn default() -> Self {
        Self::new(Limits::default())
    }
}

impl Engine {
    pub fn new(limits: Limits) -> Self {
        let (cache, forgotten) = Default::default();
        Self { interpreter: Interpreter::new(limits, install_extras), cache, forgotten }
    }

    /// Makes it look new to clients, and keeps its compiled code for when they send it again.
    pub fn forget_scripts(&mut self) {
        std::mem::take(&mut self.cache)
            .into_scripts()
            .for_each(|script| self.forgotten.adopt(script));
    }

    /// Compiles a script and keeps it for good, as `SCRIPT LOAD` does.
    pub fn load(&mut self, body: &[u8]) -> Result<Script, Error> {
        self.cache.with_body(body).cloned().map_or_else(|| self.compile(body), Ok)
    }

    /// Compiles a script and keeps it while it is among the 500 last used, as `EVAL` does.
    pub fn load_evictable(&mut self, body: &[u8]) -> Result<Script, Error> {
        if let Some(script) = self.cache.with_body(body) {
            return Ok(script.clone());
        }
        let script = self.compile(body)?;
        if let Some(evicted) = self.cache.make_evictable(script.clone()) {
            self.interpreter.release(evicted.id());
        }
        Ok(script)
    }

    /// The script with that SHA-1, in hex digits of any case.
    pub fn find(&self, sha: &[u8]) -> Option<Script> {
        self.cache.with_sha(sha).cloned()
    }

    pub fn script_count(&self) -> usize {
        self.cache.len()
    }

    /// Runs a script to its end.
    ///
    /// # Panics
    /// If the host does, after the script has been stopped. The engine stays usable.
    pub fn run(&mut self, script: &Script, invocation: Invocation) -> Reply {
        self.cache.touch(script);
        let Invocation { keys, args, .. } = invocation;
        self.interpreter.run(script.sha(), invocation, |lua| {
            let globals = Anchor::Globals.push(lua);
            for (name, words) in [(Anchor::KeysName, keys), (Anchor::ArgvName, args)] {
                name.push(lua);
                push_words(lua, words);
                lua.set_pair(globals)?;
            }
            Ok(lua.push_item(REGISTRY, script.id()))
        })
    }

    fn compile(&mut self, body: &[u8]) -> Result<Script, Error> {
        if let Some(script) = self.forgotten.take(body) {
            self.cache.adopt(script.clone());
            return Ok(script);
        }
        let (flags, code) = shebang::split_script(body)?;
        let (id, _) = self.interpreter.keep(body, |lua| {
            lua.load(code, b"@user_script").map_err(|_| {
                failure::load_error(lua, "ERR Error compiling script (new function): ")
            })
        })?;
        Ok(self.cache.insert(id, body, flags))
    }
}

/// What scripts have and functions lack.
fn install_extras(lua: &mut Lua, globals: Slot) -> fault::Result<()> {
    for (anchor, name) in [(Anchor::KeysName, "KEYS"), (Anchor::ArgvName, "ARGV")] {
        lua.push_text(name);
        anchor.set(lua);
    }
    lua.define(globals, &[("__redis__err__handler", failure::handle_error)], None)?;
    let redis = lua.push_field(globals, "redis");
    lua.define(
        redis,
        &[
            ("replicate_commands", |lua| lua.give(Value::Bool(true))),
            ("breakpoint", |lua| lua.give(Value::Bool(false))),
            ("debug", |_| Ok(Return::Values(0))),
        ],
        None,
    )
}
