use crate::commands::prelude::*;

pub(super) fn commands() -> Vec<Command> {
    vec![command("get", 2, F::READONLY | F::FAST, Keys::ONE, get)]
}

fn get(cx: &mut Context, mut args: Args) -> Result<Reply> {
    Ok(Reply::bulk_or_null(cx.read::<Vec<u8>>(args.word()?)?))
}
