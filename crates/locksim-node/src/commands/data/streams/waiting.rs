//! A blocked read of streams.

use locksim_resp::Argv;

use super::read::Options;
use crate::blocking::{Awaited, Wanted};
use crate::commands::data::prelude::*;
use crate::value::Value;
use crate::value::stream::{Id, Stream};
use crate::{Key, Millis};

pub(crate) struct StreamWait {
    /// The request's name and options, less its timeout.
    head: Vec<Vec<u8>>,
    cursors: Vec<(Key, Id)>,
    group: Option<Key>,
    min_idle: Option<Millis>,
    since: Millis,
    timeout: Option<Millis>,
    /// When a pending entry will have been idle for long enough to be claimed.
    claim_at: Option<Millis>,
}

pub(super) fn wait(
    cx: &mut Context,
    options: &Options,
    cursors: &[(&[u8], Id)],
    timeout: Option<Millis>,
) {
    let mut wait = StreamWait {
        head: head(cx.command.name, options),
        cursors: cursors.iter().map(|&(key, id)| (key.into(), id)).collect(),
        group: options.reader.map(|[group, _]| group.into()),
        min_idle: options.claim,
        since: cx.now,
        timeout,
        claim_at: None,
    };
    let streams = cursors.iter().filter_map(|(key, _)| cx.read::<Stream>(key).ok()?);
    wait.claim_at = streams.filter_map(|stream| wait.next_claim(stream)).min();
    let (keys, pause) = (wait.cursors.iter().map(|(key, _)| key.clone()).collect(), wait.pause());
    cx.block(Awaited::Keys { keys, wanted: Wanted::Entries(wait) }, pause.or(timeout));
}

fn head(name: &str, options: &Options) -> Vec<Vec<u8>> {
    let mut words = vec![name.into(), "count".into(), options.count.to_string().into()];
    if let Some([group, consumer]) = options.reader {
        words.extend([b"group", group, consumer].map(<[u8]>::to_vec));
    }
    if let Some(min_idle) = options.claim {
        words.extend(["claim".into(), min_idle.to_string().into()]);
    }
    words.extend(options.no_ack.then(|| "noack".into()));
    words
}

impl StreamWait {
    pub fn is_for_group(&self) -> bool {
        self.group.is_some()
    }

    fn next_claim(&self, stream: &Stream) -> Option<Millis> {
        let (min_idle, group) = (self.min_idle?, stream.groups.get(self.group.as_ref()?)?);
        let (_, pending) = group.oldest().find(|&(id, _)| stream.entries.get(id).is_some())?;
        Some(pending.claimable_at(min_idle))
    }

    /// How long until an entry can be claimed, if that comes before the timeout.
    pub fn pause(&self) -> Option<Millis> {
        let pause = self.claim_at?.saturating_sub(self.since).max(1);
        self.timeout.is_none_or(|timeout| pause < timeout).then_some(pause)
    }

    /// Whether reading again would answer, fail, or wait for an earlier claim.
    pub fn is_stirred_by(&self, key: &[u8], value: Option<&Value>) -> bool {
        let stream = value.and_then(Stream::from_ref);
        let last = stream.and_then(|stream| stream.entries.last()).map(|entry| entry.0);
        let Some(name) = &self.group else {
            return self.cursors.iter().any(|(own, cursor)| **own == *key && last > Some(*cursor));
        };
        let Some((stream, group)) = stream.and_then(|s| Some((s, s.groups.get(name)?))) else {
            return true;
        };
        let is_sooner = |at| self.claim_at.is_none_or(|planned| at < planned);
        last > Some(group.last_delivered) || self.next_claim(stream).is_some_and(is_sooner)
    }

    /// The request to run again, with `$` resolved and what is left of its timeout. The clock need
    /// not have moved during a pause, so `paused` says how long that was.
    pub fn request(&self, now: Millis, paused: Millis) -> Argv {
        let waited = now.saturating_sub(self.since).max(paused);
        let left = self.timeout.map_or(0, |timeout| (timeout - waited).max(1));
        let mut words = self.head.clone();
        words.extend(["block".into(), left.to_string().into(), "streams".into()]);
        words.extend(self.cursors.iter().map(|(key, _)| key.to_vec()));
        words.extend(self.cursors.iter().map(|(_, id)| id.to_string().into()));
        Argv::new(&words)
    }
}
