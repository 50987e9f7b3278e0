use locksim_resp::{Error, Reply};

use crate::cache::Cache;
use crate::fault::Result;
use crate::sandbox::{self, Anchor};
use crate::value::{Slot, Value};
use crate::vm::{Lua, REGISTRY, Vm};
use crate::{Host, Limits, Script, convert, failure, shebang};

/// A heap that has doubled and grown by this much is collected at once, so that an idle node does
/// not keep a large script's garbage.
const GARBAGE_BYTES: usize = 16 << 20;

/// One node's Lua interpreter and script cache.
pub struct Engine {
    vm: Vm,
    cache: Cache,
    last_id: i32,
    live_bytes: usize,
}

impl Default for Engine {
    fn default() -> Self {
        Self::new(Limits::default())
    }
}

impl Engine {
    pub fn new(limits: Limits) -> Self {
        let mut vm = Vm::new(limits);
        vm.enter(None, sandbox::install).expect("the sandbox fits in any useful limits");
        Self { vm, cache: Cache::default(), last_id: Anchor::Last as i32, live_bytes: 0 }
    }

    /// Compiles a script and keeps it for good, as `SCRIPT LOAD` does.
    pub fn load(&mut self, body: &[u8]) -> std::result::Result<Script, Error> {
        self.cache.with_body(body).cloned().map_or_else(|| self.compile(body), Ok)
    }

    /// Compiles a script and keeps it while it is among the 500 last used, as `EVAL` does.
    pub fn load_evictable(&mut self, body: &[u8]) -> std::result::Result<Script, Error> {
        if let Some(script) = self.cache.with_body(body) {
            return Ok(script.clone());
        }
        let script = self.compile(body)?;
        if let Some(evicted) = self.cache.make_evictable(script.clone()) {
            self.vm.enter(None, |lua| {
                lua.push(Value::Nil);
                lua.set_item(REGISTRY, evicted.id());
            });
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

    /// Runs a script to its end. `seed` starts `math.random`.
    ///
    /// # Panics
    /// If the host does, after the script has been stopped. The engine stays usable.
    pub fn run(
        &mut self,
        script: &Script,
        keys: &[&[u8]],
        args: &[&[u8]],
        seed: u64,
        host: &mut dyn Host,
    ) -> Reply {
        self.cache.touch(script);
        let reply = self.vm.enter(Some(host), |lua| {
            lua.run().restart(seed);
            let outcome = execute(lua, script, keys, args);
            failure::settle(lua, outcome, script.sha())
        });
        self.shed_garbage();
        reply
    }

    fn compile(&mut self, body: &[u8]) -> std::result::Result<Script, Error> {
        let (flags, code) = shebang::split(body)?;
        let id = self.last_id.checked_add(1).ok_or(Error::new("ERR too many scripts"))?;
        let compiled = self.vm.enter(None, |lua| match lua.load(code, b"@user_script") {
            Ok(_) => {
                lua.set_item(REGISTRY, id);
                Ok(())
            }
            Err(_) => Err(failure::compile_error(lua)),
        });
        self.shed_garbage();
        compiled?;
        self.last_id = id;
        Ok(self.cache.insert(id, body, flags))
    }

    fn shed_garbage(&mut self) {
        if self.vm.heap_bytes() > 2 * self.live_bytes + GARBAGE_BYTES {
            self.vm.collect_garbage();
            self.live_bytes = self.vm.heap_bytes();
        }
    }
}

fn execute(lua: &mut Lua, script: &Script, keys: &[&[u8]], args: &[&[u8]]) -> Result<Reply> {
    let globals = Anchor::Globals.push(lua);
    set_words(lua, globals, Anchor::KeysName, keys)?;
    set_words(lua, globals, Anchor::ArgvName, args)?;
    let handler = Anchor::ErrorHandler.push(lua);
    let function = lua.push_item(REGISTRY, script.id());
    lua.call_handled(function, Some(1), handler)?;
    convert::to_reply(lua, function)
}

/// The table is new for each run, because a script may change it.
fn set_words(lua: &mut Lua, globals: Slot, name: Anchor, words: &[&[u8]]) -> Result<()> {
    name.push(lua);
    let table = lua.push_table(words.len(), 0);
    for (index, word) in (1..).zip(words) {
        lua.push_text(word);
        lua.set_item(table, index);
    }
    lua.set_pair(globals)
}
