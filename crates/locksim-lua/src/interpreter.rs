//! One sandboxed Lua state, and the compiled code that it keeps.

use std::collections::BTreeMap;

use locksim_resp::{Error, Reply};

use crate::fault::Result;
use crate::meter::Halt;
use crate::sandbox::{self, Anchor, Install};
use crate::value::{Slot, Value};
use crate::vm::{Lua, REGISTRY, Vm};
use crate::{Host, Limits, convert, failure};

/// A heap that has doubled and grown by this much is collected at once, so that an idle node does
/// not keep a large script's garbage.
const GARBAGE_BYTES: usize = 16 << 20;

/// What a script or a function is called with.
pub struct Invocation<'a> {
    pub keys: &'a [&'a [u8]],
    pub args: &'a [&'a [u8]],
    /// It starts `math.random`.
    pub seed: u64,
    pub host: &'a mut dyn Host,
}

pub struct Interpreter {
    vm: Vm,
    last_id: i32,
    /// The length of each kept value's source, which counts as part of the heap.
    sources: BTreeMap<i32, usize>,
    live_bytes: usize,
}

impl Interpreter {
    /// `extras` adds what only scripts have, or only functions.
    pub fn new(limits: Limits, extras: Install) -> Self {
        let mut vm = Vm::new(limits);
        vm.enter(None, |lua| sandbox::install(lua, extras))
            .expect("the sandbox fits in any useful limits");
        Self { vm, last_id: Anchor::Last as i32, sources: BTreeMap::new(), live_bytes: 0 }
    }

    /// Keeps the value that `make` leaves on top, and returns its key in the Lua registry.
    pub fn keep<T>(
        &mut self,
        source: &[u8],
        make: impl FnOnce(&mut Lua) -> std::result::Result<T, Error>,
    ) -> std::result::Result<(i32, T), Error> {
        let id = self.last_id.checked_add(1).ok_or(Error::new("ERR too many scripts"))?;
        self.vm.meter().record_resize(0, source.len());
        self.sources.insert(id, source.len());
        let made = self.vm.enter(None, |lua| make(lua).inspect(|_| lua.set_item(REGISTRY, id)));
        self.shed_garbage();
        made.inspect_err(|_| self.release(id)).inspect(|_| self.last_id = id).map(|it| (id, it))
    }

    pub fn release(&mut self, id: i32) {
        self.vm.meter().record_resize(self.sources.remove(&id).unwrap_or(0), 0);
        self.vm.enter(None, |lua| {
            lua.push(Value::Nil);
            lua.set_item(REGISTRY, id);
        });
        if self.vm.meter().is_crowded() {
            self.collect_garbage();
        }
    }

    /// Calls the function that `prepare` pushes with the values above it. Errors show `name`.
    pub fn run(
        &mut self,
        name: &str,
        Invocation { seed, host, .. }: Invocation,
        prepare: impl FnOnce(&mut Lua) -> Result<Slot>,
    ) -> Reply {
        let reply = self.vm.enter(Some(host), |lua| {
            lua.run().restart(seed);
            let handler = Anchor::ErrorHandler.push(lua);
            let outcome = prepare(lua).and_then(|function| {
                lua.call_handled(function, Some(1), handler)?;
                convert::to_reply(lua, function)
            });
            failure::settle(lua, outcome, name)
        });
        self.shed_garbage();
        reply
    }

    fn shed_garbage(&mut self) {
        let ran_out = self.vm.meter().halted() == Some(Halt::Memory);
        if ran_out || self.vm.meter().bytes() > 2 * self.live_bytes + GARBAGE_BYTES {
            self.collect_garbage();
        }
    }

    fn collect_garbage(&mut self) {
        self.vm.collect_garbage();
        self.live_bytes = self.vm.meter().bytes();
    }
}

/// Pushes an array of words. It is new for each run, because a script may change it.
pub fn push_words(lua: &mut Lua, words: &[&[u8]]) {
    let table = lua.push_table(words.len(), 0);
    for (index, word) in (1..).zip(words) {
        lua.push_text(word);
        lua.set_item(table, index);
    }
}
