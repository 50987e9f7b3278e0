use std::ops::Range;

use either::Either;

use super::{Collection, Packing};
use crate::deadlines::Deadlines;
use crate::{Key, Millis, StableMap};

#[derive(Clone, Debug)]
pub(crate) enum Hash {
    /// Fields and values in insertion order, each after a byte that gives its length. A lock is
    /// then one small allocation.
    Packed(Box<[u8]>),
    Table(Box<Table>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    fields: StableMap<Key, Key>,
    deadlines: Deadlines<Key>,
    /// Of the fields and their values.
    bytes: usize,
    /// While Redis would pack it, fields with deadlines come first, earliest first.
    outgrew_compact: bool,
}

impl Default for Hash {
    fn default() -> Self {
        Self::Packed(Box::default())
    }
}

impl Hash {
    pub fn size(&self) -> usize {
        const FIELD_OVERHEAD: usize = 64;
        const DEADLINE_OVERHEAD: usize = 96;
        match self {
            Self::Packed(bytes) => bytes.len(),
            Self::Table(table) => {
                let Table { fields, deadlines, bytes, .. } = &**table;
                bytes + fields.len() * FIELD_OVERHEAD + deadlines.len() * DEADLINE_OVERHEAD
            }
        }
    }

    pub fn get(&self, field: &[u8]) -> Option<&[u8]> {
        match self {
            Self::Packed(bytes) => unpack(bytes).find(|pair| pair.0 == field).map(|pair| pair.1),
            Self::Table(table) => table.fields.get(field).map(|value| &**value),
        }
    }

    /// Tells whether the field is new. An old one keeps its deadline.
    pub fn insert(&mut self, field: &[u8], value: &[u8], packing: Packing) -> bool {
        let longest = field.len().max(value.len());
        if let Self::Packed(bytes) = self
            && longest <= u8::MAX.into()
            && let place = locate(bytes, field)
            && packing.holds(place.as_ref().err().map_or(0, |fields| fields + 1), longest)
        {
            let is_new = place.is_err();
            let Range { start, end } = place.unwrap_or(bytes.len()..bytes.len());
            let size = 2 + field.len() + value.len();
            if size == end - start {
                bytes[end - value.len()..end].copy_from_slice(value);
            } else {
                let mut new = Vec::with_capacity(bytes.len() - (end - start) + size);
                new.extend_from_slice(&bytes[..start]);
                for word in [field, value] {
                    new.push(word.len() as u8);
                    new.extend_from_slice(word);
                }
                new.extend_from_slice(&bytes[end..]);
                *bytes = new.into();
            }
            return is_new;
        }
        let table = self.unpacked();
        let old = table.fields.insert(field.into(), value.into());
        table.bytes += field.len() + value.len();
        table.bytes -= old.as_ref().map_or(0, |old| field.len() + old.len());
        table.outgrew_compact |= !packing.holds(table.fields.len(), longest);
        old.is_none()
    }

    fn unpacked(&mut self) -> &mut Table {
        match self {
            Self::Table(table) => table,
            Self::Packed(bytes) => {
                let fields = unpack(bytes).map(|pair| (pair.0.into(), pair.1.into())).collect();
                let bytes = unpack(bytes).map(|pair| pair.0.len() + pair.1.len()).sum();
                *self = Self::Table(Box::new(Table { fields, bytes, ..Table::default() }));
                self.unpacked()
            }
        }
    }

    /// Tells whether the field was there.
    pub fn remove(&mut self, field: &[u8]) -> bool {
        match self {
            Self::Packed(bytes) => {
                let Ok(Range { start, end }) = locate(bytes, field) else { return false };
                *bytes = [&bytes[..start], &bytes[end..]].concat().into();
                true
            }
            Self::Table(table) => {
                table.deadlines.remove(field);
                let old = if table.outgrew_compact {
                    table.fields.swap_remove(field)
                } else {
                    table.fields.shift_remove(field)
                };
                old.inspect(|value| table.bytes -= field.len() + value.len()).is_some()
            }
        }
    }

    pub fn deadlines(&self) -> Option<&Deadlines<Key>> {
        if let Self::Table(table) = self { Some(&table.deadlines) } else { None }
    }

    /// For a field that exists. Tell the keyspace afterwards, or it will not expire.
    pub fn set_deadline(&mut self, field: &[u8], deadline: Millis) {
        let table = self.unpacked();
        table.deadlines.insert(field.into(), deadline);
        table.reposition(field, |table| table.deadlines.due(deadline - 1).count());
    }

    /// Tells whether the field had a deadline.
    pub fn persist(&mut self, field: &[u8]) -> bool {
        let Self::Table(table) = self else { return false };
        let had_one = table.deadlines.remove(field);
        if had_one {
            table.reposition(field, |table| table.fields.len() - 1);
        }
        had_one
    }
}

impl Table {
    fn reposition(&mut self, field: &[u8], place: impl Fn(&Self) -> usize) {
        if !self.outgrew_compact
            && let Some(old) = self.fields.get_index_of(field)
        {
            self.fields.move_index(old, place(self));
        }
    }
}

impl PartialEq for Hash {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len()
            && self.entries().all(|(field, value)| {
                other.get(field) == Some(value) && other.deadline(field) == self.deadline(field)
            })
    }
}

impl Collection for Hash {
    type Detail<'a> = &'a [u8];

    fn len(&self) -> usize {
        match self {
            Self::Packed(bytes) => unpack(bytes).count(),
            Self::Table(table) => table.fields.len(),
        }
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Packed(bytes) => bytes.is_empty(),
            Self::Table(table) => table.fields.is_empty(),
        }
    }

    fn is_compact(&self) -> bool {
        !matches!(self, Self::Table(table) if table.outgrew_compact)
    }

    fn deadline(&self, field: &[u8]) -> Option<Millis> {
        self.deadlines()?.get(field)
    }

    fn slice(&self, positions: Range<usize>) -> impl Iterator<Item = (&[u8], &[u8])> {
        match self {
            Self::Packed(bytes) => {
                Either::Left(unpack(bytes).take(positions.end).skip(positions.start))
            }
            Self::Table(table) => Either::Right(
                table.fields[positions].iter().map(|(field, value)| (&**field, &**value)),
            ),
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
