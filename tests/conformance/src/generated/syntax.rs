//! The notation for what to generate, close to that of Redis's manual.
//!
//! `[a]` is optional, `(a|b)` a choice, `a...` one to three of `a`, and `#a` the same after their
//! count. `<name>` is a term, `<1-9>` a number in that range, and `'(1'` a word as it stands.

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"'[^']*'|\.\.\.|[\[\]()|#]|<[\w-]+>|[^\s\[\]()|]+").unwrap());

pub(super) enum Syntax {
    Word(&'static str),
    Number(RangeInclusive<i64>),
    Row(Vec<Syntax>),
    Choice(Vec<Syntax>),
    Optional(Box<Syntax>),
    Repeated { item: Box<Syntax>, counted: bool },
}

/// Gives the notation that a term stands for.
pub(super) type Glossary<'a> = &'a dyn Fn(&str) -> Syntax;

struct Parser<'a, Tokens: Iterator> {
    tokens: Peekable<Tokens>,
    glossary: Glossary<'a>,
}

impl Syntax {
    pub fn parse(text: &'static str, glossary: Glossary) -> Self {
        let tokens = TOKEN.find_iter(text).map(|token| token.as_str()).peekable();
        let mut parser = Parser { tokens, glossary };
        let syntax = parser.choice();
        assert_eq!(parser.tokens.next(), None, "unbalanced: {text}");
        syntax
    }

    pub fn words(&self, random: &mut Rng) -> Vec<String> {
        let mut words = Vec::new();
        self.expand(random, &mut words);
        words
    }

    fn expand(&self, random: &mut Rng, words: &mut Vec<String>) {
        match self {
            Self::Word(word) => words.push((*word).into()),
            Self::Number(range) => words.push(random.i64(range.clone()).to_string()),
            Self::Row(items) => items.iter().for_each(|item| item.expand(random, words)),
            Self::Choice(items) => items[random.usize(..items.len())].expand(random, words),
            Self::Optional(item) if random.bool() => item.expand(random, words),
            Self::Optional(_) => {}
            Self::Repeated { item, counted } => {
                let count = random.usize(1..=3);
                words.extend(counted.then(|| count.to_string()));
                (0..count).for_each(|_| item.expand(random, words));
            }
        }
    }
}

impl<Tokens: Iterator<Item = &'static str>> Parser<'_, Tokens> {
    fn choice(&mut self) -> Syntax {
        let mut rows = vec![self.row()];
        while self.tokens.next_if_eq(&"|").is_some() {
            rows.push(self.row());
        }
        Syntax::Choice(rows)
    }

    fn row(&mut self) -> Syntax {
        let mut items = Vec::new();
        while self.tokens.peek().is_some_and(|token| !["|", ")", "]"].contains(token)) {
            let counted = self.tokens.next_if_eq(&"#").is_some();
            let item = self.item();
            let repeated = counted || self.tokens.next_if_eq(&"...").is_some();
            items.push(if repeated {
                Syntax::Repeated { item: item.into(), counted }
            } else {
                item
            });
        }
        Syntax::Row(items)
    }

    fn item(&mut self) -> Syntax {
        let token = self.tokens.next().expect("something follows a #");
        let inside = || &token[1..token.len() - 1];
        match token.as_bytes() {
            b"(" => self.group(")"),
            b"[" => Syntax::Optional(self.group("]").into()),
            [b'\'', ..] => Syntax::Word(inside()),
            [b'<', .., b'>'] => range(inside()).unwrap_or_else(|| (self.glossary)(inside())),
            _ => Syntax::Word(token),
        }
    }

    fn group(&mut self, end: &str) -> Syntax {
        let inside = self.choice();
        assert_eq!(self.tokens.next(), Some(end));
        inside
    }
}

fn range(text: &str) -> Option<Syntax> {
    let (low, high) = text.split_once('-')?;
    Some(Syntax::Number(low.parse().ok()?..=high.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn language(text: &'static str) -> Vec<String> {
        let (syntax, mut random) = (Syntax::parse(text, &|_| Syntax::Word("t")), Rng::with_seed(1));
        let lines: BTreeSet<_> = (0..200).map(|_| syntax.words(&mut random).join(" ")).collect();
        lines.into_iter().collect()
    }

    #[test]
    fn each_notation_gives_all_its_forms_and_no_other() {
        assert_eq!(language("a [b|'(c']"), ["a", "a (c", "a b"]);
        assert_eq!(language("<term>..."), ["t", "t t", "t t t"]);
        assert_eq!(language("#(a b)"), ["1 a b", "2 a b a b", "3 a b a b a b"]);
        assert_eq!(language("<8-9>"), ["8", "9"]);
    }
}
