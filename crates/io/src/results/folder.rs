//! A results folder that changes all at once.

use std::{
    fs::{self, File},
    io::{Read, Seek, Write},
    path::{Path, PathBuf},
};

use super::WriteError;
use crate::lock::try_lock;

/// Lists the last job's files, so that the next removes those and nothing of the user's. It is also the lock.
pub(crate) const MANIFEST: &str = ".sensemble-results";
const STAGING: &str = ".sensemble-partial";

/// Collects files out of sight, and puts them in place of the last job's on [`Folder::commit`].
///
/// Dropped without a commit, it leaves everything as it was.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    manifest: File,
    earlier: Vec<String>,
    staged: Vec<String>,
    protected: Vec<PathBuf>,
    /// The folders that did not exist before, innermost first.
    created: Vec<PathBuf>,
}

impl Folder {
    /// Opens or creates the folder. The `protected` files, a job's inputs, will not be replaced or removed.
    pub fn open(path: &Path, protected: &[PathBuf]) -> Result<Self, WriteError> {
        let created = path.ancestors().take_while(|above| !above.exists()).map(Path::to_path_buf).collect();
        if path.is_file() {
            return Err(WriteError::at(path)(std::io::ErrorKind::NotADirectory.into()));
        }
        fs::create_dir_all(path).map_err(WriteError::at(path))?;
        let manifest = try_lock(&path.join(MANIFEST)).map_err(WriteError::at(path))?;
        let manifest = manifest.ok_or_else(|| WriteError::Busy(path.into()))?;
        let protected = protected.iter().filter_map(|file| resolved(file)).collect();
        let mut folder =
            Self { path: path.into(), manifest, earlier: vec![], staged: vec![], protected, created };
        let mut listed = String::new();
        folder.manifest.read_to_string(&mut listed).map_err(WriteError::at(path))?;
        let is_plain = |name: &&str| Path::new(name).file_name().is_some_and(|last| last == *name);
        folder.earlier = listed.lines().filter(is_plain).map(String::from).collect();
        folder.earlier.iter().try_for_each(|name| folder.spare_inputs(name))?;
        fs::create_dir_all(path.join(STAGING)).map_err(WriteError::at(path))?;
        Ok(folder)
    }

    /// Where the results go.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Starts the file `name`, which shows on commit.
    pub fn create(&mut self, name: &str) -> Result<File, WriteError> {
        let destination = self.path.join(name);
        self.spare_inputs(name)?;
        if destination.is_dir() {
            return Err(WriteError::InTheWay(destination));
        }
        self.staged.push(name.into());
        File::create(self.path.join(STAGING).join(name)).map_err(WriteError::at(&destination))
    }

    /// Writes the whole of the file `name`, which shows on commit.
    pub fn write(&mut self, name: &str, content: impl AsRef<[u8]>) -> Result<(), WriteError> {
        self.create(name)?.write_all(content.as_ref()).map_err(WriteError::at(&self.path.join(name)))
    }

    /// A file for the job's own use, on the same disk as its results. It has no name and vanishes when closed.
    pub fn scratch(&self) -> Result<File, WriteError> {
        tempfile::tempfile_in(self.path.join(STAGING)).map_err(WriteError::at(&self.path))
    }

    /// Puts the new files in place of the last job's, and returns their names.
    pub fn commit(mut self) -> Result<Vec<String>, WriteError> {
        let (staging, aside) = (self.path.join(STAGING), self.path.join(STAGING).join("earlier"));
        fs::create_dir_all(&aside).map_err(WriteError::at(&self.path))?;
        let mut old: Vec<_> = self.earlier.iter().chain(&self.staged).collect();
        old.sort();
        old.dedup();
        old.retain(|name| self.path.join(name).is_file());
        let out = old.into_iter().map(|name| (self.path.join(name), aside.join(name)));
        let into = self.staged.iter().map(|name| (staging.join(name), self.path.join(name)));
        move_all(&out.chain(into).collect::<Vec<_>>())?;
        self.list_staged().map_err(WriteError::at(&self.path))?;
        Ok(std::mem::take(&mut self.staged))
    }

    fn list_staged(&mut self) -> std::io::Result<()> {
        let listed = self.staged.join("\n");
        self.manifest.rewind()?;
        self.manifest.write_all(listed.as_bytes())?;
        self.manifest.set_len(listed.len() as u64)
    }

