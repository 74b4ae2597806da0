//! What was learned, in one file that says what it is, and is replaced in one step.

mod encoding;
mod error;

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use encoding::write_state;
pub use encoding::{decode, encode};
pub use error::{Problem, StateError};
use serde::{Serialize, de::DeserializeOwned};

use crate::lock::try_lock;

/// Sole use of a state file, from before it is read until it is replaced.
#[derive(Debug)]
pub struct StateFile {
    named: PathBuf,
    /// With links followed, so that every name for the file takes the same lock.
    real: PathBuf,
    kind: &'static str,
    _lock: File,
}

impl StateFile {
    /// Claims `path`, which need not exist, for the command `kind`.
    pub fn open(path: &Path, kind: &'static str) -> Result<Self, StateError> {
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        let lock = if real.is_dir() {
            Err(io::ErrorKind::IsADirectory.into())
        } else {
            real.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| try_lock(&beside(&real, "lock")))
        };
        let lock = lock.map_err(Problem::Io).and_then(|lock| lock.ok_or(Problem::Busy));
        let _lock = lock.map_err(|problem| StateError { path: path.into(), problem })?;
        Ok(Self { named: path.into(), real, kind, _lock })
    }

    /// The saved value, or `None` if there is no file yet.
    pub fn load<T: DeserializeOwned>(&self) -> Result<Option<T>, StateError> {
        match File::open(&self.real) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            file => file.map_err(Problem::Io).and_then(|file| decode(file, self.kind)).map(Some),
        }
        .map_err(|problem| self.blame(problem))
    }

    /// Writes `value` safely to disk beside the file. Nothing changes until [`StateFile::commit`].
    pub fn stage(&self, value: &impl Serialize) -> Result<(), StateError> {
        let write = || {
            let mut file = File::create(beside(&self.real, "partial"))?;
            if let Ok(old) = fs::metadata(&self.real) {
                file.set_permissions(old.permissions())?;
            }
            write_state(value, self.kind, &mut file)?;
            file.sync_all()
        };
        write().map_err(|cause| {
            // On a full disk, half a file only takes room from whatever else must be written.
            let _ = fs::remove_file(beside(&self.real, "partial"));
            self.blame(cause.into())
        })
    }

    /// Replaces the file with what was staged, in one step.
    pub fn commit(self) -> Result<(), StateError> {
        self.replace()
    }

    /// Stages and commits `value`, and keeps the file for further use.
    pub fn save(&self, value: &impl Serialize) -> Result<(), StateError> {
        self.stage(value).and_then(|()| self.replace())
    }

    fn replace(&self) -> Result<(), StateError> {
        let renamed = fs::rename(beside(&self.real, "partial"), &self.real);
        renamed.and_then(|()| sync_name(&self.real)).map_err(|cause| self.blame(cause.into()))
    }

    fn blame(&self, problem: Problem) -> StateError {
        StateError { path: self.named.clone(), problem }
    }
}

impl Drop for StateFile {
    fn drop(&mut self) {
        for role in ["partial", "lock"] {
            let _ = fs::remove_file(beside(&self.real, role));
        }
    }
}

/// A hidden file next to `path`.
fn beside(path: &Path, role: &str) -> PathBuf {
    path.with_file_name(format!(".{}.{role}", path.file_name().unwrap_or_default().display()))
}

/// Makes sure that the file at `path` has that name after a power cut.
pub fn sync_name(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(path.with_file_name("").join("."))?.sync_all() } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Value = (String, Vec<f64>);

    fn saved(folder: &Path) -> (PathBuf, Value) {
        let (path, value) = (folder.join("model"), ("°C".to_owned(), vec![0.1, -0.0, f64::MIN_POSITIVE]));
        let file = StateFile::open(&path, "run").unwrap();
        file.stage(&value).unwrap();
        file.commit().unwrap();
        (path, value)
    }

    #[test]
    fn only_a_commit_changes_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let (path, value) = saved(folder.path());
        StateFile::open(&path, "run").unwrap().stage(&"abandoned").unwrap();
        assert_eq!(StateFile::open(&path, "run").unwrap().load().unwrap(), Some(value));
    }

    #[test]
    fn every_flipped_bit_and_every_cut_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let bytes = fs::read(saved(folder.path()).0).unwrap();
        assert!(decode::<Value>(&bytes[..], "run").is_ok());
        for bit in 0..8 * bytes.len() {
            let mut flipped = bytes.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(decode::<Value>(&flipped[..], "run").is_err(), "bit {bit}");
            assert!(decode::<Value>(&bytes[..bit / 8], "run").is_err(), "cut at {}", bit / 8);
        }
    }

    #[test]
    fn each_wrong_file_is_named_for_what_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let bytes = fs::read(saved(folder.path()).0).unwrap();
        assert!(matches!(decode::<Value>(&b"time,a\n1,2\n"[..], "run"), Err(Problem::Foreign)));
        assert!(matches!(
            decode::<Value>(&b"sensemble-state 7 who knows what\n"[..], "run"),
            Err(Problem::Newer(7))
        ));
        assert!(matches!(decode::<Value>(&bytes[..], "events"), Err(Problem::OtherKind(_))));
        assert!(matches!(decode::<u8>(&bytes[..], "run"), Err(Problem::Unsound(_))));
        assert!(matches!(decode::<Value>(&b"sensemble-state 0 run\n"[..], "run"), Err(Problem::Older(0))));
    }

    #[test]
    fn a_second_user_is_turned_away_until_the_first_is_done() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model");
        let first = StateFile::open(&path, "run").unwrap();
        assert!(matches!(StateFile::open(&path, "run").unwrap_err().problem, Problem::Busy));
        drop(first);
        assert!(StateFile::open(&path, "run").is_ok());
    }
}
