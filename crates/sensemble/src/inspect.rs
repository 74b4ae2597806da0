//! Says how files are read, without learning or writing anything.

use std::path::{Path, PathBuf};

use sensemble_io::read::{Account, ChannelData, ClockOffset, ReadOptions, clock_offsets, read};
use sensemble_io::results::{Column, Kind, TableWriter};
use sensemble_pipeline::sheet::{Declaration, Sheet};
use serde::Serialize;

use crate::Error;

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
    /// Writes a table of the channels for `--channels`, to edit. It never replaces a file.
    pub fn write_channels(&self, path: &Path) -> Result<(), Error> {
        use Kind::{Number, Text};
        let row = |channel: &ChannelData| {
            let Declaration { limits, .. } = self.declared.of(&channel.name);
            let renamed = self.declared.0.iter().rfind(|row| row.alias.as_ref() == Some(&channel.name));
            let (place, text) = (channel.place, |text: Option<&String>| {
                Column::Text(vec![text.cloned().unwrap_or_default()])
            });
            let number = |number: Option<f64>| Column::Number(vec![number.unwrap_or(f64::NAN)]);
            vec![
                text(renamed.map(|row| &row.channel).or(Some(&channel.name))),
                text(Some(&channel.kind.name().into())),
                text(channel.unit.as_ref()),
                number(limits.min),
                number(limits.max),
                text(channel.group.as_ref()),
                number(place.map(|place| place.latitude)),
                number(place.map(|place| place.longitude)),
                number(place.and_then(|place| place.elevation)),
                text(renamed.map(|_| &channel.name)),
                text(channel.runs_with.as_ref()),
                text(channel.setpoint.as_ref()),
                number(Some(channel.raw.min)),
                number(Some(channel.raw.max)),
            ]
        };
        let names = "channel kind unit min max group latitude longitude elevation alias runs_with setpoint lowest highest";
        let kinds = [
            Text, Text, Text, Number, Number, Text, Number, Number, Number, Text, Text, Text, Number, Number,
        ];
        let mut table = TableWriter::create_new(path, names.split(' ').zip(kinds))?;
        for cells in self.channels.iter().map(row) {
            table.write(1, |column: usize, _| cells[column].clone())?;
        }
        Ok(table.finish()?)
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
