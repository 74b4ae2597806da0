//! Why a state cannot be used.

use std::{io, path::PathBuf};

use sensemble_pipeline::saved::{FIRST_FORMAT, FORMAT};

/// Why a state file cannot be used. The file is still as it was.
#[derive(Debug, thiserror::Error)]
#[error("the state file {} {problem}", path.display())]
pub struct StateError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What can be wrong with a state file.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// The file system refused.
    #[error("cannot be used: {0}. Give --state a file in a writable folder")]
    Io(#[from] io::Error),
    /// Another process holds it.
    #[error("is in use by another run. Wait for that one to end, or name another file with --state")]
    Busy,
    /// It is some other file.
    #[error(
        "was not written by Sensemble, or its start is damaged. Name a state file, or a new file, with --state"
    )]
    Foreign,
    /// Its bytes are not the ones that were written.
    #[error("is damaged: {0}. Restore it from a backup, or start afresh with a new file in --state")]
    Damaged(&'static str),
    /// It matches its checksum, but Sensemble cannot have written it.
    #[error(
        "holds a model whose parts do not fit together ({0}). Restore it from a backup, or start afresh with a new file in --state"
    )]
    Unsound(String),
    /// A later release wrote it.
    #[error(
        "is from a newer Sensemble (format {0}; this one reads {FIRST_FORMAT} to {FORMAT}). Upgrade, or name a new file with --state"
    )]
    Newer(u64),
    /// It is from before the first release.
    #[error(
        "is from an older Sensemble (format {0}; this one reads {FIRST_FORMAT} to {FORMAT}). Use that version, or name a new file with --state"
    )]
    Older(u64),
    /// Another command wrote it, or a class of the Python package.
    #[error("belongs to {}, or name another file with --state", owner(.0))]
    OtherKind(String),
}

fn owner(kind: &str) -> String {
    if kind.starts_with(char::is_uppercase) {
        format!("Python's `sensemble.{kind}`. Load it with that class")
    } else {
        format!("`sensemble {kind}`. Use it with that command")
    }
}
