use std::ops::Range;

use either::Either;

use super::{COMPACT_BYTES, Collection};
use crate::StableMap;

/// Redis's `hash-max-listpack-entries`.
const COMPACT_FIELDS: usize = 512;

type Table = StableMap<Box<[u8]>, Box<[u8]>>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Hash {
    /// Fields and values in insertion order, each after a byte that gives its length. A lock is
    /// then one small allocation.
    Packed(Box<[u8]>),
    Table(Box<Table>),
}

impl Default for Hash {
    fn default() -> Self {
        Self::Packed(Box::default())
    }
}

impl Hash {
    pub fn get(&self, field: &[u8]) -> Option<&[u8]> {
        match self {
            Self::Packed(bytes) => unpack(bytes).find(|pair| pair.0 == field).map(|pair| pair.1),
            Self::Table(table) => table.get(field).map(|value| &**value),
        }
    }

    /// Tells whether the field is new.
    pub fn insert(&mut self, field: &[u8], value: &[u8]) -> bool {
        let bytes = match self {
            Self::Packed(bytes) => bytes,
            Self::Table(table) => return table.insert(field.into(), value.into()).is_none(),
        };
        let place = locate(bytes, field);
        if field.len().max(value.len()) > COMPACT_BYTES || place == Err(COMPACT_FIELDS) {
            let table = unpack(bytes).map(|(field, value)| (field.into(), value.into())).collect();
            *self = Self::Table(Box::new(table));
            return self.insert(field, value);
        }
        let is_new = place.is_err();
        let Range { start, end } = place.unwrap_or(bytes.len()..bytes.len());
        let (field_length, value_length) = ([field.len() as u8], [value.len() as u8]);
        let parts = [&bytes[..start], &field_length, field, &value_length, value, &bytes[end..]];
        *bytes = parts.concat().into();
        is_new
    }

    /// Tells whether the field was there.
    pub fn remove(&mut self, field: &[u8]) -> bool {
        match self {
            Self::Packed(bytes) => {
                let Ok(Range { start, end }) = locate(bytes, field) else { return false };
                *bytes = [&bytes[..start], &bytes[end..]].concat().into();
                true
            }
            Self::Table(table) => table.swap_remove(field).is_some(),
        }
    }
}

impl Collection for Hash {
    type Detail<'a> = &'a [u8];

    fn len(&self) -> usize {
        match self {
            Self::Packed(bytes) => unpack(bytes).count(),
            Self::Table(table) => table.len(),
        }
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Packed(bytes) => bytes.is_empty(),
            Self::Table(table) => table.is_empty(),
        }
    }

    fn is_compact(&self) -> bool {
        matches!(self, Self::Packed(_))
    }

    fn slice(&self, positions: Range<usize>) -> impl Iterator<Item = (&[u8], &[u8])> {
        match self {
            Self::Packed(bytes) => {
                Either::Left(unpack(bytes).take(positions.end).skip(positions.start))
            }
            Self::Table(table) => {
                Either::Right(table[positions].iter().map(|(field, value)| (&**field, &**value)))
            }
        }
    }
}

fn unpack(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut word = move || {
        let length = *bytes.split_off_first()?;
        bytes.split_off(..usize::from(length))
    };
    std::iter::from_fn(move || Some((word()?, word()?)))
}

/// The bytes that a field and its value occupy, or else the number of fields.
fn locate(bytes: &[u8], wanted: &[u8]) -> Result<Range<usize>, usize> {
    let (mut start, mut fields) = (0, 0);
    for (field, value) in unpack(bytes) {
        let end = start + 2 + field.len() + value.len();
        if field == wanted {
            return Ok(start..end);
        }
        (start, fields) = (end, fields + 1);
    }
    Err(fields)
}
