//! The result tables that grow block by block.

use std::ops::Range;

use sensemble_engine::{
    Block, Outcome, Time,
    network::{CheckedChannel, Episode},
    targets::Prediction,
};
use sensemble_io::{
    read::Notation,
    results::{Column, Folder, Format, Kind, TableWriter, WriteError, round_within},
};

use super::{faults::kind_name, fused::FusedSpool};

/// Where and how tables are written.
pub(super) struct Destination {
    pub folder: Folder,
    pub format: Format,
    pub notation: Notation,
}

impl Destination {
    fn table<'a>(
        &mut self,
        stem: &str,
        fields: impl IntoIterator<Item = (&'a str, Kind)>,
    ) -> Result<TableWriter, WriteError> {
        TableWriter::create(&mut self.folder, stem, self.format, self.notation, fields)
    }

    /// A table of `time` and then a column per channel.
    pub fn wide<'a>(
        &mut self,
        stem: &str,
        names: impl Iterator<Item = &'a String>,
        kind: Kind,
    ) -> Result<TableWriter, WriteError> {
        let names = names.map(|name| (name.as_str(), kind));
        self.table(stem, [("time", Kind::Time)].into_iter().chain(names))
    }
}

pub(super) struct Tables {
    destination: Destination,
    names: Vec<String>,
    targets: Vec<usize>,
    cleaned: TableWriter,
    flags: TableWriter,
    episodes: TableWriter,
    predictions: Option<TableWriter>,
    fused: FusedSpool,
}

impl Tables {
    /// `targets` are positions in `names`.
    pub fn create(
        mut destination: Destination,
        names: Vec<String>,
        targets: Vec<usize>,
    ) -> Result<Self, WriteError> {
        use Kind::{Number, Text, Time};
        let episodes = ["channel", "kind", "start", "end", "detected", "size", "witnesses"];
        let episodes = episodes.into_iter().zip([Text, Text, Time, Time, Time, Number, Text]);
        let predictions = ["time", "target", "prediction", "low", "high", "actual"];
        let predictions = predictions.into_iter().zip([Time, Text, Number, Number, Number, Number]);
        Ok(Self {
            cleaned: destination.wide("cleaned", names.iter(), Number)?,
            flags: destination.wide("flags", names.iter(), Kind::Code)?,
            episodes: destination.table("episodes", episodes)?,
            predictions: targets
                .first()
                .map(|_| destination.table("predictions", predictions))
                .transpose()?,
            fused: FusedSpool::new(destination.folder.scratch()?),
            destination,
            names,
            targets,
        })
    }

    pub fn write(&mut self, block: &Block, outcome: &Outcome) -> Result<(), WriteError> {
        let (rows, checked) = (block.times.len(), &outcome.checked);
        self.cleaned.write(rows, |column: usize, rows: Range<usize>| match column.checked_sub(1) {
            None => time_column(&block.times[rows]),
            Some(channel) => {
                Column::Number(cleaned(block.columns[channel], &checked.channels[channel], rows))
            }
        })?;
        self.flags.write(rows, |column: usize, rows: Range<usize>| match column.checked_sub(1) {
            None => time_column(&block.times[rows]),
            Some(channel) => {
                Column::Code(checked.channels[channel].flags[rows].iter().map(|&f| f as u8).collect())
            }
        })?;
        self.write_predictions(block, &outcome.predictions)?;
        self.write_episodes(&checked.episodes)?;
        self.fused.push(block.times, checked).map_err(WriteError::at(self.destination.folder.path()))
    }

    fn write_predictions(
        &mut self,
        block: &Block,
        predictions: &[Vec<Prediction>],
    ) -> Result<(), WriteError> {
        let (Some(table), targets) = (&mut self.predictions, &self.targets) else { return Ok(()) };
        table.write(block.times.len() * targets.len(), |column: usize, rows: Range<usize>| {
            let rows = rows.map(|row| (row / targets.len(), row % targets.len()));
            let part = |(step, target): (usize, usize)| {
                let Prediction { value, low, high } = predictions[target][step];
                round_within([value, low, high][column - 2], (high - low) / 2.0)
            };
            match column {
                0 => Column::Time(rows.map(|(step, _)| Some(block.times[step])).collect()),
                1 => Column::Text(rows.map(|(_, target)| self.names[targets[target]].clone()).collect()),
                2..=4 => Column::Number(rows.map(part).collect()),
                _ => {
                    Column::Number(rows.map(|(step, target)| block.columns[targets[target]][step]).collect())
                }
            }
        })
    }

    pub fn write_episodes(&mut self, episodes: &[Episode]) -> Result<(), WriteError> {
        let name = |channel: &usize| self.names[*channel].as_str();
        self.episodes.write(episodes.len(), |column: usize, rows: Range<usize>| {
            let rows = episodes[rows].iter();
            match column {
                0 => Column::Text(rows.map(|episode| name(&episode.channel).into()).collect()),
                1 => Column::Text(rows.map(|episode| kind_name(episode.kind).into()).collect()),
                2 => Column::Time(rows.map(|episode| Some(episode.start)).collect()),
                3 => Column::Time(rows.map(|episode| episode.end).collect()),
                4 => Column::Time(rows.map(|episode| Some(episode.detected)).collect()),
                5 => Column::Number(rows.map(|e| round_within(e.size, e.size.abs() / 10.0)).collect()),
                _ => Column::Text(
                    rows.map(|e| e.witnesses.iter().map(name).collect::<Vec<_>>().join(";")).collect(),
                ),
            }
        })
    }

    /// Completes every table, and gives back their folder, not yet committed.
    pub fn finish(mut self) -> Result<Folder, WriteError> {
        self.fused.write(&mut self.destination, &self.names)?;
        [self.cleaned, self.flags, self.episodes]
            .into_iter()
            .chain(self.predictions)
            .try_for_each(TableWriter::finish)?;
        Ok(self.destination.folder)
    }
}

pub(super) fn time_column(times: &[Time]) -> Column {
    Column::Time(times.iter().copied().map(Some).collect())
}

/// Half the width of a step's 90% interval.
pub fn reach(checked: &CheckedChannel, row: usize) -> f64 {
    f64::from(checked.below[row] + checked.above[row]) / 2.0
}

fn cleaned(readings: &[f64], checked: &CheckedChannel, rows: Range<usize>) -> Vec<f64> {
    rows.map(|row| cleaned_value(readings[row], checked, row)).collect()
}

/// A step's reading where it is usable, and otherwise its estimate with the digits that it deserves.
#[inline]
pub fn cleaned_value(reading: f64, checked: &CheckedChannel, row: usize) -> f64 {
    if checked.flags[row].is_usable() {
        reading
    } else {
        round_within(checked.estimates[row], reach(checked, row))
    }
}
