//! Locks between processes. The system releases them when their holder ends, however it ends.

use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
};

use same_file::Handle;

/// Opens or creates `path` and locks it. `None` if someone else holds it. The holder may remove the file.
pub(crate) fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return Ok(None),
        Err(TryLockError::Error(cause)) => return Err(cause),
    }
    // A holder that removed the file just after it was opened here has left a lock on nothing.
    let is_current = Handle::from_path(path).ok() == Some(Handle::from_file(file.try_clone()?)?);
    Ok(is_current.then_some(file))
}
