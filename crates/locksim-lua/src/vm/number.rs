//! Numbers as C reads them, which is how Lua and its libraries do.

use std::ffi::{c_char, c_double};

use smallvec::SmallVec;

unsafe extern "C" {
    fn strtod(text: *const c_char, end: *mut *mut c_char) -> c_double;
}

/// The number that a text starts with, and how many bytes spell it.
pub fn read_c_number(text: &[u8]) -> Option<(f64, usize)> {
    let may_belong = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.()_".contains(byte);
    let copy: SmallVec<[u8; 32]> = text.iter().copied().take_while(may_belong).chain([0]).collect();
    let (start, mut end) = (copy.as_ptr().cast(), std::ptr::null_mut());
    // SAFETY: the copy ends with a NUL.
    let number = unsafe { strtod(start, &mut end) };
    let length = end.addr() - start.addr();
    (length > 0).then_some((number, length))
}
