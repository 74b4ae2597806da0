//! `sensemble calibrate`.

use std::path::{Path, PathBuf};

use clap::Args;
use sensemble::{
    calibrate::{CalibrateOptions, Calibration, apply},
    io::results::Format,
    report::number,
};

use super::out::Out;
use crate::{reading::Reading, terminal, terminal::Outcome};

#[derive(Args)]
pub struct Calibrate {
    /// The exports of the sensors and of the reference, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The channel to calibrate against. Without it, the calibration in --state is applied
    #[arg(long, value_name = "CHANNEL", required_unless_present = "state")]
    reference: Option<String>,
    /// The channels to calibrate [default: those that measure what the reference does]
    #[arg(long, value_name = "GLOB,...", requires = "reference")]
    sensor: Vec<String>,
    /// More channels that a correction may use, besides a sensor's own humidity and temperature
    #[arg(long, value_name = "GLOB,...", requires = "reference")]
    inputs: Vec<String>,
    /// Report clock offsets without correcting them
    #[arg(long, requires = "reference")]
    keep_clocks: bool,
    /// Where the calibration is kept [default: calibration.state among the results]
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    #[command(flatten)]
    out: Out,
    /// How to store the table of results
    #[arg(long, value_name = "csv|parquet", default_value = "csv")]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

impl From<Calibrate> for CalibrateOptions {
    fn from(given: Calibrate) -> Self {
        Self {
            files: given.files,
            reading: given.reading.into(),
            reference: given.reference.unwrap_or_default(),
            sensors: given.sensor,
            inputs: given.inputs,
            keep_clocks: given.keep_clocks,
            out: given.out.out,
            state: given.state,
            format: given.format,
        }
    }
}

impl Calibrate {
    pub fn call(self) -> Outcome {
        let (fits, options) = (self.reference.is_some(), CalibrateOptions::from(self));
        if fits {
            return Ok(findings(
                &sensemble::calibrate(&options, &mut terminal::progress_bar())?,
                &options.out,
            ));
        }
        let CalibrateOptions { files, reading, state, out, format, .. } = options;
        let applied = apply(&files, &reading, &state.unwrap_or_default(), &out, format)?;
        let (notes, table) =
            ([applied.notes, applied.warnings].concat().join("\n"), out.join(applied.files.concat()));
        Ok(format!("{notes}\n\nCorrected {}\nWrote {}", applied.sensors.join(", "), table.display()))
    }
}

fn findings(calibration: &Calibration, out: &Path) -> String {
    let mut notes = calibration.reading.brief();
    notes.retain(|note| !calibration.notes.contains(note));
    notes.extend(calibration.notes.iter().cloned());
    let heading = ["sensor", "averages", "slope", "R²", "RMSE as read", "equation", "committee", "best"]
        .map(String::from);
    let rows = calibration.by_sensor().map(|(sensor, scores)| {
        let raw = scores[0].figures;
        let [slope, r2, before, equation, committee] =
            [raw.slope, raw.r2, raw.rmse, scores[1].figures.rmse, scores[2].figures.rmse].map(number);
        let (name, count) = (sensor.channel.clone(), raw.count.to_string());
        [name, count, slope, r2, before, equation, committee, sensor.best.name().into()]
    });
    let equations: Vec<String> =
        calibration.sensors.iter().map(|sensor| format!("corrected = {}", sensor.equation_text)).collect();
    format!(
        "{}\n\nAgainst {}, with corrections scored on time that they were not fitted to:\n{}\n\n{}\n\nWrote {}\n\
         Correct later files with `sensemble calibrate FILE... --state {} --out DIR`\nOpen {}",
        notes.join("\n"),
        calibration.reference,
        terminal::table([heading].into_iter().chain(rows)),
        equations.join("\n"),
        calibration.files.join(", "),
        calibration.state.display(),
        out.join("report.html").display(),
    )
}
