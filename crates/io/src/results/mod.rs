//! Result files.
//!
//! A [`Folder`] takes all the files of one job and shows them together or not at all. A
//! [`TableWriter`] fills one of them with successive blocks of rows, as CSV or Parquet.

mod csv;
mod decimal;
mod folder;
mod load;
mod parquet;
mod table;
pub(crate) mod units;

use std::{io, path::PathBuf};

pub use folder::Folder;
pub(crate) use folder::MANIFEST;
pub use load::load;
pub use table::{Cells, Column, Format, Kind, TableWriter};
pub use units::{Units, units_of};

/// Why results could not be written. Earlier results are still as they were.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// The file system refused.
    #[error("cannot write results to {}: {cause}. Name a writable folder with free space in --out", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file that was to be new could not be made.
    #[error("cannot create {}: {cause}. Name a new file in a writable folder", path.display())]
    NewFile {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A result would take the place of a file that the job reads.
    #[error("the results would replace {}, which this job reads. Name another folder with --out", .0.display())]
    WouldReplace(PathBuf),
    /// A folder has the name of a result file.
    #[error("{} is a folder, but a result file needs that name. Move it, or name another folder with --out", .0.display())]
    InTheWay(PathBuf),
    /// Another job holds the folder.
    #[error("another job is writing to {}. Wait for it, or name another folder with --out", .0.display())]
    Busy(PathBuf),
}

impl WriteError {
    /// Blames `path` for an I/O error, for use with `map_err`.
    pub fn at(path: &std::path::Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }
}
