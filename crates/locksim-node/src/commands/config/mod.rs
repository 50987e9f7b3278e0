//! `CONFIG`.

mod catalogue;
mod setting;

use catalogue::SETTINGS;
use setting::{Home, Setting};

use super::prelude::*;
use crate::table::container;
use crate::{Order, StableMap, glob_matches};

pub(super) fn commands() -> Vec<Command> {
    let flags = F::ADMIN | F::NOSCRIPT | F::LOADING | F::STALE;
    let subcommands = vec![
        command("config|get", -3, flags, Keys::NONE, get),
        command("config|set", -4, flags, Keys::NONE, set).tips(ON_ALL_NODES),
        command("config|resetstat", 2, flags, Keys::NONE, |cx, _| {
            cx.node.stats = Default::default();
            Ok(Reply::OK)
        })
        .tips(ON_ALL_NODES),
        command("config|rewrite", 2, flags, Keys::NONE, |_, _| {
            Err(Error::new("ERR The server is running without a config file"))
        })
        .tips(ON_ALL_NODES),
    ];
    vec![container("config", subcommands)]
}

/// Each setting under each of its names.
fn named() -> impl Iterator<Item = (&'static str, &'static Setting)> {
    SETTINGS.iter().flat_map(|setting| setting.names.split(' ').map(move |name| (name, setting)))
}

/// Each setting's current name, and what `CONFIG SET` does with it.
pub fn setting_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    SETTINGS.iter().map(|setting| (setting.name(), setting.home.kind()))
}

fn get(cx: &mut Context, args: Args) -> Result<Reply> {
    let mut found = StableMap::default();
    for &word in args.rest() {
        let pattern = word.to_ascii_lowercase();
        for (name, setting) in named().filter(|(name, _)| glob_matches(&pattern, name.as_bytes())) {
            // A name that is asked for outright comes back as it was spelled.
            let spelling = if pattern == name.as_bytes() { word } else { name.as_bytes() };
            found.entry(name).or_insert((Reply::bulk(spelling), Reply::Bulk(setting.read(cx))));
        }
    }
    Ok(Reply::Map(found.into_values().collect()))
}

/// Changes all the settings or none.
fn set(cx: &mut Context, args: Args) -> Result<Reply> {
    let mut changes = StableMap::default();
    for &[word, text] in args.pairs().ok_or(SYNTAX)? {
        let found = named().find(|(name, _)| word.eq_ignore_ascii_case(name.as_bytes()));
        let lead = "ERR Unknown option or number of arguments for CONFIG SET - '";
        let (name, setting) = found.ok_or_else(|| Error::quoting(lead, word, "'"))?;
        if let Home::Locked(kind, _) = setting.home {
            return Err(failure(word, &format!("can't set {kind} config")));
        }
        if changes.insert(name, (setting, text)).is_some() {
            return Err(failure(word, "duplicate parameter"));
        }
    }
    let checked = changes.into_iter().map(|(name, (setting, text))| {
        Ok((setting, setting.check(cx, text).map_err(|why| failure(name.as_bytes(), &why))?))
    });
    for (setting, value) in checked.collect::<Result<Vec<_>>>()? {
        setting.write(cx, value);
    }
    cx.env.order(Order::Review);
    Ok(Reply::OK)
}

fn failure(name: &[u8], why: &str) -> Error {
    let lead = "ERR CONFIG SET failed (possibly related to argument '";
    Error::quoting(lead, name, &format!("') - {why}"))
}
