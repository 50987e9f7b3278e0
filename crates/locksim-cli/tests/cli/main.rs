//! The `locksim` binary, run as users run it.

mod ctl;
mod dashboard;
mod data_file;
mod exec;
mod manual;
mod process;
mod run;
mod serve;
