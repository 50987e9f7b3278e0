//! What a key can hold.

mod hash;
mod ranked;
mod set;
mod sorted_set;

use std::collections::VecDeque;
use std::ops::Range;

pub(crate) use hash::Hash;
pub(crate) use set::Set;
pub(crate) use sorted_set::SortedSet;

pub(crate) type List = VecDeque<Box<[u8]>>;

/// One of the types in [`Value`].
pub(crate) trait Typed: Default {
    /// As `TYPE` reports it.
    const NAME: &str;
    fn from_ref(value: &Value) -> Option<&Self>;
    fn from_mut(value: &mut Value) -> Option<&mut Self>;
    fn into_value(self) -> Value;
}

/// Named members at numbered positions, as scans and random picks see them.
pub(crate) trait Collection: Typed {
    /// What goes with a member: a field's value, or a score.
    type Detail<'a>: Copy
    where
        Self: 'a;

    fn len(&self) -> usize;

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether Redis would still keep it in a small encoding, whose order clients can see.
    /// Otherwise a member never moves to a higher position, which is what a cursor relies on.
    fn is_compact(&self) -> bool;

    fn slice(&self, positions: Range<usize>) -> impl Iterator<Item = (&[u8], Self::Detail<'_>)>;

    fn entries(&self) -> impl Iterator<Item = (&[u8], Self::Detail<'_>)> {
        self.slice(0..self.len())
    }
}

/// The longest member that Redis keeps in a small encoding.
const COMPACT_BYTES: usize = 64;
/// The most members that Redis keeps in a packed set or sorted set.
const COMPACT_MEMBERS: usize = 128;

macro_rules! value_types {
    ($($variant:ident($stored:ty) as $type:ty = $name:literal,)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) enum Value {
            $($variant($stored),)*
        }

        impl Value {
            pub fn type_name(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $name,)*
                }
            }

            /// An emptied collection, whose key must go. An empty string is a value like any other.
            pub fn is_drained(&self) -> bool {
                !matches!(self, Self::String(_)) && match self {
                    $(Self::$variant(inner) => inner.is_empty(),)*
                }
            }
        }

        $(impl Typed for $type {
            const NAME: &str = $name;

            fn from_ref(value: &Value) -> Option<&Self> {
                if let Value::$variant(inner) = value { Some(inner) } else { None }
            }

            fn from_mut(value: &mut Value) -> Option<&mut Self> {
                if let Value::$variant(inner) = value { Some(inner) } else { None }
            }

            fn into_value(self) -> Value {
                Value::$variant(self.into())
            }
        })*
    };
}

// Boxes keep every key's value as small as a string.
value_types! {
    String(Vec<u8>) as Vec<u8> = "string",
    Hash(Hash) as Hash = "hash",
    List(Box<List>) as List = "list",
    Set(Box<Set>) as Set = "set",
    SortedSet(Box<SortedSet>) as SortedSet = "zset",
}

const _: () = assert!(size_of::<Value>() == size_of::<Vec<u8>>());
