//! The jobs. Each takes files, frames and options, and writes its results as the command of its name does.

use std::{ffi::OsString, path::PathBuf};

use pyo3::prelude::*;
use sensemble::io::{
    Frame,
    read::{ChannelData, Kind, ReadOptions},
    results::{self, Column, Format},
};
use sensemble_cli::options;

use crate::{
    errors::refusal,
    frames::{Given, Table, table},
    threads::job,
};

/// The summary as JSON, the files written, the findings as lines, and the warnings.
type Said = (String, Vec<String>, Vec<String>, Vec<String>);
type Listener = Option<Py<PyAny>>;

/// A job's files, its frames, and its options as the words of a command line.
#[derive(FromPyObject)]
pub struct Input<'py>(Vec<PathBuf>, Vec<Given<'py>>, Vec<String>);

impl Input<'_> {
    /// For a job that takes only the options of reading.
    fn reading(self) -> PyResult<(Vec<PathBuf>, ReadOptions)> {
        let Self(files, frames, words) = self;
        Ok((files, with(frames, options::reading(&words).map_err(refusal)?)))
    }
}

fn with(frames: Vec<Given>, reading: ReadOptions) -> ReadOptions {
    ReadOptions { frames: frames.into_iter().map(Into::into).collect(), ..reading }
}

pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}

/// The `sensemble` command.
#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| sensemble_cli::main(arguments))
}

#[pyfunction]
pub fn inspect(py: Python, input: Input) -> PyResult<String> {
    let (files, reading) = input.reading()?;
    job(py, &reading.stop, None, |_| Ok(sensemble::inspect(&files, &reading)?.to_json()))
}

/// The table, and the warnings about it.
#[pyfunction]
pub fn read(py: Python, input: Input) -> PyResult<(Table, Vec<String>)> {
    let (files, reading) = input.reading()?;
    let read = job(py, &reading.stop, None, |_| Ok(sensemble::io::read::read(&files, &reading)?))?;
    let column = |ChannelData { typed: sensemble::Channel { name, kind, .. }, values, .. }| match kind {
        Kind::Classes(names) => {
            let name_of =
                |&value: &f64| if value.is_nan() { String::new() } else { names[value as usize].clone() };
            (name, Column::Text(values.iter().map(name_of).collect()))
        }
        _ => (name, Column::Number(values)),
    };
    let times = ("time".into(), Column::of_times(&read.times));
    let columns = [times].into_iter().chain(read.channels.into_iter().map(column)).collect();
    Ok((table(py, Frame { name: String::new(), notation: read.notation, columns })?, read.account.warnings()))
}

#[pyfunction]
pub fn run(py: Python, input: Input, progress: Listener) -> PyResult<Said> {
    let Input(files, frames, words) = input;
    let mut options = options::run(&words).map_err(refusal)?;
    (options.files, options.reading) = (files, with(frames, options.reading));
    let summary = job(py, &options.reading.stop, progress, |progress| sensemble::run(&options, progress))?;
    let findings = summary.findings().into_iter().filter(|_| !summary.files.is_empty());
    let lines = summary.notes.iter().cloned().chain(findings.map(|(label, text)| format!("{label}: {text}")));
    let mut warnings = [summary.reading.warnings(), summary.clock_offsets.clone()].concat();
    if summary.files.is_empty() {
        warnings.push("the state has already learned every step, so there are no results".into());
    }
    Ok((json(&summary), summary.files.clone(), lines.collect(), warnings))
}

#[pyfunction]
pub fn calibrate(py: Python, input: Input, progress: Listener) -> PyResult<Said> {
    let Input(files, frames, words) = input;
    let mut options = options::calibrate(&words).map_err(refusal)?;
    (options.files, options.reading) = (files, with(frames, options.reading));
    let done = job(py, &options.reading.stop, progress, |progress| sensemble::calibrate(&options, progress))?;
    let equations = done.sensors.iter().map(|sensor| format!("corrected = {}", sensor.equation_text));
    let lines = done.notes.iter().cloned().chain(equations).collect();
    Ok((json(&done), done.files, lines, done.notes))
}

/// Writes `calibrated.parquet` in `out`, and gives the notes that say more than how the input was read.
#[pyfunction]
pub fn apply(py: Python, input: Input, state: PathBuf, out: PathBuf) -> PyResult<Vec<String>> {
    let (files, reading) = input.reading()?;
    job(py, &reading.stop, None, |_| {
        Ok(sensemble::calibrate::apply(&files, &reading, &state, &out, Format::Parquet)?.warnings)
    })
}

#[pyfunction]
pub fn load_table(py: Python, path: PathBuf) -> PyResult<Table> {
    table(py, py.detach(|| results::load(&path))?)
}
