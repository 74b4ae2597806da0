//! Says how files are read, without learning or writing anything.

use std::path::{Path, PathBuf};

use sensemble_io::read::{Account, ChannelData, ClockOffset, ReadOptions, clock_offsets, read};
use sensemble_io::results::{Column, TableWriter};
use sensemble_pipeline::sheet::Sheet;
use serde::Serialize;

use crate::{
    Error,
    publish::{fields, write_columns},
};

/// How files were read, and what they hold.
#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    /// The span, the step and every decision taken.
    #[serde(flatten)]
    pub account: Account,
    /// Sources whose clocks seem to disagree.
    pub clock_offsets: Vec<ClockOffset>,
    /// Each with a summary of its readings.
    pub channels: Vec<ChannelData>,
    /// What the user has declared of them.
    #[serde(skip)]
    pub declared: Sheet,
}

impl Inspection {
    /// A table of the channels for `--channels`, to edit.
    pub fn channel_table(&self) -> Vec<(&'static str, Column)> {
        let texts = |of: &dyn Fn(&ChannelData) -> Option<String>| {
            Column::Text(self.channels.iter().map(|channel| of(channel).unwrap_or_default()).collect())
        };
        let numbers = |of: &dyn Fn(&ChannelData) -> Option<f64>| {
            Column::Number(self.channels.iter().map(|channel| of(channel).unwrap_or(f64::NAN)).collect())
        };
        let former = |channel: &ChannelData| {
            let row = self.declared.0.iter().rfind(|row| row.alias.as_ref() == Some(&channel.name));
            row.map(|row| row.channel.clone())
        };
        vec![
            ("channel", texts(&|channel| former(channel).or_else(|| Some(channel.name.clone())))),
            ("kind", texts(&|channel| Some(channel.kind.name().into()))),
            ("unit", texts(&|channel| channel.unit.clone())),
            ("min", numbers(&|channel| self.declared.of(&channel.name).limits.min)),
            ("max", numbers(&|channel| self.declared.of(&channel.name).limits.max)),
            ("group", texts(&|channel| channel.group.clone())),
            ("latitude", numbers(&|channel| Some(channel.place?.latitude))),
            ("longitude", numbers(&|channel| Some(channel.place?.longitude))),
            ("elevation", numbers(&|channel| channel.place?.elevation)),
            ("alias", texts(&|channel| former(channel).map(|_| channel.name.clone()))),
            ("runs_with", texts(&|channel| channel.runs_with.clone())),
            ("setpoint", texts(&|channel| channel.setpoint.clone())),
            ("lowest", numbers(&|channel| Some(channel.raw.min))),
            ("highest", numbers(&|channel| Some(channel.raw.max))),
        ]
    }

    /// Writes that table. It never replaces a file.
    pub fn write_channels(&self, path: &Path) -> Result<(), Error> {
        let columns = self.channel_table();
        Ok(write_columns(TableWriter::create_new(path, fields(&columns))?, &columns)?)
    }

    /// As `inspect --json` prints it.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string")
    }
}

/// Reads `files` as [`run`](crate::run()) would.
pub fn inspect(files: &[PathBuf], options: &ReadOptions) -> Result<Inspection, Error> {
    let table = read(files, options)?;
    let clock_offsets = clock_offsets(&table);
    Ok(Inspection {
        clock_offsets,
        account: table.account,
        channels: table.channels,
        declared: table.decisions.declared,
    })
}
