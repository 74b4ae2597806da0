//! Reads sensor exports into one table.
#![allow(dead_code)]

mod account;
mod error;
mod options;
mod table;
mod grid {
    #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
    pub struct Grid;
}
mod sentinel {
    #[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
    pub struct Sentinels;
}

use std::path::PathBuf;

pub use account::{Account, FileAccount, Marker, Note, SetAside};
pub use error::ReadError;
pub use options::{DateOrder, Decisions, ReadOptions, Shift};
use sensemble_engine::Clock;
pub use table::{Channel, Kind, Notation, Summary, Table, duration_text};

/// Reads one plain CSV file, with ISO stamps under `time` in its first column or with no time.
pub fn read(paths: &[PathBuf], options: &ReadOptions) -> Result<Table, ReadError> {
    let [path] = paths else { return Err(ReadError::new("several files", "give one")) };
    let text = std::fs::read_to_string(path).map_err(|error| ReadError::damaged("text", error))?;
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let [header, body @ ..] = rows.as_slice() else { return Err(ReadError::new("empty", "add rows")) };
    let timed = header[0] == "time";
    let stamp = |text: &str| {
        let civil: jiff::civil::DateTime = text.trim_end_matches('Z').parse()?;
        jiff::tz::Offset::UTC.to_timestamp(civil).map(|at| at.as_microsecond())
    };
    let times = body.iter().zip(0..).map(|(row, number)| if timed { stamp(row[0]) } else { Ok(number) });
    let times = times.collect::<Result<Vec<_>, _>>().map_err(|error| ReadError::damaged("time", error))?;
    let channel = |(column, name): (usize, &&str)| {
        let mut classes: Vec<String> = Vec::new();
        let mut class = |cell: &str| {
            if cell.is_empty() || !options.keep.iter().any(|kept| kept == name) {
                return f64::NAN;
            }
            classes.iter().position(|class| class == cell).unwrap_or_else(|| {
                classes.push(cell.into());
                classes.len() - 1
            }) as f64
        };
        let cells = body.iter().map(|row| row.get(column).copied().unwrap_or(""));
        let values: Vec<f64> = cells.map(|cell| cell.parse().unwrap_or_else(|_| class(cell))).collect();
        let kind = if classes.is_empty() { Kind::Number } else { Kind::Classes(classes) };
        let (name, raw) = (name.to_string(), Summary::of(&values));
        Channel { quantity: name.clone(), name, source: String::new(), unit: None, kind, values, raw }
    };
    let channels = header.iter().enumerate().skip(usize::from(timed)).map(channel).collect();
    let (clock, notation) = match times.as_slice() {
        [first, second, ..] if timed => (Clock::Micros { step: second - first }, Notation::Local),
        _ => (Clock::Rows, Notation::Rows),
    };
    Ok(Table {
        clock,
        notation,
        times,
        channels,
        account: Account::default(),
        decisions: Decisions::default(),
    })
}
