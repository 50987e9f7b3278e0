//! What a key can hold.

use std::collections::VecDeque;

pub(crate) type List = VecDeque<Box<[u8]>>;

/// One of the types in [`Value`].
pub(crate) trait Typed: Default {
    /// As `TYPE` reports it.
    const NAME: &str;
    fn from_ref(value: &Value) -> Option<&Self>;
    fn from_mut(value: &mut Value) -> Option<&mut Self>;
    fn into_value(self) -> Value;
}

macro_rules! value_types {
    ($($variant:ident($type:ty) = $name:literal,)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) enum Value {
            $($variant($type),)*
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
                Value::$variant(self)
            }
        })*
    };
}

value_types! {
    String(Vec<u8>) = "string",
    List(List) = "list",
}
