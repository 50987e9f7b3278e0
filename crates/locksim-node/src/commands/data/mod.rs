//! The commands that work on keys.

mod strings;

use crate::Command;

/// Each family's ACL category and rows.
pub(super) fn families() -> Vec<(&'static str, Vec<Command>)> {
    vec![("string", strings::commands())]
}
