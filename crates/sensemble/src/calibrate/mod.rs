//! Calibrates sensors against a reference that stood beside them, and applies the result later.
//!
//! The clocks are brought into line, the readings are averaged, and each sensor gets an equation and a
//! committee. Every corrected figure comes from a model that was fitted without the time it is scored on.

mod apply;
mod choose;
mod clocks;
mod equation;
mod figures;
mod model;
mod page;
mod summary;
mod targets;

use std::path::PathBuf;

use rayon::prelude::*;
use sensemble_engine::Clock;
use sensemble_io::{
    read::{ChannelData, Decisions, Notation, ReadOptions, Readings, Table, duration_text, usual_step},
    results::{Column, Folder, Format, Kind, TableWriter},
    state::StateFile,
};
use serde::{Deserialize, Serialize};

pub use apply::{Applied, apply};
pub use clocks::Finding;
pub use equation::{Equation, Term};
pub use figures::{Agreement, Precision};
pub use summary::{Calibration, Method, Period, Score, SensorSummary};
pub use targets::Targets;

use self::model::{Corrections, Data, Model};
use crate::{Error, Progress};

/// The share of its readings that an average needs, as the US EPA asks.
const COMPLETENESS: f64 = 0.75;
const HOUR: i64 = Clock::DAY / 24;
const STATE_KIND: &str = "calibrate";

/// What to calibrate, and where the results go.
#[derive(Clone, Debug, Default)]
pub struct CalibrateOptions {
    /// The exports of the sensors and of the reference.
    pub files: Vec<PathBuf>,
    /// How to read them. Its `step` is the averaging period: by default an hour, or the reference's step if that is longer.
    pub reading: ReadOptions,
    /// The reference's channel, by its name or by words that no other's has.
    pub reference: String,
    /// Globs for the channels to calibrate. By default, those that measure what the reference does.
    pub sensors: Vec<String>,
    /// Globs for more channels that a correction may use, besides a sensor's own humidity and temperature.
    pub inputs: Vec<String>,
    /// Report clock offsets without correcting them.
    pub keep_clocks: bool,
    /// The folder for results.
    pub out: PathBuf,
    /// Where the calibration is saved. By default it is `calibration.state` among the results.
    pub state: Option<PathBuf>,
    /// How to store the table of results.
    pub format: Format,
}

/// What [`apply`] needs, and the state file holds.
#[derive(Serialize, Deserialize)]
pub struct Saved {
    decisions: Decisions,
    step: i64,
    models: Vec<Model>,
}

/// Runs the job. On an error, earlier results and the state are as they were.
pub fn calibrate(
    options: &CalibrateOptions,
    progress: &mut dyn FnMut(Progress),
) -> Result<Calibration, Error> {
    progress(Progress { stage: "Reading", done: None });
    let (table, mut notes, clock_offsets) = averages(options)?;
    let reference = choose::reference(&table, &options.reference)?;
    let sensors = choose::sensors(&table, reference, &options.sensors, &mut notes)?;
    let inputs = choose::inputs(&table, reference, &options.inputs)?;

    progress(Progress { stage: "Fitting", done: None });
    let data = sensors
        .iter()
        .map(|sensor| Data::new(sensor, choose::companions(&table, sensor, reference, &inputs)));
    let data = choose::with_enough_overlap(data.collect(), reference, table.clock.step(), &mut notes)?;
    let stop = &options.reading.stop;
    let fit = |data: &Data| {
        stop.check().map(|()| (Model::fit(data, &reference.values), model::held_out(data, &reference.values)))
    };
    let (models, held_out): (Vec<Model>, Vec<Corrections>) =
        data.par_iter().map(fit).collect::<Result<_, _>>()?;

    progress(Progress { stage: "Writing", done: None });
    let state_path = options.state.clone().unwrap_or_else(|| options.out.join("calibration.state"));
    let mut calibration = Calibration::new(&table, reference, &data, &models, &held_out);
    notes.extend(calibration.doubts(&data, reference, table.clock.step()));
    notes.extend(models.iter().zip(&data).filter_map(|(model, data)| model.extrapolation(data)));
    (calibration.notes, calibration.clock_offsets, calibration.state) = (notes, clock_offsets, state_path);
    let mut folder = open_folder(&options.out, &table, [calibration.state.clone()])?;
    let state = StateFile::open(&calibration.state, STATE_KIND)?;
    // Only an earlier calibration may be replaced.
    state.load::<serde::de::IgnoredAny>()?;
    let corrected: Vec<Corrections> =
        models.par_iter().zip(&data).map(|(model, data)| model.correct(data)).collect();
    write_table(&mut folder, options.format, &table, Some(reference), data.iter().zip(&corrected))?;
    folder.write("report.html", page::page(&calibration, &table, reference, &data, &held_out).into_html())?;
    folder.write(
        "summary.json",
        serde_json::to_string_pretty(&calibration).expect("every key is a string") + "\n",
    )?;
    stop.check()?;
    state.stage(&Saved { decisions: table.decisions.clone(), step: table.clock.step(), models })?;
    calibration.files = folder.commit()?;
    state.commit()?;
    Ok(calibration)
}

