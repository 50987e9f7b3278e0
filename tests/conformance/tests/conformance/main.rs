//! locksim answers as real Redis does.

mod replay;
