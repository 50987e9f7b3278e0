//! Positions in lists and sorted sets. A negative one counts from the end.

use std::ops::Range;

/// The position that `index` names, if there is one.
pub(super) fn position(index: i64, len: usize) -> Option<usize> {
    let from_end = || len.checked_add_signed(index as isize);
    usize::try_from(index).ok().or_else(from_end).filter(|&position| position < len)
}

/// The positions from `first` to `last` inclusive that exist.
pub(super) fn span(first: i64, last: i64, len: usize) -> Range<usize> {
    let len = len as i64;
    let from_start = |index: i64| if index < 0 { index + len } else { index };
    let start = from_start(first).clamp(0, len);
    let end = from_start(last).saturating_add(1).clamp(start, len);
    start as usize..end as usize
}
