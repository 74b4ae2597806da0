//! Applies a saved calibration to later files.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sensemble_io::{
    read::{ReadOptions, read},
    results::Format,
    state::StateFile,
};

use super::figures::{COMPLETENESS, period_name};
use super::{
    CalibrateError,
    data::Data,
    model::{Corrections, Corrector},
    output::{open_folder, write_calibrated},
    saved::{STATE_KIND, Saved},
};
use crate::Error;

/// What [`apply`] did.
#[derive(Clone, Debug)]
pub struct Applied {
    /// The sensors that were corrected.
    pub sensors: Vec<String>,
    /// What was read.
    pub notes: Vec<String>,
    /// What could not be read, or could not be corrected as it was calibrated.
    pub warnings: Vec<String>,
    /// The results that were written.
    pub files: Vec<String>,
}

/// Writes the `calibrated` table of `files` to `out`, by the calibration in `state`.
///
/// The averaging period is the calibration's. At another `step` only the equations are used, since
/// a committee has learned how readings follow each other at its own.
pub fn apply(
    files: &[PathBuf],
    reading: &ReadOptions,
    state: &Path,
    out: &Path,
    format: Format,
) -> Result<Applied, Error> {
    let missing = || CalibrateError::NoCalibration(state.into());
    let saved: Saved = if state.exists() { StateFile::open(state, STATE_KIND)?.load()? } else { None }
        .ok_or_else(missing)?;
    let mut reading =
        ReadOptions { earlier: Some(saved.decisions), completeness: Some(COMPLETENESS), ..reading.clone() };
    reading.keep.extend(saved.models.iter().flat_map(|model| model.names.clone()));
    let table = read(files, &reading)?;
    let (mut found, mut warnings) = (Vec::new(), table.account.warnings());
    for model in &saved.models {
        let Some(data) = model.find(&table) else { continue };
        let absent = data.names.iter().zip(&data.channels).filter(|(_, channel)| channel.is_none());
        warnings.extend(absent.map(|(name, _)| {
            format!("{name} is not in these files, so {} is corrected without it", data.sensor.name)
        }));
        warnings.extend(model.extrapolation(&data));
        found.push((model, data));
    }
    let calibrated: Vec<String> = saved.models.iter().map(|model| model.names[0].clone()).collect();
    if found.is_empty() {
        return Err(CalibrateError::OtherSensors(calibrated).into());
    }
    let is_stranger = |channel: &&sensemble_io::read::ChannelData| {
        !calibrated.contains(&channel.name)
            && found.iter().any(|(_, data)| data.sensor.quantity == channel.quantity)
    };
    warnings.extend(
        table
            .channels
            .iter()
            .filter(is_stranger)
            .map(|channel| format!("{} has no calibration", channel.name)),
    );
    let is_own_step = table.clock.step() == saved.step;
    if !is_own_step {
        warnings.push(format!(
            "Only the equations were used: the committees are for {} averages",
            period_name(saved.step)
        ));
    }
    let correct = |model: &Corrector, data: &Data| match is_own_step {
        true => model.correct(data),
        false => Corrections { equation: model.by_equation(data), committee: Vec::new() },
    };
    let corrected = found.par_iter().map(|(model, data)| (data, correct(model, data))).collect();
    // The calibration's own report is not to be replaced by its use.
    let mut folder = open_folder(out, &table, [state.to_owned(), state.with_file_name("report.html")])?;
    write_calibrated(&mut folder, format, &table, None, corrected)?;
    reading.stop.check()?;
    Ok(Applied {
        sensors: found.iter().map(|(_, data)| data.sensor.name.clone()).collect(),
        notes: table.account.brief().into_iter().filter(|note| !warnings.contains(note)).collect(),
        warnings,
        files: folder.commit()?,
    })
}
