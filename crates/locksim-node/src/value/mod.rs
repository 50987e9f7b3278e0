//! What a key can hold.

mod hash;
mod limits;
mod list;
mod ranked;
mod serial;
mod set;
mod sorted_set;
pub(crate) mod stream;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use hash::Hash;
pub(crate) use limits::{Limits, Packing};
pub(crate) use list::List;
use serde::{Deserialize, Serialize};
pub(crate) use set::Set;
pub(crate) use sorted_set::SortedSet;
use stream::Stream;

use crate::Millis;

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

    fn deadline(&self, _member: &[u8]) -> Option<Millis> {
        None
    }

    fn entries(&self) -> impl Iterator<Item = (&[u8], Self::Detail<'_>)> {
        self.slice(0..self.len())
    }
}

impl Value {
    /// About the bytes that it occupies. It takes constant time, and is the same on any machine.
    pub fn size(&self) -> usize {
        match self {
            Self::String(bytes) => bytes.len(),
            Self::Hash(hash) => hash.size(),
            Self::List(list) => list.size(),
            Self::Set(set) => set.size(),
            Self::SortedSet(set) => set.size(),
            Self::Stream(stream) => stream.size(),
        }
    }

    /// An emptied collection, whose key must go.
    pub fn is_drained(&self) -> bool {
        match self {
            Self::String(_) | Self::Stream(_) => false,
            Self::Hash(hash) => hash.is_empty(),
            Self::List(list) => list.is_empty(),
            Self::Set(set) => set.is_empty(),
            Self::SortedSet(set) => set.is_empty(),
        }
    }

    pub fn next_field_deadline(&self) -> Option<Millis> {
        Hash::from_ref(self)?.deadlines()?.earliest()
    }
}

macro_rules! value_types {
    ($($variant:ident($stored:ty) as $type:ty = $name:literal,)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub(crate) enum Value {
            $($variant($stored),)*
        }

        impl Value {
            pub fn type_name(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $name,)*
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

// Boxes keep every key's value as small as a string. Dumps number the types in this order.
value_types! {
    String(Vec<u8>) as Vec<u8> = "string",
    Hash(Hash) as Hash = "hash",
    List(Box<List>) as List = "list",
    Set(Box<Set>) as Set = "set",
    SortedSet(Box<SortedSet>) as SortedSet = "zset",
    Stream(Box<Stream>) as Stream = "stream",
}

const _: () = assert!(size_of::<Value>() == size_of::<Vec<u8>>());
