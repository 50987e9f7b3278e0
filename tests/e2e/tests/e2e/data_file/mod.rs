//! `Builder::data`.

mod contents;
mod refusals;
mod saving;

use std::path::PathBuf;

use locksim::{Builder, Sim, Topology};
use locksim_e2e::Rig;
use tempfile::TempDir;

/// A place for a data file that does not exist yet.
struct Place(TempDir);

impl Place {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn file(&self) -> PathBuf {
        self.0.path().join("data")
    }

    fn builder(&self, topology: Topology) -> Builder {
        Sim::builder().topology(topology).data(self.file())
    }

    fn start(&self, topology: Topology) -> Rig {
        Rig::with(self.builder(topology))
    }

    /// Where the file, as it is now, has been copied to.
    fn copy(&self) -> Self {
        let copy = Self::new();
        std::fs::copy(self.file(), copy.file()).unwrap();
        copy
    }
}
