use locksim_resp::Reply;

use crate::args::Args;
use crate::context::Context;
use crate::errors::{Result, SYNTAX};

/// Answers `CLIENT HELP` and its like from the table, so it names only what locksim has.
pub(super) fn list_subcommands(cx: &mut Context, _: Args) -> Result<Reply> {
    let name = cx.command.name.trim_end_matches("|help");
    let container = super::find(name.as_bytes(), cx.node.mode).ok_or(SYNTAX)?;
    let title = format!("{} has these subcommands in locksim:", name.to_uppercase());
    let names = container.subcommands.iter().map(|sub| sub.name[name.len() + 1..].to_uppercase());
    let lines = [title].into_iter().chain(names);
    Ok(Reply::Array(lines.map(|line| Reply::Status(line.into_bytes().into())).collect()))
}
