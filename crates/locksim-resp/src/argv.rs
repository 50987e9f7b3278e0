use std::fmt;

use smallvec::SmallVec;

/// The borrowed words of one command; lock scripts fit without an allocation.
pub type Words<'a> = SmallVec<[&'a [u8]; 12]>;

const PREFIX_BYTES: usize = size_of::<u32>();

/// A command and its arguments in one run of bytes: each word follows its length.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Packed<'a>(pub &'a [u8]);

/// [`Packed`] words that it owns.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Argv(Vec<u8>);

impl<'a> Packed<'a> {
    #[inline]
    pub fn write(word: &[u8], out: &mut Vec<u8>) {
        let length = u32::try_from(word.len()).expect("every source bounds a word's size");
        out.extend_from_slice(&length.to_le_bytes());
        out.extend_from_slice(word);
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = &'a [u8]> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let (length, tail) = rest.split_first_chunk()?;
            let (word, tail) = tail.split_at(u32::from_le_bytes(*length) as usize);
            rest = tail;
            Some(word)
        })
    }

    /// Inlined, so that the words are not moved after they are collected.
    #[inline(always)]
    pub fn words(self) -> Words<'a> {
        let mut words = Words::new();
        self.iter().for_each(|word| words.push(word));
        words
    }
}

impl Argv {
    pub fn new<W: AsRef<[u8]>>(words: &[W]) -> Self {
        let size = words.iter().map(|word| PREFIX_BYTES + word.as_ref().len()).sum();
        let mut argv = Self(Vec::with_capacity(size));
        words.iter().for_each(|word| argv.push(word.as_ref()));
        argv
    }

    #[inline]
    pub(crate) fn push(&mut self, word: &[u8]) {
        Packed::write(word, &mut self.0);
    }

    /// Moves the words out, keeping a small buffer for the next command.
    pub(crate) fn take(&mut self) -> Self {
        if self.0.capacity() > 16 * 1024 {
            return std::mem::take(self);
        }
        let taken = self.clone();
        self.0.clear();
        taken
    }

    pub fn packed(&self) -> Packed<'_> {
        Packed(&self.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.packed().iter()
    }

    #[inline(always)]
    pub fn words(&self) -> Words<'_> {
        self.packed().words()
    }

    /// The bytes that the words occupy.
    pub fn size(&self) -> usize {
        self.0.len()
    }
}

impl fmt::Debug for Packed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(|word| word.escape_ascii().to_string())).finish()
    }
}

impl fmt::Debug for Argv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.packed().fmt(f)
    }
}
