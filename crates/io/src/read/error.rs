//! Why files could not be read.

use std::fmt;

use sensemble_pipeline::PipelineError;

/// A refusal: where, why, and what to do about it.
#[derive(Debug)]
pub struct ReadError {
    /// The file at fault, if one is.
    pub file: Option<String>,
    /// The line at fault, from 1.
    pub line: Option<u64>,
    /// What is wrong.
    pub cause: String,
    /// What the user can do.
    pub fix: String,
    pub(super) kind: Refusal,
}

/// The refusals that the reader itself can act on.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Refusal {
    Final,
    /// The file system refused.
    Unreadable,
    /// A folder may hold such files beside its tables.
    NoTable,
    /// Another file with this header may settle the question.
    Ambiguous {
        header: String,
    },
    /// The file is several tables side by side, each this many columns wide and with its own time.
    SideBySide {
        width: usize,
        count: usize,
    },
    /// Another header begins a table with other columns. Each header has the name `time` in it.
    NewHeader {
        time: String,
    },
    /// A column first came after the first page, so reading must start again with a survey of them all.
    LateColumn,
    /// This column turned out to name stations, so reading must start again.
    LateKey {
        column: String,
    },
}

pub(super) type Result<T, E = ReadError> = std::result::Result<T, E>;

impl ReadError {
    /// Whether a file could not be opened or read at all.
    pub fn is_unreadable(&self) -> bool {
        self.kind == Refusal::Unreadable
    }

    /// Whether the file has to be read as several tables, and so cannot be streamed.
    pub(super) fn is_several_tables(&self) -> bool {
        matches!(self.kind, Refusal::SideBySide { .. } | Refusal::NewHeader { .. })
    }

    pub(crate) fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { file: None, line: None, cause: cause.into(), fix: fix.into(), kind: Refusal::Final }
    }

    /// A library could not make sense of a container.
    pub(super) fn damaged(what: &str, error: impl fmt::Display) -> Self {
        Self::new(format!("not readable as {what}: {error}"), "export or copy the file again")
    }

    pub(super) fn new_header(time: &str, line: u64) -> Self {
        let error =
            Self::new("a second table with other columns begins here", "put each table in a file of its own");
        error.on_line(line).of_kind(Refusal::NewHeader { time: time.into() })
    }

    pub(super) fn of_kind(self, kind: Refusal) -> Self {
        Self { kind, ..self }
    }

    pub(super) fn on_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(super) fn in_file(self, file: &str) -> Self {
        Self { file: Some(file.into()), ..self }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}, line {line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        write!(f, "{}; {}", self.cause, self.fix)
    }
}

impl std::error::Error for ReadError {}

impl From<PipelineError> for ReadError {
    fn from(error: PipelineError) -> Self {
        let message = error.to_string();
        let (cause, fix) = message.rsplit_once("; ").unwrap_or((&message, ""));
        Self::new(cause, fix)
    }
}
