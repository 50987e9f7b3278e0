//! The `locksim` binary, run as users run it.

mod ctl;
mod dashboard;
mod process;
mod serve;
