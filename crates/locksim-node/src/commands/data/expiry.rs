//! Setting and reading keys' deadlines.

use locksim_resp::number::parse_int;

use super::prelude::*;
use crate::Millis;
use crate::errors::NOT_AN_INTEGER;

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

    pub fn named(name: &[u8]) -> Option<Self> {
        match name {
            b"ex" => Some(Self::EX),
            b"px" => Some(Self::PX),
            b"exat" => Some(Self::EXAT),
            b"pxat" => Some(Self::PXAT),
            _ => None,
        }
    }

    fn origin(self, cx: &Context) -> Millis {
        if self.relative { cx.now } else { 0 }
    }

    pub fn deadline(self, cx: &Context, amount: i64) -> Result<Millis> {
        let span = amount.checked_mul(self.unit);
        span.and_then(|span| span.checked_add(self.origin(cx))).ok_or_else(|| invalid_time(cx))
    }

    /// For the commands that write a value, which refuse an amount below one.
    pub fn positive_deadline(self, cx: &Context, amount: &[u8]) -> Result<Millis> {
        match parse_int(amount).ok_or(NOT_AN_INTEGER)? {
            ..=0 => Err(invalid_time(cx)),
            amount => self.deadline(cx, amount),
        }
    }

    fn state(self, cx: &Context, deadline: Millis, rounding: Millis) -> i64 {
        deadline.saturating_sub(self.origin(cx)).saturating_add(rounding) / self.unit
    }

    pub fn rounded_up(self, cx: &Context, deadline: Millis) -> i64 {
        self.state(cx, deadline, self.unit - 1)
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
pub(super) struct Conditions {
    unset: bool,
    set: bool,
    later: bool,
    sooner: bool,
}

impl Conditions {
    /// Tells whether `name` is a condition.
    pub fn accept(&mut self, name: &[u8]) -> bool {
        match name {
            b"nx" => self.unset = true,
            b"xx" => self.set = true,
            b"gt" => self.later = true,
            b"lt" => self.sooner = true,
            _ => return false,
        }
        true
    }

    pub fn count(&self) -> usize {
        [self.unset, self.set, self.later, self.sooner].map(usize::from).iter().sum()
    }

    fn read(mut args: Args) -> Result<Self> {
        let mut only = Self::default();
        while let Some(option) = args.keyword() {
            if !only.accept(option.folded()) {
                return Err(Error::quoting("ERR Unsupported option ", option.raw, ""));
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

    pub fn allow(&self, old: Option<Millis>, new: Millis) -> bool {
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
    Ok(Reply::Int(entry.deadline().map_or(-1, |deadline| form.state(cx, deadline, form.unit / 2))))
}

/// Tells whether the key had a deadline.
pub(super) fn persist(cx: &mut Context, key: &[u8]) -> bool {
    let had_one = cx.entry(key).is_some_and(|entry| entry.deadline().is_some());
    if had_one {
        cx.set_deadline(key, None);
    }
    had_one
}
