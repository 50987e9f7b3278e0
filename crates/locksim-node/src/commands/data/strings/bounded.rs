//! `INCREX`: an increment with bounds and a deadline, as rate limiters want it.

use locksim_resp::number::parse_int;
use rustc_apfloat::Float;

use super::edits::replace;
use super::string;
use crate::Millis;
use crate::commands::data::expiry::{Form, persist};
use crate::commands::data::float::{LongDouble, format_long_double, parse_long_double};
use crate::commands::data::prelude::*;
use crate::errors::{NOT_A_FLOAT, NOT_AN_INTEGER};

#[derive(Default)]
struct Options<'a> {
    /// Whether it is a float, and its text.
    increment: Option<(bool, &'a [u8])>,
    lower: Option<&'a [u8]>,
    upper: Option<&'a [u8]>,
    saturate: bool,
    expiry: Option<(Form, &'a [u8])>,
    only_if_lasting: bool,
    persist: bool,
}

impl<'a> Options<'a> {
    fn read(mut args: Args<'a>) -> Result<Self> {
        let mut options = Self::default();
        while let Some(option) = args.keyword() {
            let open = options.expiry.is_none() && !options.persist;
            match option.folded() {
                name @ (b"byint" | b"byfloat") if options.increment.is_none() => {
                    let (is_float, text) = (name == b"byfloat", args.word()?);
                    if is_float {
                        _ = read_increment::<LongDouble>(text)?;
                    } else {
                        _ = read_increment::<i128>(text)?;
                    }
                    options.increment = Some((is_float, text));
                }
                b"lbound" if options.lower.is_none() => options.lower = Some(args.word()?),
                b"ubound" if options.upper.is_none() => options.upper = Some(args.word()?),
                b"saturate" if !options.saturate => options.saturate = true,
                b"enx" if !options.only_if_lasting && !options.persist => {
                    options.only_if_lasting = true;
                }
                b"persist" if open && !options.only_if_lasting => options.persist = true,
                name if open => {
                    options.expiry = Some((Form::named(name).ok_or(SYNTAX)?, args.word()?));
                }
                _ => return Err(SYNTAX),
            }
        }
        Ok(options)
    }

    /// The increment and the two bounds.
    fn numbers<N: Number>(&self) -> Result<[N; 3]> {
        let increment = read_increment(self.increment.map_or(b"1", |(_, text)| text))?;
        let lower = self.lower.map_or(Ok(N::limits().0), |text| read("LBOUND", text))?;
        let upper = self.upper.map_or(Ok(N::limits().1), |text| read("UBOUND", text))?;
        if lower > upper {
            return Err(Error::new("ERR LBOUND can't be greater than UBOUND"));
        }
        Ok([increment, lower, upper])
    }

    fn deadline(&self, cx: &Context) -> Result<Option<Millis>> {
        if self.only_if_lasting && self.expiry.is_none() {
            return Err(Error::new("ERR ENX flag requires an expiration"));
        }
        self.expiry.map(|(form, amount)| form.positive_deadline(cx, amount)).transpose()
    }
}

fn read<N: Number>(name: &str, text: &[u8]) -> Result<N> {
    N::parse(text).ok_or_else(|| format!("ERR {name} is {}", N::FLAW).into())
}

fn read_increment<N: Number>(text: &[u8]) -> Result<N> {
    let finite = Some(read::<N>("Increment", text)?).filter(|number| !number.is_infinite());
    finite.ok_or(Error::new("ERR BYFLOAT increment cannot be Infinity"))
}

/// A type with room beyond its limits, so that a sum can be compared with them.
trait Number: Copy + PartialOrd {
    const FLAW: &str;
    const MALFORMED: Error;
    const EVENT: &str;
    fn limits() -> (Self, Self);
    fn parse(text: &[u8]) -> Option<Self>;
    fn is_infinite(self) -> bool;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn text(self) -> String;
    fn reply(self) -> Reply;
}

impl Number for i128 {
    const FLAW: &str = "not an integer or out of range";
    const MALFORMED: Error = NOT_AN_INTEGER;
    const EVENT: &str = "incrby";

    fn limits() -> (Self, Self) {
        (i64::MIN.into(), i64::MAX.into())
    }
    fn parse(text: &[u8]) -> Option<Self> {
        parse_int(text).map(Self::from)
    }
    fn is_infinite(self) -> bool {
        false
    }
    fn plus(self, other: Self) -> Self {
        self + other
    }
    fn minus(self, other: Self) -> Self {
        self - other
    }
    fn text(self) -> String {
        self.to_string()
    }
    fn reply(self) -> Reply {
        Reply::count(self)
    }
}

impl Number for LongDouble {
    const FLAW: &str = "not a valid float";
    const MALFORMED: Error = NOT_A_FLOAT;
    const EVENT: &str = "incrbyfloat";

    fn limits() -> (Self, Self) {
        (-Self::largest(), Self::largest())
    }
    fn parse(text: &[u8]) -> Option<Self> {
        parse_long_double(text).ok()
    }
    fn is_infinite(self) -> bool {
        Float::is_infinite(self)
    }
    fn plus(self, other: Self) -> Self {
        (self + other).value
    }
    fn minus(self, other: Self) -> Self {
        (self - other).value
    }
    fn text(self) -> String {
        format_long_double(self)
    }
    fn reply(self) -> Reply {
        Reply::Decimal(self.text())
    }
}

pub(super) fn increment(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, options) = (args.word()?, Options::read(args)?);
    match options.increment {
        Some((true, _)) => apply::<LongDouble>(cx, key, &options),
        _ => apply::<i128>(cx, key, &options),
    }
}

fn apply<N: Number>(cx: &mut Context, key: &[u8], options: &Options) -> Result<Reply> {
    let ([increment, lower, upper], deadline) = (options.numbers::<N>()?, options.deadline(cx)?);
    let old = N::parse(string(cx, key)?.unwrap_or(b"0")).ok_or(N::MALFORMED)?;
    if old.is_infinite() {
        return Err(Error::new("ERR value cannot be Infinity"));
    }
    let sum = old.plus(increment);
    let crossed = (sum > upper).then_some(upper).or((sum < lower).then_some(lower));
    if (crossed.is_some() || sum.is_infinite()) && !options.saturate {
        return Ok(Reply::Array(vec![old.reply(), old.minus(old).reply()]));
    }
    let (new, (least, most)) = (crossed.unwrap_or(sum), N::limits());
    let applied = new.minus(old);
    if !(least..=most).contains(&applied) {
        return Err(Error::new("ERR applied increment would overflow"));
    }
    let expires = cx.entry(key).is_some_and(|entry| entry.deadline().is_some());
    let deadline = deadline.filter(|_| !(options.only_if_lasting && expires));
    save(cx, key, new, deadline, options.persist)?;
    Ok(Reply::Array(vec![new.reply(), applied.reply()]))
}

fn save<N: Number>(
    cx: &mut Context,
    key: &[u8],
    value: N,
    deadline: Option<Millis>,
    lasting: bool,
) -> Result<()> {
    if deadline.is_none_or(|deadline| deadline > cx.now) {
        replace(cx, key, &value.text(), N::EVENT)?;
    }
    if deadline.is_some() {
        cx.set_deadline(key, deadline);
    } else if lasting {
        persist(cx, key);
    }
    Ok(())
}
