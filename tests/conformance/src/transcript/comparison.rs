//! How closely a reply must match. The default is exactly.

use std::sync::LazyLock;

use locksim_test_support::Frame;
use regex::{Captures, Regex};

use crate::names::NodeNames;
use crate::reshape::{is_near, shape, sorted};

static INTEGER: LazyLock<Regex> = LazyLock::new(|| Regex::new("-?[0-9]+").unwrap());

#[derive(Default)]
pub(super) struct Comparison {
    pub unordered: bool,
    pub shape_only: bool,
    pub tolerance: Option<u64>,
    /// What matches, or its first group if it has one, becomes `?`.
    pub masks: Vec<Regex>,
    /// Only what matches is kept.
    pub only: Option<Regex>,
}

impl Comparison {
    /// The line that stands for this frame in a transcript.
    pub fn print(&self, mut frame: Frame, names: &NodeNames) -> String {
        if self.unordered && self.only.is_none() {
            frame = sorted(&frame);
        }
        if self.shape_only {
            frame = shape(&frame);
        }
        let text = self.masks.iter().fold(names.normalise(&frame.to_string()), masked);
        let Some(only) = &self.only else { return text };
        let mut parts: Vec<_> = only.find_iter(&text).map(|part| part.as_str()).collect();
        if self.unordered {
            parts.sort_unstable();
        }
        format!("only({})", parts.join(" | "))
    }

    pub fn agrees(&self, expected: &[String], actual: &[String]) -> bool {
        let Some(tolerance) = self.tolerance else { return expected == actual };
        let (expected, actual) = (expected.join("\n"), actual.join("\n"));
        let near = |left: &str, right: &str| match (left.parse(), right.parse()) {
            (Ok(left), Ok(right)) => is_near(left, right, tolerance),
            _ => left == right,
        };
        let mut numbers = INTEGER.find_iter(&expected).zip(INTEGER.find_iter(&actual));
        INTEGER.split(&expected).eq(INTEGER.split(&actual))
            && numbers.all(|(left, right)| near(left.as_str(), right.as_str()))
    }
}

fn masked(text: String, mask: &Regex) -> String {
    let blank = |found: &Captures| {
        let whole = found.get_match();
        let hidden = found.get(1).unwrap_or(whole);
        format!("{}?{}", &text[whole.start()..hidden.start()], &text[hidden.end()..whole.end()])
    };
    mask.replace_all(&text, blank).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tolerance_covers_numbers_but_not_codes_or_text() {
        let comparison = Comparison { tolerance: Some(5), ..Comparison::default() };
        let agrees = |left: &str, right: &str| comparison.agrees(&[left.into()], &[right.into()]);
        assert!(agrees("[100, +OK]", "[95, +OK]"));
        assert!(!agrees("[100, +OK]", "[94, +OK]"));
        assert!(!agrees("100", "\"100\""));
        assert!(!agrees("-1", "-2"));
    }
}
