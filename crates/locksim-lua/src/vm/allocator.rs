//! Lua's memory: taken from Rust's allocator, and metered.

use std::alloc::{self, Layout};
use std::ffi::c_void;
use std::ptr::null_mut;

use mlua_sys as ffi;

use super::{Shared, native};
use crate::meter::CHECK_INTERVAL;

const ALIGNMENT: usize = 8;

/// Smaller blocks are never refused, because Lua makes some error messages where it cannot raise.
/// The instruction hook stops a script that keeps asking for them.
pub const REFUSABLE_BYTES: usize = 256;

/// Lua's `lua_Alloc`.
pub unsafe extern "C" fn reallocate(
    shared: *mut c_void,
    block: *mut c_void,
    old: usize,
    new: usize,
) -> *mut c_void {
    // SAFETY: `Vm::new` made the user data a `Shared`.
    let shared = unsafe { &*shared.cast::<Shared>() };
    let affordable = new <= old || shared.meter.afford(new - old).is_ok();
    if !affordable && new >= REFUSABLE_BYTES && shared.may_raise.get() {
        return null_mut();
    }
    let Ok(layout) = Layout::from_size_align(new, ALIGNMENT) else { return null_mut() };
    shared.meter.record_resize(old, new);
    if new > old && shared.meter.interval() < CHECK_INTERVAL {
        hasten_hook(shared);
    }
    // SAFETY: Lua passes a block with the size that it last asked for, or null with 0.
    let moved = unsafe {
        let old_layout = Layout::from_size_align_unchecked(old, ALIGNMENT);
        match (old, new) {
            (0, 0) => return null_mut(),
            (_, 0) => {
                alloc::dealloc(block.cast(), old_layout);
                return null_mut();
            }
            (0, _) => alloc::alloc(layout),
            _ => alloc::realloc(block.cast(), old_layout, new),
        }
    };
    if moved.is_null() {
        alloc::handle_alloc_error(layout);
    }
    moved.cast()
}

/// The heap has grown, and the very next instructions may be slow for it.
#[cold]
fn hasten_hook(shared: &Shared) {
    let (Some(main), interval) = (shared.main.get(), shared.meter.interval() as i32) else {
        return;
    };
    // SAFETY: a state that is closing grows no block, and a hook may be set at any moment.
    unsafe {
        if interval < ffi::lua_gethookcount(main.as_ptr()) {
            native::count_instructions(main.as_ptr(), interval);
        }
    }
}
