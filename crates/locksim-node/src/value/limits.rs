/// How much Redis keeps in one packed block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packing {
    pub entries: i64,
    pub bytes: i64,
}

impl Packing {
    pub fn holds(self, entries: usize, bytes: usize) -> bool {
        entries as i64 <= self.entries && bytes as i64 <= self.bytes
    }
}

/// The sizes at which Redis changes a value's encoding. Clients see that in the order of members,
/// in what a scan or an approximate trim does, and in `OBJECT ENCODING`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub hash: Packing,
    pub set: Packing,
    pub set_integers: i64,
    pub sorted_set: Packing,
    /// A number of elements, or from -1 to -5 for 4 KB to 64 KB.
    pub list: i64,
    /// Compression changes nothing that a client can see.
    pub list_compress_depth: i64,
    /// For a stream's blocks, where zero means no limit.
    pub stream: Packing,
    pub sparse_counter_bytes: i64,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        hash: Packing { entries: 512, bytes: 64 },
        set: Packing { entries: 128, bytes: 64 },
        set_integers: 512,
        sorted_set: Packing { entries: 128, bytes: 64 },
        list: -2,
        list_compress_depth: 0,
        stream: Packing { entries: 100, bytes: 4096 },
        sparse_counter_bytes: 3000,
    };
}
