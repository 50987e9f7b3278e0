//! The `FIELDS` block of the newer hash commands, and the options around it.

use crate::Millis;
use crate::args::Keyword;
use crate::commands::data::expiry::{Form, invalid_time};
use crate::commands::data::prelude::*;
use crate::errors::wrong_arity;

/// The latest deadline that Redis can give a field.
const LAST_DEADLINE: Millis = (1 << 46) - 1;

pub(super) fn read_deadline(cx: &Context, args: &mut Args, form: Form) -> Result<Millis> {
    let amount = args.int()?;
    if amount < 0 {
        return Err(Error::new("ERR invalid expire time, must be >= 0"));
    }
    let deadline = form.deadline(cx, amount)?;
    if deadline > LAST_DEADLINE { Err(invalid_time(cx)) } else { Ok(deadline) }
}

/// A block that must be all of the remaining arguments.
pub(super) fn read_alone<'a>(mut args: Args<'a>) -> Result<&'a [&'a [u8]]> {
    args.choice(&[("fields", ())]).map_err(|_| {
        Error::new("ERR Mandatory argument FIELDS is missing or not at the right position")
    })?;
    if args.at_least(1, "ERR Number of fields must be a positive integer")? != args.len() {
        return Err(Error::new("ERR The `numfields` parameter must match the number of arguments"));
    }
    Ok(args.rest())
}

/// Finds the block among options in any order. `option` tells whether it knows a word.
pub(super) fn read_among_options<'a>(
    mut args: Args<'a>,
    block: impl Fn(&mut Args<'a>) -> Result<Option<&'a [&'a [u8]]>>,
    mut option: impl FnMut(&[u8], &mut Args) -> Result<bool>,
) -> Result<&'a [&'a [u8]]> {
    let mut fields = None;
    while let Some(word) = args.optional().map(Keyword::new) {
        if word.folded() == b"fields" && fields.is_some() {
            return Err(Error::new("ERR FIELDS keyword specified multiple times"));
        } else if word.folded() == b"fields" {
            fields = Some(block(&mut args)?.ok_or(Error::new("ERR wrong number of arguments"))?);
        } else if !option(word.folded(), &mut args)? {
            return Err(Error::quoting("ERR unknown argument: ", word.raw, ""));
        }
    }
    fields.ok_or(Error::new("ERR missing FIELDS argument"))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lifetime {
    Keep,
    Persist,
    Until(Millis),
}

/// The arguments of `HSETEX`, which has values, and of `HGETEX`.
#[derive(Default)]
pub(super) struct Options<'a> {
    pub words: &'a [&'a [u8]],
    pub lifetime: Option<Lifetime>,
    pub must_exist: Option<bool>,
}

impl<'a> Options<'a> {
    pub fn read(cx: &Context, args: Args<'a>, with_values: bool) -> Result<Self> {
        let block = |args: &mut Args<'a>| {
            if args.is_empty() {
                return Err(wrong_arity(cx.command.name));
            }
            let count = args.small_count("ERR invalid number of fields")?;
            Ok(args.take(count * (1 + usize::from(with_values))))
        };
        let mut options = Self::default();
        let option = |name: &[u8], args: &mut Args| options.accept(cx, name, args, with_values);
        options.words = read_among_options(args, block, option)?;
        Ok(options)
    }

    fn accept(&mut self, cx: &Context, name: &[u8], args: &mut Args, sets: bool) -> Result<bool> {
        if sets && matches!(name, b"fnx" | b"fxx") {
            let clash = Error::new("ERR Only one of FXX or FNX arguments can be specified");
            return self.must_exist.replace(name == b"fxx").map_or(Ok(true), |_| Err(clash));
        }
        let (bare_name, bare) =
            if sets { ("KEEPTTL", Lifetime::Keep) } else { ("PERSIST", Lifetime::Persist) };
        let form = Form::named(name);
        if form.is_none() && !name.eq_ignore_ascii_case(bare_name.as_bytes()) {
            return Ok(false);
        }
        if self.lifetime.is_some() {
            let choices = format!("EX, PX, EXAT, PXAT or {bare_name}");
            return Err(format!("ERR Only one of {choices} arguments can be specified").into());
        }
        self.lifetime = Some(match form {
            Some(_) if args.is_empty() => return Err(Error::new("ERR missing expire time")),
            Some(form) => Lifetime::Until(read_deadline(cx, args, form)?),
            None => bare,
        });
        Ok(true)
    }
}
