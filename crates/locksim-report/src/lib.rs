//! A simulated cluster's history and findings as a timeline page.
//!
//! A [`Timeline`] is plain data, which [`SCRIPT`] draws. [`Timeline::page`] puts both in one file;
//! the dashboard sends them separately.

mod bar;
mod dots;
mod names;
mod node_states;
mod page;
mod tenures;
mod timeline;
mod verdicts;

pub use page::{SCRIPT, STYLE};
pub use timeline::{Source, Timeline};
