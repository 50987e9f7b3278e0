use std::fmt;

use serde::{Deserialize, Serialize};

/// Names a stream's entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Id {
    pub millis: u64,
    pub sequence: u64,
}

impl Id {
    pub const ZERO: Self = Self { millis: 0, sequence: 0 };
    pub const MAX: Self = Self { millis: u64::MAX, sequence: u64::MAX };

    pub fn next(self) -> Option<Self> {
        self.number().checked_add(1).map(Self::numbered)
    }

    pub fn previous(self) -> Option<Self> {
        self.number().checked_sub(1).map(Self::numbered)
    }

    pub fn number(self) -> u128 {
        u128::from(self.millis) << 64 | u128::from(self.sequence)
    }

    fn numbered(number: u128) -> Self {
        Self { millis: (number >> 64) as u64, sequence: number as u64 }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.millis, self.sequence)
    }
}
