//! The jobs. Each takes files, frames and options, and writes its results as the command of its name does.

use std::{ffi::OsString, path::PathBuf};

use pyo3::prelude::*;
use sensemble::io::{
    Frame,
    read::{ChannelData, Kind, Notation, ReadOptions},
    results::{self, Column, Format, Units, units_of},
};
use sensemble::pipeline::sheet::Declaration;
use sensemble_cli::options;

use crate::{
    errors::refusal,
    frames::{Given, Table, table},
    threads::job,
};

/// The summary as JSON, the files written, the findings as lines, and the warnings.
type Said = (String, Vec<String>, Vec<String>, Vec<String>);
type Listener = Option<Py<PyAny>>;

/// A job's files, its frames, its options as the words of a command line, and what the frames declare as JSON.
#[derive(FromPyObject)]
pub struct Input<'py>(Vec<PathBuf>, Vec<Given<'py>>, Vec<String>, String);

impl Input<'_> {
    /// For a job that takes only the options of reading.
    fn reading(self) -> PyResult<(Vec<PathBuf>, ReadOptions)> {
        let Self(files, frames, words, described) = self;
        Ok((files, with(frames, &described, options::reading(&words).map_err(refusal)?)?))
    }
}

fn with(frames: Vec<Given>, described: &str, reading: ReadOptions) -> PyResult<ReadOptions> {
    let frames = frames.into_iter().map(Into::into).collect();
    Ok(ReadOptions { frames, described: declarations(described)?, ..reading })
}

pub fn declarations(json: &str) -> PyResult<Vec<Declaration>> {
    serde_json::from_str(json).map_err(refusal)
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
pub fn inspect(py: Python, input: Input, write_channels: Option<PathBuf>) -> PyResult<String> {
    let (files, reading) = input.reading()?;
    job(py, &reading.stop, None, |_| {
        let inspection = sensemble::inspect(&files, &reading)?;
        write_channels.iter().try_for_each(|path| inspection.write_channels(path))?;
        Ok(inspection.to_json())
    })
}

#[pyfunction]
pub fn inspect_channels(py: Python, input: Input) -> PyResult<Table> {
    let (files, reading) = input.reading()?;
    let columns =
        job(py, &reading.stop, None, |_| Ok(sensemble::inspect(&files, &reading)?.channel_table()))?;
    table(py, Notation::Rows, columns)
}

/// The table with its units, and the warnings about it.
#[pyfunction]
pub fn read(py: Python, input: Input) -> PyResult<((Table, Units), Vec<String>)> {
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
    let units = units_of(read.channels.iter().map(|channel| &channel.typed));
    let times = ("time".to_owned(), Column::of_times(&read.times));
    let columns = [times].into_iter().chain(read.channels.into_iter().map(column)).collect();
    Ok(((table(py, read.notation, columns)?, units), read.account.warnings()))
}

#[pyfunction]
pub fn run(py: Python, input: Input, progress: Listener) -> PyResult<Said> {
    let Input(files, frames, words, described) = input;
    let mut options = options::run(&words).map_err(refusal)?;
    (options.files, options.reading) = (files, with(frames, &described, options.reading)?);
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
    let Input(files, frames, words, described) = input;
    let mut options = options::calibrate(&words).map_err(refusal)?;
    (options.files, options.reading) = (files, with(frames, &described, options.reading)?);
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
pub fn load_table(py: Python, path: PathBuf) -> PyResult<(Table, Units)> {
    let Frame { notation, columns, units, .. } = py.detach(|| results::load(&path))?;
    Ok((table(py, notation, columns)?, units))
}
