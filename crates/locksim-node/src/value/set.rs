use std::ops::Range;

use locksim_resp::number::parse_int;

use super::{Collection, Limits};
use crate::StableSet;

/// The order that Redis's encoding of the same set would show. A set only moves down this list.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Order {
    #[default]
    Numeric,
    Insertion,
    Any,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Set {
    members: StableSet<Box<[u8]>>,
    order: Order,
    bytes: usize,
}

impl Set {
    /// As adding the members one by one makes it.
    pub fn of<'a>(members: impl IntoIterator<Item = &'a [u8]>, limits: &Limits) -> Self {
        Self::default().with(members, limits)
    }

    /// Keeps the order of the members, unless all are integers.
    pub fn in_order(members: &[impl AsRef<[u8]>], limits: &Limits) -> Self {
        let members = members.iter().map(AsRef::as_ref);
        let numeric = members.clone().all(|member| parse_int(member).is_some());
        let order = if numeric { Order::Numeric } else { Order::Insertion };
        Self { order, ..Self::default() }.with(members, limits)
    }

    fn with<'a>(mut self, members: impl IntoIterator<Item = &'a [u8]>, limits: &Limits) -> Self {
        for member in members {
            self.insert(member, limits);
        }
        self
    }

    pub fn size(&self) -> usize {
        const MEMBER_OVERHEAD: usize = 48;
        self.bytes + self.len() * MEMBER_OVERHEAD
    }

    pub fn is_numeric(&self) -> bool {
        self.order == Order::Numeric
    }

    pub fn contains(&self, member: &[u8]) -> bool {
        self.members.contains(member)
    }

    pub fn members(&self) -> impl Iterator<Item = &[u8]> {
        self.members.iter().map(|member| &**member)
    }

    /// Tells whether the member is new.
    pub fn insert(&mut self, member: &[u8], limits: &Limits) -> bool {
        if self.contains(member) {
            return false;
        }
        self.bytes += member.len();
        let (len, number) = (self.len(), parse_int(member));
        self.order = match self.order {
            Order::Numeric if number.is_some() && (len as i64) < limits.set_integers => {
                Order::Numeric
            }
            Order::Numeric if number.is_some() => Order::Any,
            _ if !limits.set.holds(len + 1, member.len()) => Order::Any,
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
        let found = if self.is_compact() {
            self.members.shift_remove(member)
        } else {
            self.members.swap_remove(member)
        };
        self.bytes -= if found { member.len() } else { 0 };
        found
    }
}

impl PartialEq for Set {
    fn eq(&self, other: &Self) -> bool {
        self.members == other.members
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
