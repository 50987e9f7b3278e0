bitflags::bitflags! {
    /// A command's traits. Those up to `ALLOW_BUSY` are Redis's, in the order that `COMMAND`
    /// lists them and under the same names.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(crate) struct Flags: u32 {
        const WRITE = 1 << 0;
        const READONLY = 1 << 1;
        const DENYOOM = 1 << 2;
        const ADMIN = 1 << 3;
        const PUBSUB = 1 << 4;
        const NOSCRIPT = 1 << 5;
        const BLOCKING = 1 << 6;
        const LOADING = 1 << 7;
        const STALE = 1 << 8;
        const SKIP_MONITOR = 1 << 9;
        const SKIP_SLOWLOG = 1 << 10;
        const FAST = 1 << 11;
        const NO_AUTH = 1 << 12;
        const NO_MANDATORY_KEYS = 1 << 13;
        const NO_ASYNC_LOADING = 1 << 14;
        const NO_MULTI = 1 << 15;
        const ALLOW_BUSY = 1 << 16;

        /// In the ACL category `@admin`, though not `ADMIN`.
        const FILED_AS_ADMIN = 1 << 20;
        /// Refused outright, as Redis does unless its configuration file allows it.
        const PROTECTED = 1 << 21;
        /// In the ACL category `@dangerous`.
        const DANGEROUS = 1 << 24;
        /// Reaches other nodes though it is no write, so a read-only script may not call it.
        const MAY_REPLICATE = 1 << 25;
        /// Runs at once inside `MULTI`.
        const NEVER_QUEUED = 1 << 26;
        /// Allowed to a RESP2 client with subscriptions.
        const SUBSCRIBER = 1 << 27;
        /// Kept out of the history: it says nothing about data, and may carry a password.
        const UNRECORDED = 1 << 28;
        /// Also served by nodes that hold no data.
        const UNIVERSAL = 1 << 29;
        /// Its arguments may carry a password, so the history keeps only its name.
        const SECRET = 1 << 22;
        /// Served by sentinels alone.
        const SENTINEL = 1 << 30;
        /// Never redirected on arrival; its handler checks the slot if that matters.
        const ROUTES_ITSELF = 1 << 23;
    }
}

impl Flags {
    /// The names that `COMMAND` shows.
    pub fn redis_names(self) -> impl Iterator<Item = String> {
        let shown = self.iter_names().filter(|(_, flag)| flag.bits() <= Self::ALLOW_BUSY.bits());
        shown.map(|(name, _)| name.to_lowercase())
    }
}
