//! The library's errors as Python's own exceptions, with the same messages.

use std::path::Path;

use pyo3::{
    PyErr,
    exceptions::{PyFileNotFoundError, PyOSError, PyValueError},
};
use sensemble::{Error, io::state::Problem};

/// For what the caller gave.
pub fn refusal(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// An `OSError` if the file system is at fault, and otherwise a `ValueError`.
pub fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.to_string();
    match &error {
        Error::Read(read) if read.is_unreadable() => match &read.file {
            Some(file) if !Path::new(file).exists() => PyFileNotFoundError::new_err(message),
            _ => PyOSError::new_err(message),
        },
        Error::State(state) if matches!(state.problem, Problem::Io(_) | Problem::Busy) => {
            PyOSError::new_err(message)
        }
        Error::Write(_) => PyOSError::new_err(message),
        _ => refusal(message),
    }
}
