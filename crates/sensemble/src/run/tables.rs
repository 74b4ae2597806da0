//! The result tables that grow block by block.

use std::ops::Range;

use sensemble_engine::{
    Block, Channel, Engine, Outcome,
    network::{CheckedChannel, Episode},
    targets::Target,
};
use sensemble_io::{
    read::Notation,
    results::{Column, Folder, Format, Kind, TableWriter, WriteError, round_within},
};

use super::{faults::kind_name, fused::FusedSpool, predictions::Predictions, trees};

/// Where and how tables are written.
pub(super) struct Destination {
    pub folder: Folder,
    pub format: Format,
    pub notation: Notation,
}

impl Destination {
    pub fn table<'a>(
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
        channels: impl Iterator<Item = (&'a String, Kind)>,
    ) -> Result<TableWriter, WriteError> {
        let names = channels.map(|(name, kind)| (name.as_str(), kind));
        self.table(stem, [("time", Kind::Time)].into_iter().chain(names))
    }
}

pub(super) struct Tables {
    destination: Destination,
    channels: Vec<Channel>,
    cleaned: TableWriter,
    flags: TableWriter,
    episodes: TableWriter,
    predictions: Option<Predictions>,
    fused: FusedSpool,
}

impl Tables {
    pub fn create(mut destination: Destination, engine: &Engine) -> Result<Self, WriteError> {
        use Kind::{Number, Text, Time};
        let episodes = ["channel", "kind", "start", "end", "detected", "size", "witnesses"];
        let episodes = episodes.into_iter().zip([Text, Text, Time, Time, Time, Number, Text]);
        let channels = engine.channels().to_vec();
        let cleaned = channels
            .iter()
            .map(|channel| (&channel.name, if channel.classes.is_some() { Text } else { Number }));
        let targets: Vec<_> = engine.targets().iter().map(Target::channel).collect();
        Ok(Self {
            cleaned: destination.wide("cleaned", cleaned)?,
            flags: destination.wide("flags", channels.iter().map(|channel| (&channel.name, Kind::Code)))?,
            episodes: destination.table("episodes", episodes)?,
            predictions: (!targets.is_empty())
                .then(|| Predictions::create(&mut destination, engine.settings().task, targets))
                .transpose()?,
            fused: FusedSpool::new(destination.folder.scratch()?),
            destination,
            channels,
        })
    }

    pub fn write(&mut self, block: &Block, outcome: &Outcome) -> Result<(), WriteError> {
        let (rows, checked) = (block.times.len(), &outcome.checked);
        self.cleaned.write(rows, |column: usize, rows: Range<usize>| match column.checked_sub(1) {
            None => Column::of_times(&block.times[rows]),
            Some(channel) if self.channels[channel].classes.is_some() => {
                let name = |&class: &f64| self.channels[channel].class(class).unwrap_or_default().into();
                Column::Text(block.columns[channel][rows].iter().map(name).collect())
            }
            Some(channel) => {
                Column::Number(cleaned(block.columns[channel], &checked.channels[channel], rows))
            }
        })?;
        self.flags.write(rows, |column: usize, rows: Range<usize>| match column.checked_sub(1) {
            None => Column::of_times(&block.times[rows]),
            Some(channel) => {
                Column::Code(checked.channels[channel].flags[rows].iter().map(|&f| f as u8).collect())
            }
        })?;
        self.predictions
            .iter_mut()
            .try_for_each(|table| table.write(&self.channels, block, &outcome.predictions))?;
        self.write_episodes(&checked.episodes)?;
        self.fused.push(block.times, checked).map_err(WriteError::at(self.destination.folder.path()))
    }

    pub fn write_episodes(&mut self, episodes: &[Episode]) -> Result<(), WriteError> {
        let name = |channel: &usize| self.channels[*channel].name.as_str();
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
    pub fn finish(mut self, engine: &Engine) -> Result<Folder, WriteError> {
        self.fused.write(&mut self.destination, &self.channels)?;
        trees::write(engine, &mut self.destination)?;
        self.predictions.map(Predictions::finish).transpose()?;
        [self.cleaned, self.flags, self.episodes].into_iter().try_for_each(TableWriter::finish)?;
        Ok(self.destination.folder)
    }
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
