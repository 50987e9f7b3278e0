//! From random numbers to requests.

use std::sync::LazyLock;

use fastrand::Rng;

use super::families::{ALL, COMMON_TERMS};
use super::form::{Family, Form, Likeness};
use super::syntax::Syntax;

/// None is a small positive number, which as a time to live would race with the comparison.
const GARBAGE: [&str; 11] = [
    "",
    "junk",
    "0",
    "-1",
    "1.5",
    " 1",
    "nan",
    "-inf",
    "9223372036854775807",
    "9223372036854775808",
    "-9223372036854775808",
];
const SCRIPTS: [[&str; 2]; 5] = [
    ["EVAL", "return redis.call(unpack(ARGV))"],
    ["EVAL", "return redis.pcall(unpack(ARGV))"],
    ["EVAL", "redis.setresp(3) return redis.call(unpack(ARGV))"],
    ["EVAL", "#!lua\nreturn redis.call(unpack(ARGV))"],
    ["EVAL_RO", "return redis.call(unpack(ARGV))"],
];

/// Each family's forms, parsed.
static FORMS: LazyLock<Vec<Vec<(Form, Syntax)>>> = LazyLock::new(|| {
    let parsed = |family: &Family| {
        family.forms.iter().map(|&form| (form, parse(family, form.syntax))).collect()
    };
    ALL.iter().map(parsed).collect()
});

#[derive(Clone, Debug)]
pub(super) struct Request {
    pub words: Vec<String>,
    pub likeness: Likeness,
}

impl Request {
    pub fn exact(line: &str) -> Self {
        Self { words: line.split(' ').map(Into::into).collect(), likeness: Likeness::Exact }
    }
}

fn parse(family: &Family, text: &'static str) -> Syntax {
    Syntax::parse(text, &|name| {
        if name == "key" {
            let among = |keys: &[&'static str]| keys.iter().map(|&key| Syntax::Word(key)).collect();
            let own = (0..5).map(|_| Syntax::Choice(among(family.keys)));
            let any = Syntax::Choice(ALL.iter().flat_map(|other| among(other.keys)).collect());
            return Syntax::Choice(own.chain([any]).collect());
        }
        let term = family.terms.iter().chain(COMMON_TERMS).find(|(term, _)| *term == name);
        parse(family, term.unwrap_or_else(|| panic!("<{name}> is not defined")).1)
    })
}

/// The steps, after the setup of the family at `focus` and of those whose keys they name.
pub(super) fn body(focus: usize, seeds: &[u64]) -> Vec<Request> {
    let steps = steps(focus, seeds);
    let keys = steps.iter().flat_map(|step| &step.words).filter(|word| word.starts_with("{b}"));
    let keys: Vec<&String> = keys.collect();
    let is_named = |line: &&str| keys.iter().any(|key| line.contains(*key));
    let needed =
        ALL.iter().enumerate().filter(|&(at, it)| at == focus || it.setup.iter().any(is_named));
    let setup = needed.flat_map(|(_, family)| family.setup).map(|line| Request::exact(line));
    setup.chain(steps.iter().cloned()).collect()
}

/// One step for each seed, most of them from the family at `focus`.
fn steps(focus: usize, seeds: &[u64]) -> Vec<Request> {
    let step = |&seed: &u64| {
        let mut random = Rng::with_seed(seed);
        let forms = &FORMS[if random.u8(..4) > 0 { focus } else { random.usize(..ALL.len()) }];
        let (form, syntax) = &forms[random.usize(..forms.len())];
        requests(*form, syntax.words(&mut random), &mut random)
    };
    seeds.iter().flat_map(step).collect()
}

/// Reads back what a sequence did to a family's keys.
pub(super) fn inspection(focus: usize) -> impl Iterator<Item = Request> {
    let Family { keys, reader, .. } = ALL[focus];
    let (name, options) = reader.syntax.split_once(' ').unwrap_or((reader.syntax, ""));
    keys.iter().flat_map(move |key| {
        let ask = |line: String, likeness| Request { likeness, ..Request::exact(line.trim()) };
        [
            ask(format!("{name} {key} {options}"), reader.likeness),
            ask(format!("TTL {key}"), Likeness::Near(20)),
        ]
    })
}

fn requests(form: Form, mut words: Vec<String>, random: &mut Rng) -> Vec<Request> {
    let request = |words| Request { words, likeness: form.likeness };
    if words.iter().any(|word| word == ";") {
        return words.split(|word| word == ";").map(|words| request(words.to_vec())).collect();
    }
    let is_garbled = form.may_garble && random.u8(..5) == 0;
    if is_garbled {
        garble(&mut words, random);
    }
    match random.u8(..if form.may_block { 2 } else { 12 }) {
        0 => vec![Request::exact("MULTI"), request(words), Request::exact("EXEC")],
        1 => {
            let call = SCRIPTS[random.usize(..SCRIPTS.len())].into_iter().chain(["0"]);
            vec![request(call.map(Into::into).chain(words).collect())]
        }
        2 if random.bool() => {
            // Redis gives no flags for the keys that follow a malformed count.
            let asked = if is_garbled { "COMMAND GETKEYS" } else { "COMMAND GETKEYSANDFLAGS" };
            let mut inquiry = Request::exact(asked);
            inquiry.words.extend(words);
            vec![inquiry]
        }
        _ => vec![request(words)],
    }
}

/// Spoils one argument, or the number of them.
fn garble(words: &mut Vec<String>, random: &mut Rng) {
    let garbage = GARBAGE[random.usize(..GARBAGE.len())].to_owned();
    let at = random.usize(1..=words.len());
    match random.u8(..6) {
        _ if at == words.len() => words.push(garbage),
        0 => words.truncate(at),
        1 => words[at] = words[at].to_lowercase(),
        _ => words[at] = garbage,
    }
}
