//! Setting and reading keys' deadlines.

use super::prelude::*;
use crate::Millis;

/// How a command states a deadline.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Form {
    unit: Millis,
    relative: bool,
}

impl Form {
    pub const EX: Self = Self { unit: 1000, relative: true };
    pub const PX: Self = Self { unit: 1, relative: true };
    pub const EXAT: Self = Self { unit: 1000, relative: false };
    pub const PXAT: Self = Self { unit: 1, relative: false };

    fn origin(self, cx: &Context) -> Millis {
        if self.relative { cx.now } else { 0 }
    }

    pub fn deadline(self, cx: &Context, amount: i64) -> Result<Millis> {
        let span = amount.checked_mul(self.unit);
        span.and_then(|span| span.checked_add(self.origin(cx))).ok_or_else(|| invalid_time(cx))
    }
}

pub(super) fn invalid_time(cx: &Context) -> Error {
    format!("ERR invalid expire time in '{}' command", cx.command.name).into()
}

pub(super) fn commands() -> Vec<Command> {
    let setter = |name, handler| command(name, -3, FAST_WRITE, Keys::ONE, handler);
    let getter = |name, handler| command(name, 2, FAST_READ, Keys::ONE, handler);
    vec![
        setter("expire", |cx, args| expire(cx, args, Form::EX)),
        setter("pexpire", |cx, args| expire(cx, args, Form::PX)),
        setter("expireat", |cx, args| expire(cx, args, Form::EXAT)),
        setter("pexpireat", |cx, args| expire(cx, args, Form::PXAT)),
        getter("ttl", |cx, args| report(cx, args, Form::EX)).tips(VARIES),
        getter("pttl", |cx, args| report(cx, args, Form::PX)).tips(VARIES),
        getter("expiretime", |cx, args| report(cx, args, Form::EXAT)),
        getter("pexpiretime", |cx, args| report(cx, args, Form::PXAT)),
        command("persist", 2, FAST_WRITE, Keys::ONE, |cx, mut args| {
            Ok(Reply::count(persist(cx, args.word()?)))
        }),
    ]
}

/// `NX`, `XX`, `GT` and `LT`.
#[derive(Default)]
struct Conditions {
    unset: bool,
    set: bool,
    later: bool,
    sooner: bool,
}

impl Conditions {
    fn read(mut args: Args) -> Result<Self> {
        let mut only = Self::default();
        while let Some(option) = args.keyword() {
            match option.folded() {
                b"nx" => only.unset = true,
                b"xx" => only.set = true,
                b"gt" => only.later = true,
                b"lt" => only.sooner = true,
                _ => return Err(Error::quoting("ERR Unsupported option ", option.raw, "")),
            }
        }
        let clash = if only.unset && (only.set || only.later || only.sooner) {
            "NX and XX, GT or LT"
        } else if only.later && only.sooner {
            "GT and LT"
        } else {
            return Ok(only);
        };
        Err(format!("ERR {clash} options at the same time are not compatible").into())
    }

    fn allow(&self, old: Option<Millis>, new: Millis) -> bool {
        match old {
            None => !self.set && !self.later,
            Some(old) => !self.unset && (!self.later || new > old) && (!self.sooner || new < old),
        }
    }
}

fn expire(cx: &mut Context, mut args: Args, form: Form) -> Result<Reply> {
    let (key, amount) = (args.word()?, args.int());
    let conditions = Conditions::read(args)?;
    let deadline = form.deadline(cx, amount?)?;
    let allowed = cx.entry(key).is_some_and(|entry| conditions.allow(entry.deadline(), deadline));
    if allowed {
        cx.set_deadline(key, Some(deadline));
    }
    Ok(Reply::count(allowed))
}

fn report(cx: &mut Context, mut args: Args, form: Form) -> Result<Reply> {
    let Some(entry) = cx.entry(args.word()?) else { return Ok(Reply::Int(-2)) };
    Ok(Reply::Int(entry.deadline().map_or(-1, |deadline| {
        deadline.saturating_sub(form.origin(cx)).saturating_add(form.unit / 2) / form.unit
    })))
}

/// Tells whether the key had a deadline.
pub(super) fn persist(cx: &mut Context, key: &[u8]) -> bool {
    let had_one = cx.entry(key).is_some_and(|entry| entry.deadline().is_some());
    if had_one {
        cx.set_deadline(key, None);
    }
    had_one
}
