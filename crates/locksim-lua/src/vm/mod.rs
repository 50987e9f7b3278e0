//! The Lua interpreter behind a safe interface. All of the crate's `unsafe` is in this module.
//!
//! Lua raises errors with `longjmp`, which must not cross a Rust frame that owns anything. So:
//!
//! - No method of [`Lua`] raises. They use raw access and protected calls only, the allocator
//!   refuses nothing while Rust code has control, and no value has a finalizer.
//! - A library function returns its error, and [`native`] raises it afterwards.
#![allow(unsafe_code)]

mod allocator;
mod calls;
mod native;
mod number;
mod pairs;
mod stack;

use std::any::Any;
use std::cell::Cell;
use std::ptr::NonNull;
use std::rc::Rc;

use mlua_sys as ffi;
pub use native::{Native, Return};
pub use number::read_c_number;
pub use pairs::Pairs;
pub use stack::{Lua, REGISTRY};

use crate::Host;
use crate::meter::{Limits, Meter};
use crate::run::Run;

/// What callbacks from C can reach, through the allocator's user data.
#[derive(Default)]
struct Shared {
    meter: Meter,
    run: Run,
    /// The main thread, once there is one.
    main: Cell<Option<NonNull<ffi::lua_State>>>,
    /// Whether Lua's own code has control, so that an allocation may fail.
    may_raise: Cell<bool>,
    host: Cell<Option<NonNull<dyn Host>>>,
    /// A panic on its way around the C frames.
    panic: Cell<Option<Box<dyn Any + Send>>>,
}

impl Shared {
    /// # Safety
    /// `state` belongs to a [`Vm`] that outlives `'a`.
    unsafe fn of<'a>(state: *mut ffi::lua_State) -> &'a Self {
        let mut shared = std::ptr::null_mut();
        // SAFETY: `Vm::new` made the user data a `Shared`.
        unsafe {
            ffi::lua_getallocf(state, &mut shared);
            &*shared.cast()
        }
    }
}

pub struct Vm {
    state: *mut ffi::lua_State,
    shared: Rc<Shared>,
}

impl Vm {
    pub fn new(limits: Limits) -> Self {
        let shared = Rc::new(Shared { meter: Meter::new(limits), ..Shared::default() });
        let user_data = Rc::as_ptr(&shared).cast_mut().cast();
        // SAFETY: `shared` outlives the state, which `drop` closes first.
        let state = unsafe { ffi::lua_newstate(allocator::reallocate, user_data) };
        assert!(!state.is_null(), "out of memory");
        shared.main.set(NonNull::new(state));
        Self { state, shared }
    }

    /// Lends out an empty stack and a fresh allowance. A panic in a callback resumes here.
    pub fn enter<T>(&mut self, host: Option<&mut dyn Host>, work: impl FnOnce(&mut Lua) -> T) -> T {
        // SAFETY: only the lifetime changes. Lua code runs only inside `enter`, which always
        // replaces the pointer first.
        let host = unsafe {
            std::mem::transmute::<Option<&mut dyn Host>, Option<NonNull<dyn Host>>>(host)
        };
        self.shared.host.set(host);
        self.shared.meter.restart();
        // SAFETY: `&mut self` shows that nothing else is using the state.
        let mut lua = unsafe {
            ffi::lua_settop(self.state, 0);
            native::count_instructions(self.state, self.shared.meter.interval() as i32);
            Lua::new(self.state, &self.shared, false)
        };
        let outcome = work(&mut lua);
        if let Some(panic) = self.shared.panic.take() {
            std::panic::resume_unwind(panic);
        }
        outcome
    }

    pub fn meter(&self) -> &Meter {
        &self.shared.meter
    }

    pub fn collect_garbage(&mut self) {
        // SAFETY: the state is live, and a collection runs no script code.
        self.enter(None, |lua| unsafe { ffi::lua_gc(lua.state, ffi::LUA_GCCOLLECT, 0) });
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        // SAFETY: the state is live, and not used again.
        unsafe { ffi::lua_close(self.state) }
    }
}
