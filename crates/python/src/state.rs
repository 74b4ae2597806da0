//! Saving and pickling, both in the format of the command line's state files.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use pyo3::{IntoPyObjectExt, exceptions::PyFileNotFoundError, prelude::*};
use sensemble::io::state::{StateError, StateFile, decode, encode};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::{
    committee::{Committee, Ticket},
    control::{ControlTicket, Controller},
    engine::Engine,
    errors::{exception, refusal},
    events::Network,
};

/// A calibration, which only the job that applies it looks into.
#[pyclass(module = "sensemble._native")]
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Calibration(sensemble::calibrate::Saved);

/// Evaluates `$work` with `$type` as the class that a state of the `$kind` holds.
macro_rules! by_kind {
    ($kind:ident, $type:ident => $work:expr) => {
        by_kind!($kind, $type => $work,
            "run": Engine, "calibrate": Calibration, "events": Network,
            "Regressor": Committee, "Classifier": Committee, "Committee": Committee, "Ticket": Ticket,
            "Controller": Controller, "ControlTicket": ControlTicket)
    };
    ($kind:ident, $type:ident => $work:expr, $($name:literal: $class:ty),*) => {
        match $kind {
            $($name => { type $type = $class; let $kind = $name; $work })*
            kind => Err(refusal(format!("there is no state of the kind {kind}"))),
        }
    };
}

#[pyfunction]
pub fn dumps(kind: &str, value: &Bound<PyAny>) -> PyResult<Vec<u8>> {
    let mut bytes = Vec::new();
    by_kind!(kind, Class => PyResult::Ok(encode(&*value.cast::<Class>()?.try_borrow()?, kind, &mut bytes)?))?;
    Ok(bytes)
}

#[pyfunction]
pub fn loads(py: Python, kind: &str, bytes: &[u8]) -> PyResult<Py<PyAny>> {
    by_kind!(kind, Class => {
        decode::<Class>(bytes, kind).map_err(|problem| refusal(format!("the pickled state {problem}")))?.into_py_any(py)
    })
}

#[pyfunction]
pub fn save(py: Python, kind: &str, value: &Bound<PyAny>, path: PathBuf) -> PyResult<()> {
    by_kind!(kind, Class => replace(py, &path, kind, &*value.cast::<Class>()?.try_borrow()?))
}

/// Only a sound state of the same kind is replaced.
fn replace(py: Python, path: &Path, kind: &'static str, value: &(impl Serialize + Sync)) -> PyResult<()> {
    let save = || {
        let file = StateFile::open(path, kind)?;
        file.load::<IgnoredAny>().and_then(|_| file.save(value))
    };
    py.detach(save).map_err(exception)
}

#[pyfunction]
pub fn load(py: Python, kind: &str, path: PathBuf) -> PyResult<Py<PyAny>> {
    let bytes = fs::read(&path).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => {
            PyFileNotFoundError::new_err(format!("there is no state file {}", path.display()))
        }
        _ => cause.into(),
    })?;
    by_kind!(kind, Class => {
        let blame = |problem| exception(StateError { path: path.clone(), problem });
        py.detach(|| decode::<Class>(&bytes[..], kind)).map_err(blame)?.into_py_any(py)
    })
}
