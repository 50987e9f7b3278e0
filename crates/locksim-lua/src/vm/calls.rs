//! Loading and calling functions.
//!
//! Every `unsafe` block here is a call on a live state, with slots and room that were just checked.

use std::ffi::{CStr, CString, c_char, c_void};

use mlua_sys as ffi;

use super::{Lua, Shared, native};
use crate::Host;
use crate::fault::{Fault, Result};
use crate::meter::CHECK_INTERVAL;
use crate::value::{Slot, Value, before_nul};

/// A function on the call stack.
pub struct Frame {
    pub is_native: bool,
    pub source: Vec<u8>,
    pub line: i32,
}

impl Lua<'_> {
    /// Opens the stock libraries that Redis has, and pushes the table of globals.
    pub fn open_stock_libraries(&mut self) -> Result<Slot> {
        for open in [ffi::luaopen_base, ffi::luaopen_table, ffi::luaopen_string, ffi::luaopen_math]
        {
            self.push_c_function(open);
            // Without an allowance, since the smallest limits must still give an engine.
            if unsafe { ffi::lua_pcall(self.state, 0, 0, 0) } != 0 {
                return Err(Fault::Thrown);
            }
        }
        let globals = self.vacancy();
        unsafe { ffi::lua_pushvalue(self.state, ffi::LUA_GLOBALSINDEX) };
        for (name, function) in native::PROTECTED_CALLS {
            self.push_text(name);
            self.push_c_function(function);
            self.set_pair(globals)?;
        }
        Ok(globals)
    }

    /// Makes a table the globals of all code that is loaded from now on.
    pub fn set_globals(&mut self, table: Slot) {
        self.push_copy(self.table(table));
        unsafe { ffi::lua_replace(self.state, ffi::LUA_GLOBALSINDEX) }
    }

    fn push_c_function(&self, function: ffi::lua_CFunction) -> Slot {
        let slot = self.vacancy();
        unsafe { ffi::lua_pushcfunction(self.state, function) };
        slot
    }

    /// Pushes the `<` operator as a function.
    pub fn push_less_than(&self) -> Slot {
        self.push_c_function(native::less_than)
    }

    /// Pushes `table[key]` as a function of both.
    pub fn push_index_operator(&self) -> Slot {
        self.push_c_function(native::index)
    }

    pub fn is_native(&self, slot: Slot) -> bool {
        unsafe { ffi::lua_iscfunction(self.state, self.occupied(slot)) != 0 }
    }

    /// Compiles source text and pushes its function. Bytecode is refused: it can corrupt memory.
    pub fn load(&mut self, source: &[u8], name: &[u8]) -> Result<Slot> {
        // Lua tells bytecode by its first byte. After a space, that byte is a syntax error.
        let source = if source.starts_with(b"\x1b") { b" \x1b" } else { source };
        let name = CString::new(before_nul(name)).expect("it ends before any NUL");
        // The parser does not keep the name from the collector (CVE-2025-49844).
        let slot = self.push_text(name.as_bytes());
        self.vacancy();
        let mut unread = source;
        let outcome = self.protected(|state| unsafe {
            ffi::lua_load(state, read_piece, (&raw mut unread).cast(), name.as_ptr())
        });
        self.replace(slot);
        // A halt cuts the source short, and what is left of it may well compile.
        self.meter().spend(0).and(outcome).map(|()| slot)
    }

    /// Calls the function in a slot with the values above it, and puts `results` values there.
    /// With `None`, it keeps all results.
    pub fn call(&mut self, function: Slot, results: Option<Slot>) -> Result<()> {
        self.call_handled(function, results, 0)
    }

    /// Like [`Self::call`], but an error first passes through the function in `handler`.
    pub fn call_handled(
        &mut self,
        function: Slot,
        results: Option<Slot>,
        handler: Slot,
    ) -> Result<()> {
        let arguments = self.top() - self.occupied(function);
        self.assert_poppable(arguments + 1);
        assert!((0..function).contains(&handler));
        assert!(results.is_none_or(|count| (0..=1).contains(&count)), "more may not fit");
        let results = results.unwrap_or(ffi::LUA_MULTRET);
        self.protected(|state| unsafe { ffi::lua_pcall(state, arguments, results, handler) })
    }

    fn protected(&mut self, call: impl FnOnce(*mut ffi::lua_State) -> i32) -> Result<()> {
        self.shared.may_raise.set(true);
        let status = call(self.state);
        self.shared.may_raise.set(false);
        if status == 0 { Ok(()) } else { Err(Fault::Thrown) }
    }

    /// Makes room on a coroutine's stack. Lua ends the process if that fails during a resume.
    /// It also has each of its instructions counted, since the allocator can hasten only the main
    /// thread's hook.
    pub fn prepare_thread(&self, thread: Slot, count: Slot) {
        if self.get(thread) == Value::Thread {
            unsafe {
                let thread = ffi::lua_tothread(self.state, thread);
                ffi::lua_checkstack(thread, count);
                native::count_instructions(thread, 1);
            }
        }
    }

    /// The function that is `level` calls below the running one.
    pub fn frame(&self, level: i32) -> Option<Frame> {
        unsafe {
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            let found = ffi::lua_getstack(self.state, level, &mut info) != 0
                && ffi::lua_getinfo(self.state, c"Sl".as_ptr(), &mut info) != 0;
            found.then(|| Frame {
                is_native: CStr::from_ptr(info.what) == c"C",
                source: CStr::from_ptr(info.source).to_bytes().to_vec(),
                line: info.currentline,
            })
        }
    }

    pub fn with_host<T>(&self, work: impl FnOnce(&mut dyn Host) -> T) -> T {
        let mut host = self.shared.host.take().expect("a script runs with a host");
        // SAFETY: `Vm::enter` holds the borrow, and taking the pointer makes this its only use.
        let outcome = work(unsafe { host.as_mut() });
        self.shared.host.set(Some(host));
        outcome
    }
}

/// Feeds the parser a little at a time, so that the meter can stop it: some sources take it
/// quadratic time.
unsafe extern "C-unwind" fn read_piece(
    state: *mut ffi::lua_State,
    unread: *mut c_void,
    length: *mut usize,
) -> *const c_char {
    // SAFETY: Lua passes a live state, the slice that `load` gave it, and a place for the length.
    let (meter, unread, length) =
        unsafe { (&Shared::of(state).meter, &mut *unread.cast::<&[u8]>(), &mut *length) };
    let piece;
    (piece, *unread) = unread.split_at(unread.len().min(CHECK_INTERVAL as usize));
    *length = if meter.spend(piece.len() as u64).is_ok() { piece.len() } else { 0 };
    piece.as_ptr().cast()
}
