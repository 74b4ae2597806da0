//! Locks between processes. The system releases them when their holder ends, however it ends.

use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
};

/// Opens or creates `path` and locks it. `None` if someone else holds it.
pub(crate) fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}
