//! What a family of commands declares.

use locksim_test_support::Frame;

use crate::reshape::{is_near, shape, sorted};

pub(super) struct Family {
    /// What `<key>` mostly stands for. Now and then it is another family's key.
    pub keys: &'static [&'static str],
    /// Fills some of those keys before a sequence.
    pub setup: &'static [&'static str],
    /// Reads a key's whole value after a sequence: the key follows the first word.
    pub reader: Form,
    /// Its own terms, beside the common ones.
    pub terms: &'static [(&'static str, &'static str)],
    pub forms: &'static [Form],
}

/// One way to call a command, in the notation of [`super::syntax`]. Several commands that must
/// stay together are separated by ` ; `.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub syntax: &'static str,
    pub likeness: Likeness,
    pub may_block: bool,
    pub may_garble: bool,
}

/// How closely two replies must agree.
#[derive(Clone, Copy, Debug)]
pub(super) enum Likeness {
    Exact,
    Unordered,
    Shape,
    Near(u64),
}

pub(super) const fn exact(syntax: &'static str) -> Form {
    Form { syntax, likeness: Likeness::Exact, may_block: false, may_garble: true }
}

pub(super) const fn unordered(syntax: &'static str) -> Form {
    Form { likeness: Likeness::Unordered, ..exact(syntax) }
}

/// For random replies: only types, lengths and errors count.
pub(super) const fn shaped(syntax: &'static str) -> Form {
    Form { likeness: Likeness::Shape, ..exact(syntax) }
}

/// For readings of a clock, whose integers may differ by `tolerance`.
pub(super) const fn near(tolerance: u64, syntax: &'static str) -> Form {
    Form { likeness: Likeness::Near(tolerance), ..exact(syntax) }
}

impl Form {
    /// Only ever sent in a transaction or a script, where it cannot block.
    pub const fn blocking(self) -> Self {
        Self { may_block: true, ..self }
    }

    /// Never garbled, as another argument could make the outcome random.
    pub const fn intact(self) -> Self {
        Self { may_garble: false, ..self }
    }
}

impl Likeness {
    pub fn holds(self, left: &Frame, right: &Frame) -> bool {
        match (self, left, right) {
            _ if left == right => true,
            (Self::Unordered, ..) => sorted(left) == sorted(right),
            (Self::Shape, ..) => shape(left) == shape(right),
            (Self::Near(most), &Frame::Integer(a), &Frame::Integer(b)) => is_near(a, b, most),
            (Self::Near(_), Frame::Array(a), Frame::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.holds(a, b))
            }
            (Self::Near(_), Frame::Map(a), Frame::Map(b)) => {
                a.len() == b.len()
                    && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && self.holds(&a.1, &b.1))
            }
            _ => false,
        }
    }
}
