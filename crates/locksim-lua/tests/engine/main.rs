//! What transcripts cannot show: scripts that would hang or crash Redis, and the engine's own rules.

mod isolation;
mod limits;
mod nesting;
mod properties;
mod support;
