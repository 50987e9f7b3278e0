use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

const INLINE_BYTES: usize = 22;

/// The name of a key, a channel or an owner, cheap to copy into the indexes that mention it. A short
/// one lies in place, which spares each lookup in a large table a cache miss.
#[derive(Clone)]
pub struct Key(Storage);

#[derive(Clone)]
enum Storage {
    Inline(u8, [u8; INLINE_BYTES]),
    Shared(Rc<[u8]>),
}

impl From<&[u8]> for Key {
    #[inline]
    fn from(name: &[u8]) -> Self {
        if name.len() > INLINE_BYTES {
            return Self(Storage::Shared(name.into()));
        }
        let mut bytes = [0; INLINE_BYTES];
        bytes[..name.len()].copy_from_slice(name);
        Self(Storage::Inline(name.len() as u8, bytes))
    }
}

impl Default for Key {
    fn default() -> Self {
        [].as_slice().into()
    }
}

impl From<Vec<u8>> for Key {
    fn from(name: Vec<u8>) -> Self {
        name.as_slice().into()
    }
}

impl Deref for Key {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Storage::Inline(length, bytes) => &bytes[..usize::from(*length)],
            Storage::Shared(bytes) => bytes,
        }
    }
}

impl Borrow<[u8]> for Key {
    fn borrow(&self) -> &[u8] {
        self
    }
}

impl AsRef<[u8]> for Key {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl PartialEq for Key {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Storage::Inline(m, a), Storage::Inline(n, b)) => m == n && a == b,
            (Storage::Shared(a), Storage::Shared(b)) => Rc::ptr_eq(a, b) || a == b,
            _ => false,
        }
    }
}

impl Eq for Key {}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.escape_ascii())
    }
}

impl Serialize for Key {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_compares_as_its_bytes_on_either_side_of_the_inline_limit() {
        let sizes = [0, 1, INLINE_BYTES - 1, INLINE_BYTES, INLINE_BYTES + 1];
        let names: Vec<Vec<u8>> = sizes.iter().flat_map(|&n| [vec![0; n], vec![1; n]]).collect();
        for (a, b) in names.iter().flat_map(|a| names.iter().map(move |b| (a, b))) {
            let (first, second) = (Key::from(a.clone()), Key::from(b.clone()));
            assert_eq!((&*first, first == second, first.cmp(&second)), (&**a, a == b, a.cmp(b)));
        }
    }
}
