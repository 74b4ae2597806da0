//! The folder of results, and the table of corrected readings.

use std::path::PathBuf;

use rayon::prelude::*;
use sensemble_io::{
    read::{ChannelData, Table},
    results::{Column, Folder, Format, units_of},
};

use super::{data::Data, equation, model::Corrections};
use crate::{Error, publish::write_table};

pub fn open_folder(
    out: &std::path::Path,
    table: &Table,
    more: impl IntoIterator<Item = PathBuf>,
) -> Result<Folder, Error> {
    let inputs = table.account.files.iter().map(|file| file.path.clone().into());
    Ok(Folder::open(out, &inputs.chain(more).collect::<Vec<_>>())?)
}

/// `calibrated`: each sensor as read, through its equation, and through its committee.
pub fn write_calibrated(
    folder: &mut Folder,
    format: Format,
    table: &Table,
    reference: Option<&ChannelData>,
    sensors: Vec<(&Data, Corrections)>,
) -> Result<(), Error> {
    let mut columns = Vec::from_iter(reference.map(|channel| (channel.name.clone(), channel.values.clone())));
    let mut units = units_of(reference.map(|channel| &channel.typed));
    for (Data { sensor, .. }, Corrections { equation, committee }) in sensors {
        let names = ["", ".equation", ".committee"].map(|suffix| sensor.name.clone() + suffix);
        let corrected = reference.and_then(|reference| reference.unit.clone());
        let own = names.iter().zip([sensor.unit.clone(), corrected.clone(), corrected]);
        units.extend(own.filter_map(|(name, unit)| Some((name.clone(), unit?))));
        columns.extend(names.into_iter().zip([sensor.values.clone(), equation, committee]));
    }
    let mut rounded = vec![("time".into(), Column::of_times(&table.times))];
    for (name, mut values) in columns.into_iter().filter(|column| !column.1.is_empty()) {
        values.par_iter_mut().for_each(|value| *value = equation::significant(*value, 7));
        rounded.push((name, Column::Number(values)));
    }
    Ok(write_table(folder, "calibrated", format, table.notation, &units, &rounded)?)
}
