//! Finding a command by its name in any case. Each request and each call of a script does it.

use std::hash::{Hash, Hasher};

use indexmap::Equivalent;

/// In lower case.
#[derive(PartialEq, Eq)]
pub(super) struct Name(pub &'static [u8]);

/// A name as a client wrote it.
pub(super) struct Spelling<'a>(pub &'a [u8]);

/// Its length and four of its letters tell nearly all names apart, and take no loop.
impl Hash for Spelling<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        const LOWER_CASE: u32 = u32::from_le_bytes([0x20; 4]);
        if let [first, second, .., last] = *self.0 {
            let letters = u32::from_le_bytes([first, second, self.0[self.0.len() / 2], last]);
            state.write_u64(u64::from(letters | LOWER_CASE) << 8 | self.0.len() as u64);
        }
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Spelling(self.0).hash(state);
    }
}

impl Equivalent<Name> for Spelling<'_> {
    #[inline]
    fn equivalent(&self, name: &Name) -> bool {
        self.0.len() == name.0.len()
            && self.0.iter().zip(name.0).all(|(given, own)| given.to_ascii_lowercase() == *own)
    }
}