/// The files as complete averages on agreeing clocks, with what was done to the clocks.
fn averages(options: &CalibrateOptions) -> Result<(Table, Vec<String>, Vec<clocks::Finding>), Error> {
    let mut reading = options.reading.clone();
    reading.keep.extend(options.sensors.iter().chain(&options.inputs).chain([&options.reference]).cloned());
    let readings = Readings::load(&options.files, &reading)?;
    let period = reading.step.take();
    let fine = readings.clone().into_table(&reading)?;
    if fine.notation == Notation::Rows {
        let cause = "calibration compares readings of the same time, and these files have no time. Name it with --time-column";
        return Err(Error::Option(cause.into()));
    }
    let reference = choose::reference(&fine, &options.reference)?;
    let sensors = choose::sensors(&fine, reference, &options.sensors, &mut Vec::new())?;
    let own_step = usual_step(&fine.times, &reference.values).unwrap_or(HOUR);
    let findings = clocks::align(&readings, &mut reading, &fine, reference, &sensors, options.keep_clocks)?;
    reading.step = period.or(Some(own_step.max(HOUR)));
    reading.completeness = Some(COMPLETENESS);
    let table = readings.into_table(&reading)?;
    let notes =
        table.account.warnings().into_iter().chain(findings.iter().map(clocks::Finding::sentence)).collect();
    Ok((table, notes, findings))
}

fn open_folder(
    out: &std::path::Path,
    table: &Table,
    more: impl IntoIterator<Item = PathBuf>,
) -> Result<Folder, Error> {
    let inputs = table.account.files.iter().map(|file| file.path.clone().into());
    Ok(Folder::open(out, &inputs.chain(more).collect::<Vec<_>>())?)
}

/// `calibrated`: each sensor as read, through its equation, and through its committee.
fn write_table<'a>(
    folder: &mut Folder,
    format: Format,
    table: &Table,
    reference: Option<&'a ChannelData>,
    sensors: impl Iterator<Item = (&'a Data<'a>, &'a Corrections)>,
) -> Result<(), Error> {
    let mut columns: Vec<(String, &[f64])> =
        reference.iter().map(|channel| (channel.name.clone(), &channel.values[..])).collect();
    for (Data { sensor, .. }, corrections) in sensors {
        columns.push((sensor.name.clone(), &sensor.values));
        columns.push((format!("{}.equation", sensor.name), &corrections.equation));
        columns.push((format!("{}.committee", sensor.name), &corrections.committee));
    }
    columns.retain(|column| !column.1.is_empty());
    let fields = [("time", Kind::Time)]
        .into_iter()
        .chain(columns.iter().map(|column| (column.0.as_str(), Kind::Number)));
    let mut writer = TableWriter::create(folder, "calibrated", format, table.notation, fields)?;
    writer.write(table.times.len(), |column: usize, rows: std::ops::Range<usize>| {
        match column.checked_sub(1) {
            None => Column::of_times(&table.times[rows]),
            Some(column) => Column::Number(
                columns[column].1[rows].iter().map(|&value| equation::significant(value, 7)).collect(),
            ),
        }
    })?;
    Ok(writer.finish()?)
}

/// A day is `24h`, as the EPA calls it.
fn period_name(step: i64) -> String {
    if step == Clock::DAY { "24h".into() } else { duration_text(step) }
}
