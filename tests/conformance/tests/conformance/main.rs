//! locksim answers as real Redis does.

mod cluster_tools;
mod command_table;
mod generated;
mod replay;
