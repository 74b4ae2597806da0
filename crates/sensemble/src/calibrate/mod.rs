//! Calibrates sensors against a reference that stood beside them, and applies the result later.
//!
//! The clocks are brought into line, the readings are averaged, and each sensor gets an equation and a
//! committee. Every corrected figure comes from a model that was fitted without the time it is scored on.

mod apply;
mod choose;
mod clocks;
mod data;
mod equation;
mod figures;
mod model;
mod output;
mod page;
mod saved;
mod summary;
mod targets;

use std::path::PathBuf;

use rayon::prelude::*;
use sensemble_io::{
    read::{Notation, ReadOptions, Readings, Table, usual_step},
    results::Format,
    state::StateFile,
};

pub use apply::{Applied, apply};
pub use clocks::Finding;
pub use equation::{Equation, Term};
pub use figures::{Agreement, Precision};
pub use saved::Saved;
pub use summary::{Calibration, Method, Period, Score, SensorSummary};
pub use targets::Targets;

use self::choose::Collocation;
use self::figures::{COMPLETENESS, HOUR};
use self::model::Fit;
use self::output::{open_folder, write_calibrated};
use self::saved::STATE_KIND;
pub use crate::error::{CalibrateError, Incomparable};
use crate::{Error, Progress};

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

/// Runs the job. On an error, earlier results and the state are as they were.
pub fn calibrate(
    options: &CalibrateOptions,
    progress: &mut dyn FnMut(Progress),
) -> Result<Calibration, Error> {
    progress(Progress { stage: "Reading", done: None });
    let (table, mut notes, clock_offsets) = averages(options)?;
    let collocation = Collocation::new(&table, &options.reference)?;
    let sensors = collocation.sensors(&options.sensors, &mut notes)?;
    let inputs = collocation.matching("--inputs", &options.inputs)?;

    progress(Progress { stage: "Fitting", done: None });
    let mut data = sensors.iter().map(|sensor| collocation.companions(sensor, &inputs)).collect();
    collocation.keep_comparable(&mut data, &mut notes)?;
    let (stop, reference) = (&options.reading.stop, collocation.reference);
    let fit = |data| stop.check().map(|()| Fit::new(data, &reference.values));
    let fits: Vec<Fit> = data.into_par_iter().map(fit).collect::<Result<_, _>>()?;

    progress(Progress { stage: "Writing", done: None });
    let state_path = options.state.clone().unwrap_or_else(|| options.out.join("calibration.state"));
    let mut calibration = Calibration::new(collocation, &fits);
    notes.extend(calibration.doubts(collocation, &fits));
    notes.extend(fits.iter().filter_map(|fit| fit.corrector.extrapolation(&fit.data)));
    (calibration.notes, calibration.clock_offsets, calibration.state) = (notes, clock_offsets, state_path);
    let mut folder = open_folder(&options.out, &table, [calibration.state.clone()])?;
    let state = StateFile::open(&calibration.state, STATE_KIND)?;
    // Only an earlier calibration may be replaced.
    state.load::<serde::de::IgnoredAny>()?;
    let corrected = fits.par_iter().map(|fit| (&fit.data, fit.corrector.correct(&fit.data))).collect();
    write_calibrated(&mut folder, options.format, &table, Some(reference), corrected)?;
    folder.write("report.html", page::page(&calibration, collocation, &fits).into_html())?;
    let summary = serde_json::to_string_pretty(&calibration).expect("every key is a string");
    folder.write("summary.json", summary + "\n")?;
    stop.check()?;
    let models = fits.into_iter().map(|fit| fit.corrector).collect();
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
        return Err(CalibrateError::NoTime.into());
    }
    let collocation = Collocation::new(&fine, &options.reference)?;
    let sensors = collocation.sensors(&options.sensors, &mut Vec::new())?;
    let own_step = usual_step(&fine.times, &collocation.reference.values).unwrap_or(HOUR);
    let findings = clocks::align(&readings, &mut reading, collocation, &sensors, options.keep_clocks)?;
    reading.step = period.or(Some(own_step.max(HOUR)));
    reading.completeness = Some(COMPLETENESS);
    let table = readings.into_table(&reading)?;
    let notes =
        table.account.warnings().into_iter().chain(findings.iter().map(clocks::Finding::sentence)).collect();
    Ok((table, notes, findings))
}
