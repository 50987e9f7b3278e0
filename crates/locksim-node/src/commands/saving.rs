//! Whichever node is asked, the whole deployment is saved.

use super::prelude::*;

pub(super) fn commands() -> Vec<Command> {
    let saves = F::ADMIN | F::NOSCRIPT | F::NO_ASYNC_LOADING;
    let reads = F::LOADING | F::STALE | F::FAST | F::FILED_AS_ADMIN | F::DANGEROUS;
    vec![
        command("save", 1, saves | F::NO_MULTI, Keys::NONE, save),
        command("bgsave", -1, saves, Keys::NONE, save_in_background),
        command("lastsave", 1, reads, Keys::NONE, last_save).tips("nondeterministic_output"),
    ]
}

fn save(cx: &mut Context, _: Args) -> Result<Reply> {
    cx.env.begin_save(cx.node);
    cx.env.finish_save().map_err(|cause| Error::from(format!("ERR {cause}")))?;
    Ok(Reply::OK)
}

fn save_in_background(cx: &mut Context, args: Args) -> Result<Reply> {
    match args.rest() {
        [] => {}
        [option] if option.eq_ignore_ascii_case(b"schedule") => {}
        _ => return Err(SYNTAX),
    }
    cx.env.begin_save(cx.node);
    Ok(Reply::status("Background saving started"))
}

fn last_save(cx: &mut Context, _: Args) -> Result<Reply> {
    // A failure has been logged, and shows here as an old time.
    _ = cx.env.finish_save();
    Ok(Reply::Int(cx.env.saves().last_at / 1000))
}