    fn spare_inputs(&self, name: &str) -> Result<(), WriteError> {
        let path = self.path.join(name);
        match resolved(&path) {
            Some(real) if self.protected.contains(&real) => Err(WriteError::WouldReplace(path)),
            _ => Ok(()),
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Failing to tidy up must not hide the job's own outcome.
        let _ = fs::remove_dir_all(self.path.join(STAGING));
        if self.manifest.metadata().is_ok_and(|manifest| manifest.len() == 0) {
            let _ = fs::remove_file(self.path.join(MANIFEST));
            self.created.iter().for_each(|folder| drop(fs::remove_dir(folder)));
        }
    }
}

/// Makes every move or, if one fails (as on Windows, with the file open in a spreadsheet), none.
fn move_all(moves: &[(PathBuf, PathBuf)]) -> Result<(), WriteError> {
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(cause) = fs::rename(from, to) {
            moves[..done].iter().rev().for_each(|(from, to)| drop(fs::rename(to, from)));
            return Err(WriteError::at(from)(cause));
        }
    }
    Ok(())
}

/// The one name of a file that need not exist yet.
fn resolved(path: &Path) -> Option<PathBuf> {
    let absolute = std::path::absolute(path).ok()?;
    path.canonicalize()
        .ok()
        .or_else(|| Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(path: &Path, files: &[&str], content: &str) -> Folder {
        let mut folder = Folder::open(path, &[]).unwrap();
        files.iter().for_each(|name| folder.write(name, content).unwrap());
        folder
    }

    fn read(path: &Path, name: &str) -> Option<String> {
        fs::read_to_string(path.join(name)).ok()
    }

    #[test]
    fn a_commit_replaces_the_last_jobs_files_and_no_others() {
        let out = tempfile::tempdir().unwrap();
        fs::write(out.path().join("notes.csv"), "mine").unwrap();
        job(out.path(), &["a.csv", "b.csv"], "first").commit().unwrap();
        drop(job(out.path(), &["a.csv"], "abandoned"));
        assert_eq!(read(out.path(), "a.csv").unwrap(), "first");
        job(out.path(), &["a.csv"], "second").commit().unwrap();
        let left = ["a.csv", "b.csv", "notes.csv"].map(|name| read(out.path(), name));
        assert_eq!(left, [Some("second".into()), None, Some("mine".into())]);
    }

    #[test]
    fn an_abandoned_job_leaves_no_folder_behind() {
        let above = tempfile::tempdir().unwrap();
        drop(job(&above.path().join("new/out"), &["a.csv"], ""));
        assert_eq!(fs::read_dir(above.path()).unwrap().count(), 0);
    }

    #[test]
    fn inputs_are_neither_replaced_nor_removed() {
        let out = tempfile::tempdir().unwrap();
        let input = [out.path().join("./a.csv")];
        fs::write(&input[0], "raw").unwrap();
        let refused = Folder::open(out.path(), &input).unwrap().write("a.csv", "");
        assert!(matches!(refused, Err(WriteError::WouldReplace(_))));
        job(out.path(), &["a.csv"], "result").commit().unwrap();
        assert!(matches!(Folder::open(out.path(), &input), Err(WriteError::WouldReplace(_))));
    }

    #[test]
    fn two_jobs_cannot_share_a_folder() {
        let out = tempfile::tempdir().unwrap();
        let first = job(out.path(), &["a.csv"], "first");
        assert!(matches!(Folder::open(out.path(), &[]), Err(WriteError::Busy(_))));
        first.commit().unwrap();
        assert_eq!(read(out.path(), "a.csv").unwrap(), "first");
    }

    #[test]
    fn a_move_that_fails_brings_the_earlier_files_back() {
        let out = tempfile::tempdir().unwrap();
        job(out.path(), &["a.csv", "b.csv"], "first").commit().unwrap();
        let second = job(out.path(), &["a.csv", "b.csv"], "second");
        fs::remove_file(out.path().join(STAGING).join("b.csv")).unwrap();
        assert!(second.commit().is_err());
        assert_eq!(["a.csv", "b.csv"].map(|name| read(out.path(), name).unwrap()), ["first"; 2]);
    }
}
