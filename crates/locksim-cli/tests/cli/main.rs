//! The `locksim` binary, run as users run it.

mod ctl;
mod process;
mod serve;
