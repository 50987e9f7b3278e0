use std::ops::Range;

use locksim_resp::number::parse_int;

use super::{COMPACT_BYTES, COMPACT_MEMBERS, Collection};
use crate::StableSet;

/// Redis's `set-max-intset-entries`.
const COMPACT_INTEGERS: usize = 512;

/// The order that Redis's encoding of the same set would show. A set only moves down this list.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Order {
    #[default]
    Numeric,
    Insertion,
    Any,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Set {
    members: StableSet<Box<[u8]>>,
    order: Order,
}

impl Set {
    pub fn contains(&self, member: &[u8]) -> bool {
        self.members.contains(member)
    }

    pub fn members(&self) -> impl Iterator<Item = &[u8]> {
        self.members.iter().map(|member| &**member)
    }

    /// Tells whether the member is new.
    pub fn insert(&mut self, member: &[u8]) -> bool {
        if self.contains(member) {
            return false;
        }
        let (len, number) = (self.len(), parse_int(member));
        self.order = match self.order {
            Order::Numeric if number.is_some() && len < COMPACT_INTEGERS => Order::Numeric,
            _ if len >= COMPACT_MEMBERS || member.len() > COMPACT_BYTES => Order::Any,
            Order::Numeric => Order::Insertion,
            order => order,
        };
        if self.order != Order::Numeric {
            return self.members.insert(member.into());
        }
        let place = self.members.partition_point(|other| parse_int(other) < number);
        self.members.shift_insert(place, member.into())
    }

    /// Tells whether the member was there.
    pub fn remove(&mut self, member: &[u8]) -> bool {
        if self.is_compact() {
            self.members.shift_remove(member)
        } else {
            self.members.swap_remove(member)
        }
    }
}

impl<'a> FromIterator<&'a [u8]> for Set {
    fn from_iter<I: IntoIterator<Item = &'a [u8]>>(members: I) -> Self {
        let mut set = Self::default();
        for member in members {
            set.insert(member);
        }
        set
    }
}

impl Collection for Set {
    type Detail<'a> = ();

    fn len(&self) -> usize {
        self.members.len()
    }

    fn is_compact(&self) -> bool {
        self.order != Order::Any
    }

    fn slice(&self, positions: Range<usize>) -> impl Iterator<Item = (&[u8], ())> {
        self.members[positions].iter().map(|member| (&**member, ()))
    }
}
