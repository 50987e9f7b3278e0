//! `ZADD` and `ZINCRBY`.

use crate::args::Keyword;
use crate::commands::data::float::parse_double;
use crate::commands::data::prelude::*;
use crate::value::SortedSet;

#[derive(Default)]
struct Options {
    only_new: bool,
    only_existing: bool,
    only_greater: bool,
    only_less: bool,
    count_updates: bool,
    increment: bool,
}

impl Options {
    fn read(args: &mut Args, increment: bool) -> Self {
        let mut options = Self { increment, ..Self::default() };
        while let Some(word) = args.rest().first() {
            match Keyword::new(word).folded() {
                b"nx" => options.only_new = true,
                b"xx" => options.only_existing = true,
                b"gt" => options.only_greater = true,
                b"lt" => options.only_less = true,
                b"ch" => options.count_updates = true,
                b"incr" => options.increment = true,
                _ => break,
            }
            args.optional();
        }
        options
    }

    fn check(&self, members: usize) -> Result<()> {
        let exclusive = [self.only_new, self.only_greater, self.only_less];
        let fault = if self.only_new && self.only_existing {
            "ERR XX and NX options at the same time are not compatible"
        } else if exclusive.into_iter().filter(|&given| given).count() > 1 {
            "ERR GT, LT, and/or NX options at the same time are not compatible"
        } else if self.increment && members > 1 {
            "ERR INCR option supports a single increment-element pair"
        } else {
            return Ok(());
        };
        Err(Error::new(fault))
    }

    /// The score that a member gets, unless a condition stands in the way.
    fn new_score(&self, old: Option<f64>, given: f64) -> Result<Option<f64>> {
        let Some(old) = old else { return Ok((!self.only_existing).then_some(given)) };
        let new = if self.increment { old + given } else { given };
        if new.is_nan() && !self.only_new {
            return Err(Error::new("ERR resulting score is not a number (NaN)"));
        }
        let barred = (self.only_greater && new <= old) || (self.only_less && new >= old);
        Ok((!self.only_new && !barred).then_some(new))
    }
}

pub(crate) fn add(cx: &mut Context, mut args: Args, increment: bool) -> Result<Reply> {
    let key = args.word()?;
    let options = Options::read(&mut args, increment);
    let pairs = args.pairs().filter(|pairs| !pairs.is_empty()).ok_or(SYNTAX)?;
    options.check(pairs.len())?;
    let entries = pairs.iter().map(|&[score, member]| Ok((member, parse_double(score)?)));
    apply(cx, key, &entries.collect::<Result<Vec<_>>>()?, &options)
}

fn apply(
    cx: &mut Context,
    key: &[u8],
    entries: &[(&[u8], f64)],
    options: &Options,
) -> Result<Reply> {
    let (mut added, mut changed, mut last) = (0_usize, 0, None);
    if !options.only_existing || cx.exists(key) {
        let packing = cx.limits().sorted_set;
        let set = cx.write_or_create::<SortedSet>(key)?;
        for &(member, given) in entries {
            let old = set.score(member);
            last = options.new_score(old, given)?;
            if let Some(new) = last.filter(|_| last != old) {
                set.insert(member, new, packing);
                (added, changed) = (added + usize::from(old.is_none()), changed + 1);
            }
        }
    }
    if changed > 0 {
        cx.announce(key, if options.increment { "zincr" } else { "zadd" });
    }
    Ok(if options.increment {
        last.map_or(Reply::Null, Reply::Double)
    } else {
        Reply::count(if options.count_updates { changed } else { added })
    })
}
