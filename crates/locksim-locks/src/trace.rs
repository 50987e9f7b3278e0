//! What one command or script did, in a form that is easy to ask about.

use locksim_node::{Brief, Call, Execution};
use locksim_resp::Words;
use locksim_resp::number::parse_int;
use smallvec::SmallVec;

/// One command, by the few words that tell lock operations apart.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    pub name: &'static str,
    pub key: &'a [u8],
    /// The word after the key: a field, a value or a duration.
    pub second: &'a [u8],
    pub third: &'a [u8],
    pub call: Call<'a>,
}

pub(crate) struct Trace<'a> {
    pub steps: SmallVec<[Probe<'a>; 8]>,
    pub request: Call<'a>,
    pub is_script: bool,
}

impl<'a> Probe<'a> {
    #[inline(always)]
    fn new(call: Call<'a>) -> Self {
        let mut words = call.argv.iter().skip(1);
        let mut next = || words.next().unwrap_or_default();
        Self { name: call.command.name, key: next(), second: next(), third: next(), call }
    }

    pub fn int(&self) -> Option<i64> {
        if let Brief::Int(number) = self.call.reply() { Some(number) } else { None }
    }

    pub fn text(&self) -> Option<&'a [u8]> {
        if let Brief::Bulk(text) = self.call.reply() { Some(text) } else { None }
    }

    /// Whether it found nothing.
    pub fn missed(&self) -> bool {
        matches!(self.call.reply(), Brief::Null | Brief::Int(0))
    }

    pub fn hit_wrong_type(&self) -> bool {
        matches!(self.call.reply(), Brief::Error(error) if error.starts_with(b"WRONGTYPE"))
    }

    pub fn sets_expiry(&self) -> bool {
        matches!(self.name, "pexpire" | "expire" | "pexpireat" | "expireat")
    }

    pub fn deletes(&self) -> bool {
        matches!(self.name, "del" | "unlink" | "getdel")
    }

    /// Whether it deletes the key or a field.
    pub fn removes(&self) -> bool {
        self.deletes() || self.name == "hdel"
    }

    pub fn publishes(&self) -> bool {
        matches!(self.name, "publish" | "spublish")
    }

    /// The word after an option of `SET` or `DELEX`; empty if the option is the last word.
    pub fn option(&self, keyword: &str) -> Option<&'a [u8]> {
        let mut words = self.call.argv.iter().skip(if self.name == "set" { 3 } else { 2 });
        words.find(|word| word.eq_ignore_ascii_case(keyword.as_bytes()))?;
        Some(words.next().unwrap_or_default())
    }
}

impl<'a> Trace<'a> {
    /// Calls `visit` with the trace of a request, or with one for each part of a transaction.
    pub fn each_in(execution: &'a Execution, mut visit: impl FnMut(&Self)) {
        let (request, nested) = execution.parts();
        if request.command.name != "exec" {
            return Self::visit(request, nested, &mut visit);
        }
        for part in nested.collect::<Vec<_>>().split_inclusive(is_script) {
            match part.split_last().filter(|(last, _)| is_script(last)) {
                Some((&script, calls)) => Self::visit(script, calls.iter().copied(), &mut visit),
                None => part.iter().for_each(|&call| Self::visit(call, [].into_iter(), &mut visit)),
            }
        }
    }

    /// The steps are filled in place: they are too large to move for every request.
    fn visit(
        request: Call<'a>,
        nested: impl Iterator<Item = Call<'a>>,
        visit: &mut impl FnMut(&Self),
    ) {
        let mut trace = Self { steps: SmallVec::new(), request, is_script: is_script(&request) };
        nested.for_each(|call| trace.steps.push(Probe::new(call)));
        if trace.steps.is_empty() && !trace.is_script {
            trace.steps.push(Probe::new(request));
        }
        visit(&trace);
    }

    fn key_count(&self) -> usize {
        let count = self.request.argv.iter().nth(2).filter(|_| self.is_script).and_then(parse_int);
        count.and_then(|count| count.try_into().ok()).unwrap_or(0)
    }

    /// A script's `KEYS`.
    pub fn keys(&self) -> Words<'a> {
        self.request.argv.iter().skip(3).take(self.key_count()).collect()
    }

    /// A script's `ARGV`.
    pub fn args(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let skipped = if self.is_script { 3 + self.key_count() } else { usize::MAX };
        self.request.argv.iter().skip(skipped)
    }

    pub fn has_number_arg(&self) -> bool {
        self.args().any(|arg| parse_int(arg).is_some())
    }

    pub fn find(&self, name: &str, key: &[u8]) -> Option<&Probe<'a>> {
        self.steps.iter().find(|step| step.name == name && step.key == key)
    }

    pub fn on(&self, key: &[u8]) -> impl Iterator<Item = &Probe<'a>> {
        self.steps.iter().filter(move |step| step.key == key)
    }

    pub fn wrote(&self, key: &[u8]) -> bool {
        self.on(key).any(|step| step.call.replicated)
    }

    pub fn reply(&self) -> Brief<'a> {
        self.request.reply()
    }

    /// Redisson's unlock first looks for the stored result of an earlier try. When there is none,
    /// the request is known not to be a resend of one that worked.
    pub fn checks_latch(&self, lock: &[u8]) -> bool {
        self.steps.first().is_some_and(|step| step.name == "get" && step.key != lock)
    }
}

fn is_script(call: &Call) -> bool {
    matches!(call.command.name, "evalsha" | "eval" | "fcall")
}
