//! The file that keeps data across restarts. At every moment it is one whole snapshot or another.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use locksim_world::{Snapshot, SnapshotError, Store, World};

/// Why a data file cannot be used. It has not been changed.
#[derive(Debug, thiserror::Error)]
pub enum DataError {
    #[error("another locksim is using it")]
    InUse,
    #[error("it is not a regular file")]
    NotAFile,
    #[error(transparent)]
    Contents(#[from] SnapshotError),
    #[error(transparent)]
    System(#[from] io::Error),
}

pub(crate) struct DataFile {
    path: PathBuf,
    /// On a file of its own, because each save replaces the data file.
    _lock: File,
    writer: Option<io::Result<JoinHandle<io::Result<()>>>>,
}

impl DataFile {
    /// Claims a file, and reads it if it exists.
    pub fn open(path: &Path) -> Result<(Self, Option<Vec<u8>>), DataError> {
        let path = resolve(path)?;
        if path.file_name().is_none() || path.metadata().is_ok_and(|file| !file.is_file()) {
            return Err(DataError::NotAFile);
        }
        let lock = File::options()
            .create(true)
            .append(true)
            .read(true)
            .open(path.with_added_extension("lock"))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => DataError::InUse,
            TryLockError::Error(error) => error.into(),
        })?;
        let bytes = if_found(fs::read(&path))?;
        Ok((Self { path, _lock: lock, writer: None }, bytes))
    }

    /// Gives a world the file's contents, and the file to save to.
    pub fn attach(self, bytes: Option<Vec<u8>>, world: &mut World) -> Result<(), DataError> {
        let layout = world.cluster().layout();
        let snapshot = bytes.map(|bytes| Snapshot::decode(&bytes, layout)).transpose()?;
        world.keep_in(Box::new(self), snapshot);
        Ok(())
    }
}

impl Store for DataFile {
    fn begin(&mut self, snapshot: Vec<u8>) {
        let path = self.path.clone();
        self.writer = Some(std::thread::Builder::new().spawn(move || replace(&path, &snapshot)));
    }

    fn is_busy(&self) -> bool {
        matches!(&self.writer, Some(Ok(thread)) if !thread.is_finished())
    }

    fn finish(&mut self) -> Result<(), String> {
        let Some(writer) = self.writer.take() else { return Ok(()) };
        let written = writer.and_then(|thread| thread.join().expect("writing does not panic"));
        written.map_err(|cause| format!("cannot save to {:?}: {cause}", self.path))
    }
}

/// Follows links, so that a link shares its target's lock and is not replaced by a save.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    match (if_found(path.canonicalize())?, path.read_link()) {
        (Some(existing), _) => Ok(existing),
        (None, Ok(target)) => resolve(&path.with_file_name(target)),
        (None, Err(_)) => std::path::absolute(path),
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Under the lock one name is enough, so crashes leave at most one such file behind.
    let draft = path.with_added_extension("tmp");
    if_found(fs::remove_file(&draft))?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(&draft)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    fs::rename(&draft, path)?;
    // The new name is safe from a power cut only once its directory has been written too.
    #[cfg(unix)]
    path.parent().map(|directory| File::open(directory)?.sync_all()).transpose()?;
    Ok(())
}

fn if_found<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
