//! `CLIENT`: a connection's own settings here, and the other connections in `roll`.

mod line;
mod roll;
mod tracking;

use super::prelude::*;
use crate::client::ReplyMode;
use crate::table::container;

pub(super) fn commands() -> Vec<Command> {
    let own = F::NOSCRIPT | F::LOADING | F::STALE;
    let admin = own | F::ADMIN;
    let varies = "nondeterministic_output";
    let subcommands = vec![
        command("client|id", 2, own, Keys::NONE, |cx, _| Ok(Reply::count(cx.client_id.0))),
        command("client|getname", 2, own, Keys::NONE, get_name),
        command("client|setname", 3, own, Keys::NONE, set_name).tips(ON_ALL_NODES),
        command("client|setinfo", 4, own, Keys::NONE, set_info).tips(ON_ALL_NODES),
        command("client|reply", 3, own, Keys::NONE, reply),
        command("client|no-evict", 3, admin, Keys::NONE, no_evict),
        command("client|no-touch", 3, own, Keys::NONE, no_touch),
        command("client|info", 2, own, Keys::NONE, roll::info).tips(varies),
        command("client|list", -2, admin, Keys::NONE, roll::list).tips(varies),
        command("client|kill", -3, admin, Keys::NONE, roll::kill),
        command("client|unblock", -3, admin, Keys::NONE, roll::unblock),
        command("client|pause", -3, admin, Keys::NONE, roll::pause),
        command("client|unpause", 2, admin, Keys::NONE, roll::unpause),
        command("client|tracking", -3, own, Keys::NONE, tracking::tracking),
        command("client|caching", 3, own, Keys::NONE, tracking::caching),
        command("client|getredir", 2, own, Keys::NONE, tracking::get_redirect),
        command("client|trackinginfo", 2, own, Keys::NONE, tracking::info),
    ];
    vec![container("client", subcommands)]
}

/// Text that can stand in a blank-separated `CLIENT LIST` line.
fn label(word: &[u8]) -> Option<String> {
    word.iter().map(|&byte| byte.is_ascii_graphic().then_some(char::from(byte))).collect()
}

pub(super) fn validated_name(word: &[u8]) -> Result<String> {
    label(word).ok_or(Error::new(
        "ERR Client names cannot contain spaces, newlines or special characters.",
    ))
}

fn get_name(cx: &mut Context, _: Args) -> Result<Reply> {
    Ok(Reply::bulk_or_null(Some(&cx.client().session.name).filter(|name| !name.is_empty())))
}

fn set_name(cx: &mut Context, mut args: Args) -> Result<Reply> {
    cx.client_mut().session.name = validated_name(args.word()?)?;
    Ok(Reply::OK)
}

fn set_info(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let attribute = args.keyword().ok_or(SYNTAX)?;
    let field = match attribute.folded() {
        b"lib-name" => &mut cx.client_mut().library_name,
        b"lib-ver" => &mut cx.client_mut().library_version,
        _ => return Err(Error::quoting("ERR Unrecognized option '", attribute.raw, "'")),
    };
    let complaint = " cannot contain spaces, newlines or special characters.";
    *field = label(args.word()?).ok_or_else(|| Error::quoting("ERR ", attribute.raw, complaint))?;
    Ok(Reply::OK)
}

fn reply(cx: &mut Context, mut args: Args) -> Result<Reply> {
    // Skipping covers this command's own reply and the next one's.
    let modes = [("on", ReplyMode::On), ("off", ReplyMode::Off), ("skip", ReplyMode::Skip(2))];
    let replies = &mut cx.client_mut().session.replies;
    match args.choice(&modes)? {
        ReplyMode::Skip(_) if *replies == ReplyMode::Off => {}
        mode => *replies = mode,
    }
    Ok(Reply::OK)
}

const ON_OR_OFF: [(&str, bool); 2] = [("on", true), ("off", false)];

fn no_evict(cx: &mut Context, mut args: Args) -> Result<Reply> {
    cx.client_mut().session.no_evict = args.choice(&ON_OR_OFF)?;
    Ok(Reply::OK)
}

fn no_touch(cx: &mut Context, mut args: Args) -> Result<Reply> {
    cx.client_mut().session.no_touch = args.choice(&ON_OR_OFF)?;
    Ok(Reply::OK)
}
