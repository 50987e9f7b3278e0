use super::Flags;

bitflags::bitflags! {
    /// Redis's ACL categories, in its order.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(crate) struct Categories: u32 {
        const KEYSPACE = 1 << 0;
        const READ = 1 << 1;
        const WRITE = 1 << 2;
        const SET = 1 << 3;
        const SORTEDSET = 1 << 4;
        const LIST = 1 << 5;
        const HASH = 1 << 6;
        const STRING = 1 << 7;
        const ARRAY = 1 << 8;
        const BITMAP = 1 << 9;
        const HYPERLOGLOG = 1 << 10;
        const GEO = 1 << 11;
        const STREAM = 1 << 12;
        const PUBSUB = 1 << 13;
        const ADMIN = 1 << 14;
        const FAST = 1 << 15;
        const SLOW = 1 << 16;
        const BLOCKING = 1 << 17;
        const DANGEROUS = 1 << 18;
        const CONNECTION = 1 << 19;
        const TRANSACTION = 1 << 20;
        const SCRIPTING = 1 << 21;
    }
}

impl Categories {
    /// Those that a family lists, separated by blanks, and those that a command's flags imply.
    pub fn of(family: &str, flags: Flags) -> Self {
        let own: Self = family.split(' ').filter_map(|name| Self::named(name.as_bytes())).collect();
        let implied = [
            (Self::READ, flags.contains(Flags::READONLY) && own != Self::SCRIPTING),
            (Self::WRITE, flags.contains(Flags::WRITE)),
            (Self::PUBSUB, flags.contains(Flags::PUBSUB)),
            (Self::ADMIN, flags.intersects(Flags::ADMIN | Flags::FILED_AS_ADMIN)),
            (Self::FAST, flags.contains(Flags::FAST)),
            (Self::SLOW, !flags.contains(Flags::FAST)),
            (Self::BLOCKING, flags.contains(Flags::BLOCKING)),
            (Self::DANGEROUS, flags.intersects(Flags::ADMIN | Flags::DANGEROUS)),
        ];
        own | implied
            .into_iter()
            .filter(|&(_, holds)| holds)
            .map(|(category, _)| category)
            .collect()
    }

    /// In any case, and without the `@`.
    pub fn named(name: &[u8]) -> Option<Self> {
        let mut all = Self::all().iter_names();
        all.find(|(known, _)| name.eq_ignore_ascii_case(known.as_bytes())).map(|(_, found)| found)
    }

    pub fn names(self) -> impl Iterator<Item = String> {
        self.iter_names().map(|(name, _)| name.to_lowercase())
    }
}
