//! The functions that Lua calls. Any of them may raise, so none owns anything to drop.

use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use mlua_sys::{self as ffi, lua_State};

use super::allocator::REFUSABLE_BYTES;
use super::{Lua, Shared};
use crate::fault::{Fault, Result};
use crate::meter::Halt;
use crate::value::{Slot, Value};

/// A library function.
pub type Native = fn(&mut Lua) -> Result<Return>;

#[derive(Clone, Copy)]
pub enum Return {
    /// That many values from the top of the stack.
    Values(Slot),
    /// Whatever the captured stock function makes of the stack. It must use no upvalues.
    Delegate,
}

const FUNCTION: c_int = ffi::lua_upvalueindex(1);
const CAPTURED: c_int = ffi::lua_upvalueindex(2);

impl Lua<'_> {
    /// Pushes a function that keeps the value in `captured`, if any.
    pub fn push_native(&self, function: Native, captured: Option<Slot>) -> Slot {
        let slot = self.vacancy();
        // SAFETY: there is room. Scripts have no way to reach a C function's upvalues.
        unsafe { ffi::lua_pushlightuserdata(self.state, function as *mut c_void) };
        match captured {
            Some(captured) => self.push_copy(captured),
            None => self.push(Value::Nil),
        };
        // SAFETY: both upvalues were just pushed.
        unsafe { ffi::lua_pushcclosure(self.state, enter_native, 2) };
        slot
    }

    /// Pushes what the running [`Native`] captured.
    pub fn push_captured(&self) -> Slot {
        assert!(self.in_native, "no function is running");
        let slot = self.vacancy();
        // SAFETY: there is room, and a function is running.
        unsafe { ffi::lua_pushvalue(self.state, CAPTURED) };
        slot
    }
}

/// What is left to do once a [`Native`] has returned. An error's value is on top of the stack.
#[derive(Clone, Copy)]
enum Exit {
    Return(c_int),
    Delegate(ffi::lua_CFunction),
    Raise,
    RaiseLocated,
    RaiseArgument(Slot),
    Halt,
}

unsafe extern "C-unwind" fn enter_native(state: *mut lua_State) -> c_int {
    // SAFETY: only `push_native` makes this closure, with a `Native` as its first upvalue.
    unsafe {
        let function: Native = std::mem::transmute(ffi::lua_touserdata(state, FUNCTION));
        match run_native(Lua::new(state, Shared::of(state), true), function) {
            Exit::Return(count) => count,
            Exit::Delegate(stock) => stock(state),
            Exit::Raise => ffi::lua_error(state),
            Exit::RaiseLocated => {
                ffi::luaL_where(state, 1);
                ffi::lua_insert(state, -2);
                ffi::lua_concat(state, 2);
                ffi::lua_error(state)
            }
            Exit::RaiseArgument(position) => {
                ffi::luaL_argerror(state, position, ffi::lua_tostring(state, -1))
            }
            Exit::Halt => {
                ffi::lua_settop(state, 0);
                halt(state)
            }
        }
    }
}

fn run_native(mut lua: Lua, function: Native) -> Exit {
    let shared = lua.shared;
    shared.may_raise.set(false);
    let exit = catch_unwind(AssertUnwindSafe(|| {
        let outcome = shared.meter.spend(1).and_then(|()| function(&mut lua));
        prepare_exit(&mut lua, outcome)
    }));
    shared.may_raise.set(true);
    exit.unwrap_or_else(|panic| {
        shared.panic.set(Some(panic));
        shared.meter.halt(Halt::Panic);
        Exit::Halt
    })
}

fn prepare_exit(lua: &mut Lua, outcome: Result<Return>) -> Exit {
    let (message, exit) = match &outcome {
        Ok(Return::Values(count)) => {
            assert!((0..=lua.top()).contains(count));
            return Exit::Return(*count);
        }
        Ok(Return::Delegate) => {
            // SAFETY: a function is running.
            let stock = unsafe { ffi::lua_tocfunction(lua.state, CAPTURED) };
            return Exit::Delegate(stock.expect("a stock function was captured"));
        }
        Err(Fault::Halted) => return Exit::Halt,
        Err(Fault::Thrown) => {
            lua.assert_poppable(1);
            return Exit::Raise;
        }
        Err(Fault::Bare(message)) => (message.as_bytes(), Exit::Raise),
        Err(Fault::Located(message)) => (&**message, Exit::RaiseLocated),
        Err(Fault::Argument(at, reason)) => (reason.as_bytes(), Exit::RaiseArgument(*at)),
    };
    lua.truncate(lua.argument_count());
    lua.push_text(message);
    exit
}

