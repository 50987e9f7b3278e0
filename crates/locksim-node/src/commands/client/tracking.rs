//! The commands by which a connection turns on client-side caching.

use super::ON_OR_OFF;
use crate::commands::prelude::*;
use crate::errors::limit_listed;
use crate::tracking::{Tracking, TrackingMode as Mode};
use crate::{ClientId, Key};

#[derive(Default)]
struct Options<'a> {
    redirect: Option<ClientId>,
    prefixes: Vec<&'a [u8]>,
    broadcast: bool,
    opt_in: bool,
    opt_out: bool,
    no_loop: bool,
}

pub(super) fn tracking(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let turn_on = args.choice(&ON_OR_OFF);
    let (options, id) = (Options::read(cx, args)?, cx.client_id);
    if !turn_on? {
        cx.client_mut().session.tracking = None;
        cx.node.tracker.remove(id);
        return Ok(Reply::OK);
    }
    let mode = options.mode(cx.node.tracking(id).map(|old| old.mode))?;
    options.check_prefixes(cx.node.tracking(id))?;
    cx.node.tracker.clients.insert(id);
    let tracking = cx.client_mut().session.tracking.get_or_insert_default();
    (tracking.mode, tracking.no_loop) = (mode, options.no_loop);
    (tracking.redirect, tracking.redirect_is_broken) = (options.redirect, false);
    tracking.prefixes.extend(options.prefixes.iter().map(|&prefix| Key::from(prefix)));
    if options.broadcast && options.prefixes.is_empty() {
        tracking.prefixes.insert(Key::default());
    }
    Ok(Reply::OK)
}

impl<'a> Options<'a> {
    fn read(cx: &Context, mut args: Args<'a>) -> Result<Self> {
        let mut options = Self::default();
        while let Some(option) = args.keyword() {
            match option.folded() {
                b"redirect" if options.redirect.is_some() && !args.is_empty() => {
                    return Err(Error::new(
                        "ERR A client can only redirect to a single other client",
                    ));
                }
                b"redirect" => {
                    let id = ClientId(args.int()? as u64);
                    let missing =
                        Error::new("ERR The client ID you want redirect to does not exist");
                    options.redirect = Some(cx.node.clients.get(&id).map(|_| id).ok_or(missing)?);
                }
                b"prefix" => options.prefixes.push(args.word()?),
                b"bcast" => options.broadcast = true,
                b"optin" => options.opt_in = true,
                b"optout" => options.opt_out = true,
                b"noloop" => options.no_loop = true,
                _ => return Err(SYNTAX),
            }
        }
        Ok(options)
    }

    fn mode(&self, old: Option<Mode>) -> Result<Mode> {
        let switch = |what| {
            let rule = "before disabling tracking for this client, and then re-enabling it";
            format!("ERR You can't switch {what} {rule} with a different mode.").into()
        };
        if !self.broadcast && !self.prefixes.is_empty() {
            return Err(Error::new("ERR PREFIX option requires BCAST mode to be enabled"));
        }
        if old.is_some_and(|old| (old == Mode::Broadcast) != self.broadcast) {
            return Err(switch("BCAST mode on/off"));
        }
        match (self.broadcast, self.opt_in, self.opt_out, old) {
            (true, false, false, _) => Ok(Mode::Broadcast),
            (true, ..) => Err(Error::new("ERR OPTIN and OPTOUT are not compatible with BCAST")),
            (_, true, true, _) => {
                Err(Error::new("ERR You can't specify both OPTIN mode and OPTOUT mode"))
            }
            (_, true, _, Some(Mode::OptOut)) | (_, _, true, Some(Mode::OptIn)) => {
                Err(switch("OPTIN/OPTOUT mode"))
            }
            (_, true, ..) => Ok(Mode::OptIn),
            (_, _, true, _) => Ok(Mode::OptOut),
            _ => Ok(Mode::Reads),
        }
    }

    fn check_prefixes(&self, old: Option<&Tracking>) -> Result<()> {
        let count = self.prefixes.len() + old.map_or(0, |old| old.prefixes.len());
        limit_listed(count, "prefixes on a connection")?;
        for (at, prefix) in self.prefixes.iter().enumerate() {
            let existing =
                old.iter().flat_map(|old| &old.prefixes).map(|it| ("an existing", &**it));
            let later = self.prefixes[at + 1..].iter().map(|&it| ("another provided", it));
            let overlaps = |other: &[u8]| prefix.starts_with(other) || other.starts_with(prefix);
            if let Some((which, other)) = existing.chain(later).find(|(_, other)| overlaps(other)) {
                let middle = format!("' overlaps with {which} prefix '");
                let end = b"'. Prefixes for a single client must not overlap.";
                return Err([b"ERR Prefix '", *prefix, middle.as_bytes(), other, end]
                    .concat()
                    .into());
            }
        }
        Ok(())
    }
}

pub(super) fn caching(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let tracking = cx.client_mut().session.tracking.as_mut().ok_or(Error::new(
        "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or \
         OPTOUT mode enabled",
    ))?;
    let choices = [("yes", (Mode::OptIn, "YES", "OPTIN")), ("no", (Mode::OptOut, "NO", "OPTOUT"))];
    let (needed, word, mode) = args.choice(&choices)?;
    if tracking.mode != needed {
        let rule = format!("is only valid when tracking is enabled in {mode} mode.");
        return Err(format!("ERR CLIENT CACHING {word} {rule}").into());
    }
    tracking.excepted = true;
    Ok(Reply::OK)
}

pub(super) fn get_redirect(cx: &mut Context, _: Args) -> Result<Reply> {
    Ok(Reply::Int(cx.client().session.redirect()))
}

pub(super) fn info(cx: &mut Context, _: Args) -> Result<Reply> {
    let session = &cx.client().session;
    let flags = session.tracking.as_deref().map_or(vec!["off"], flags);
    Ok(Reply::record([
        ("flags", Reply::Set(flags.into_iter().map(Reply::bulk).collect())),
        ("redirect", Reply::Int(session.redirect())),
        ("prefixes", Reply::bulks(session.tracking.iter().flat_map(|it| &it.prefixes))),
    ]))
}

fn flags(tracking: &Tracking) -> Vec<&'static str> {
    let all = [
        ("on", true),
        ("bcast", tracking.mode == Mode::Broadcast),
        ("optin", tracking.mode == Mode::OptIn),
        ("caching-yes", tracking.mode == Mode::OptIn && tracking.excepted),
        ("optout", tracking.mode == Mode::OptOut),
        ("caching-no", tracking.mode == Mode::OptOut && tracking.excepted),
        ("noloop", tracking.no_loop),
        ("broken_redirect", tracking.redirect_is_broken),
    ];
    all.into_iter().filter(|&(_, set)| set).map(|(name, _)| name).collect()
}
