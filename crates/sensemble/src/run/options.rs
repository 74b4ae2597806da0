//! What the caller can ask of a run.

use std::path::PathBuf;

use sensemble_io::{read::ReadOptions, results::Format};
use sensemble_pipeline::{Cleaning, Learning};

/// Everything that `sensemble run` takes.
#[derive(Clone, Debug)]
pub struct RunOptions {
    /// Files or folders to read.
    pub files: Vec<PathBuf>,
    /// How to read them.
    pub reading: ReadOptions,
    /// What to learn from them.
    pub learning: Learning,
    /// Judge and fill each step from that step and earlier ones only.
    pub causal: bool,
    /// A table of notes on the readings, which are obeyed.
    pub notes: Option<PathBuf>,
    /// Which readings give way to estimates, and which gaps are filled.
    pub cleaning: Cleaning,
    /// A file to go on from, if it exists, and to save to.
    pub state: Option<PathBuf>,
    /// Times whose predictions to explain, written as in the results. The last step always is.
    pub explain: Vec<String>,
    /// The folder for results.
    pub out: PathBuf,
    /// How to store result tables.
    pub format: Format,
}

impl RunOptions {
    /// The defaults, for these files and this results folder.
    pub fn new(files: impl IntoIterator<Item = impl Into<PathBuf>>, out: impl Into<PathBuf>) -> Self {
        Self {
            files: files.into_iter().map(Into::into).collect(),
            reading: ReadOptions::default(),
            learning: Learning::default(),
            causal: false,
            notes: None,
            cleaning: Cleaning::default(),
            state: None,
            explain: Vec::new(),
            out: out.into(),
            format: Format::default(),
        }
    }
}
