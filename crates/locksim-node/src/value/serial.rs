//! Values for serde. Only their contents are written: reading rebuilds every index, so no input
//! can yield a value that contradicts itself.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Collection, Hash, Limits, Set, SortedSet};
use crate::Millis;

impl Serialize for Hash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rows = self.entries().map(|(field, value)| (field, value, self.deadline(field)));
        rows.collect::<Vec<_>>().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Hash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows = Vec::<(Vec<u8>, Vec<u8>, Option<Millis>)>::deserialize(deserializer)?;
        let mut hash = Self::default();
        for (field, value, _) in &rows {
            hash.insert(field, value, Limits::DEFAULT.hash);
        }
        // Backwards, because a field goes before the others with the same deadline.
        for (field, _, deadline) in rows.iter().rev() {
            deadline.inspect(|&deadline| hash.set_deadline(field, deadline.max(0)));
        }
        Ok(hash)
    }
}

impl Serialize for Set {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.members().collect::<Vec<_>>().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Set {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let members = Vec::<Vec<u8>>::deserialize(deserializer)?;
        Ok(Self::in_order(&members, &Limits::DEFAULT))
    }
}

impl Serialize for SortedSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.range(0..self.len()))
    }
}

impl<'de> Deserialize<'de> for SortedSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows = Vec::<(Vec<u8>, f64)>::deserialize(deserializer)?;
        if rows.iter().any(|(_, score)| score.is_nan()) {
            return Err(D::Error::custom("a score is not a number"));
        }
        let entries = rows.iter().map(|(member, score)| (member.as_slice(), *score));
        Ok(Self::of(entries, Limits::DEFAULT.sorted_set))
    }
}