pub(super) unsafe fn count_instructions(state: *mut lua_State, interval: c_int) {
    // SAFETY: the caller passes a live state. Its coroutines inherit the hook.
    unsafe { ffi::lua_sethook(state, Some(charge_instructions), ffi::LUA_MASKCOUNT, interval) };
}

unsafe extern "C-unwind" fn charge_instructions(state: *mut lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: Lua passes a live state, and a hook may raise.
    unsafe {
        let steps = ffi::lua_gethookcount(state) as u64;
        if Shared::of(state).meter.spend(steps).is_err() {
            halt(state);
        }
    }
}

/// Ends a script whose meter has halted, and again at each instruction if `pcall` catches that.
///
/// It raises by asking for memory that will be refused. Any other error would run the script's
/// `xpcall` handler, and from a hook that handler would run uncounted.
unsafe fn halt(state: *mut lua_State) -> c_int {
    // SAFETY: the caller may raise, and has room for one value.
    unsafe {
        count_instructions(state, 1);
        ffi::lua_newuserdata(state, REFUSABLE_BYTES);
    }
    0
}

pub(super) unsafe extern "C-unwind" fn less_than(state: *mut lua_State) -> c_int {
    // SAFETY: Lua passes a live state with room for the result.
    unsafe { ffi::lua_pushboolean(state, ffi::lua_lessthan(state, 1, 2)) };
    1
}

pub(super) unsafe extern "C-unwind" fn index(state: *mut lua_State) -> c_int {
    // SAFETY: Lua passes a live state with room for both operands.
    unsafe {
        ffi::lua_settop(state, 2);
        ffi::lua_gettable_(state, 1);
    }
    1
}

/// The stock pair pushes its status after the results, where there may be no room.
pub(super) const PROTECTED_CALLS: [(&str, ffi::lua_CFunction); 2] =
    [("pcall", pcall), ("xpcall", xpcall)];

/// As in Redis, the caller gets an error table's `err` in place of the table.
unsafe extern "C-unwind" fn pcall(state: *mut lua_State) -> c_int {
    // SAFETY: Lua passes a live state with room for twenty values. A failure leaves one.
    unsafe {
        ffi::lua_pushboolean(state, 1);
        ffi::lua_insert(state, 1);
        if ffi::lua_gettop(state) == 1 {
            // Given nothing to call, Redis calls the status.
            ffi::lua_pushboolean(state, 1);
        }
        if ffi::lua_pcall(state, ffi::lua_gettop(state) - 2, ffi::LUA_MULTRET, 0) == 0 {
            return ffi::lua_gettop(state);
        }
        ffi::lua_pushboolean(state, 0);
        if ffi::lua_istable(state, 2) != 0 {
            ffi::lua_getfield_(state, 2, c"err".as_ptr());
            if ffi::lua_isstring(state, -1) != 0 {
                return 2;
            }
            ffi::lua_pop(state, 1);
        }
        ffi::lua_pushvalue(state, 2);
        2
    }
}

unsafe extern "C-unwind" fn xpcall(state: *mut lua_State) -> c_int {
    // SAFETY: as in `pcall`. The stack becomes: function, handler, true, function.
    unsafe {
        ffi::luaL_checkany(state, 2);
        ffi::lua_settop(state, 2);
        ffi::lua_pushboolean(state, 1);
        ffi::lua_pushvalue(state, 1);
        if ffi::lua_pcall(state, 0, ffi::LUA_MULTRET, 2) != 0 {
            ffi::lua_pushboolean(state, 0);
            ffi::lua_replace(state, 3);
        }
        ffi::lua_gettop(state) - 2
    }
}
