//! Trimming, as `XADD` and `XTRIM` ask for it.

use super::deletion::Policy;
use super::ids;
use crate::commands::data::prelude::*;
use crate::value::stream::{Id, Stream, Threshold};

#[derive(Default)]
pub(super) struct Trim {
    threshold: Option<Threshold>,
    approximate: bool,
    limit: Option<usize>,
    policy: Option<Policy>,
}

fn syntax_error(why: &str) -> Error {
    format!("ERR syntax error, {why}").into()
}

impl Trim {
    /// Tells whether `name` is one of its options.
    pub fn accept(&mut self, name: &[u8], args: &mut Args) -> Result<bool> {
        match name {
            b"maxlen" | b"minid" if !args.is_empty() => self.read_threshold(name, args)?,
            b"limit" if !args.is_empty() => {
                let limit = args.int()?.try_into();
                let limit =
                    limit.map_err(|_| Error::new("ERR The LIMIT argument must be >= 0."))?;
                self.limit = Some(limit);
            }
            _ if self.policy.is_none() && Policy::named(name).is_some() => {
                self.policy = Policy::named(name);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn read_threshold(&mut self, name: &[u8], args: &mut Args) -> Result<()> {
        if self.threshold.is_some() {
            return Err(syntax_error(
                "MAXLEN and MINID options at the same time are not compatible",
            ));
        }
        if let [b"~" | b"=", _, ..] = args.rest() {
            self.approximate = args.word()? == b"~";
        }
        self.threshold = Some(if name == b"minid" {
            Threshold::MinId(ids::parse(args.word()?)?)
        } else {
            let negative = |_| Error::new("ERR The MAXLEN argument must be >= 0.");
            Threshold::MaxLength(args.int()?.try_into().map_err(negative)?)
        });
        Ok(())
    }

    pub fn check(&self, is_required: bool) -> Result<()> {
        Err(syntax_error(match (self.threshold, self.limit) {
            (None, Some(1..)) => "LIMIT cannot be used without specifying a trimming strategy",
            (None, _) if is_required => "XTRIM must be called with a trimming strategy",
            (_, Some(_)) if !self.approximate => {
                "LIMIT cannot be used without the special ~ option"
            }
            _ => return Ok(()),
        }))
    }

    /// Whether the outcome depends on the stream's blocks, which may differ on a replica.
    pub fn depends_on_blocks(&self) -> bool {
        self.approximate || self.policy == Some(Policy::OnlyAcknowledged)
    }

    /// Gives the ids that it removed.
    pub fn run(&self, cx: &mut Context, key: &[u8]) -> Result<Vec<Id>> {
        let usual_limit = match cx.limits().stream.entries {
            _ if !self.approximate => 0,
            0 => 10_000,
            entries => 100 * entries.min(10_000) as usize,
        };
        let Some((threshold, stream)) = self.threshold.zip(cx.write::<Stream>(key)?) else {
            return Ok(Vec::new());
        };
        let policy = self.policy.unwrap_or_default();
        let whole_blocks = self.approximate && policy == Policy::KeepReferences;
        let effort = (or_unlimited(self.limit.unwrap_or(usual_limit)), whole_blocks);
        let release = |id| policy.release(stream.groups.values_mut(), id);
        let removed = stream.entries.trim(threshold, effort, release);
        if !removed.is_empty() {
            cx.announce(key, "xtrim");
        }
        Ok(removed)
    }

    /// Has replicas remove just the same entries.
    pub fn replicate(&self, cx: &mut Context, key: &[u8], removed: &[Id]) {
        let Some(last) = removed.last() else { return };
        let (strategy, threshold) =
            last.next().map_or(("maxlen", "0".to_owned()), |id| ("minid", id.to_string()));
        let options = [strategy, &threshold, self.policy.unwrap_or_default().name()];
        cx.replicate_as(&[&[b"xtrim", key][..], &options.map(str::as_bytes)].concat());
    }
}
