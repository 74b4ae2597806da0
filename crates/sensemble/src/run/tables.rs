//! The result tables that grow block by block.

use std::ops::Range;

use sensemble_engine::{Channel, Engine, network::Episode};
use sensemble_io::results::{Column, Folder, Kind, TableWriter, WriteError, units_of};
use sensemble_learn::Task;
use sensemble_pipeline::{Rows, rows::EpisodeRow};

use super::{destination::Destination, estimates, fused::FusedSpool, predictions, trees, upsets};

pub(super) struct Tables {
    destination: Destination,
    task: Task,
    cleaned: TableWriter,
    flags: TableWriter,
    estimates: TableWriter,
    episodes: TableWriter,
    upsets: TableWriter,
    predictions: Option<TableWriter>,
    fused: FusedSpool,
}

impl Tables {
    pub fn create(mut destination: Destination, engine: &Engine) -> Result<Self, WriteError> {
        use Kind::{Number, Text, Time};
        let episodes = ["channel", "kind", "start", "end", "detected", "size", "witnesses", "test"];
        let episodes = episodes.into_iter().zip([Text, Text, Time, Time, Time, Number, Text, Text]);
        let (channels, task) = (engine.channels(), engine.settings().task);
        let cleaned = channels
            .iter()
            .map(|channel| (&channel.name, if channel.classes().is_some() { Text } else { Number }));
        let units = units_of(channels);
        Ok(Self {
            cleaned: destination.wide("cleaned", cleaned)?.with_column_units(&units),
            flags: destination.wide("flags", channels.iter().map(|channel| (&channel.name, Kind::Code)))?,
            estimates: estimates::create(&mut destination)?.with_row_units(&units),
            episodes: destination.table("episodes", episodes)?.with_row_units(&units),
            upsets: upsets::create(&mut destination)?,
            predictions: (!engine.targets().is_empty())
                .then(|| predictions::create(&mut destination, task))
                .transpose()?
                .map(|table| table.with_row_units(&units)),
            fused: FusedSpool::new(destination.folder.scratch()?),
            destination,
            task,
        })
    }

    pub fn write(&mut self, rows: &Rows) -> Result<(), WriteError> {
        let (times, task) = (rows.block.times, self.task);
        self.cleaned.write(times.len(), |column: usize, part: Range<usize>| match column.checked_sub(1) {
            None => Column::of_times(&times[part]),
            Some(channel) if rows.channels[channel].classes().is_some() => {
                let name =
                    |row| rows.channels[channel].class(rows.cleaned(channel, row)).unwrap_or_default().into();
                Column::Text(part.map(name).collect())
            }
            Some(channel) => Column::Number(rows.cleaned_column(channel, part).collect()),
        })?;
        self.flags.write(times.len(), |column: usize, part: Range<usize>| match column.checked_sub(1) {
            None => Column::of_times(&times[part]),
            Some(channel) => Column::Code(rows.flags(channel)[part].iter().map(|&flag| flag as u8).collect()),
        })?;
        estimates::write(&mut self.estimates, rows)?;
        if let Some(table) = &mut self.predictions {
            table.write(times.len() * rows.targets.len(), |column, part| {
                predictions::column(rows, task, column, part)
            })?;
        }
        self.write_episodes(&rows.outcome.checked.episodes, rows.channels)?;
        upsets::write(&mut self.upsets, &rows.outcome.checked.upsets, rows.channels)?;
        self.fused.push(rows).map_err(WriteError::at(self.destination.folder.path()))
    }

    pub fn write_episodes(&mut self, episodes: &[Episode], channels: &[Channel]) -> Result<(), WriteError> {
        self.episodes.write(episodes.len(), |column: usize, part: Range<usize>| {
            let rows = episodes[part].iter().map(|episode| EpisodeRow::new(episode, channels, |time| time));
            match column {
                0 => Column::Text(rows.map(|row| row.channel.into()).collect()),
                1 => Column::Text(rows.map(|row| row.kind.into()).collect()),
                2 => Column::Time(rows.map(|row| Some(row.start)).collect()),
                3 => Column::Time(rows.map(|row| row.end).collect()),
                4 => Column::Time(rows.map(|row| Some(row.detected)).collect()),
                5 => Column::Number(rows.map(|row| row.size).collect()),
                6 => Column::Text(rows.map(|row| row.witnesses.join(";")).collect()),
                _ => Column::Text(rows.map(|row| row.test.into()).collect()),
            }
        })
    }

    /// Completes every table, and gives back their folder, not yet committed.
    pub fn finish(mut self, engine: &Engine) -> Result<Folder, WriteError> {
        self.fused.write(&mut self.destination, engine.channels())?;
        let open = Vec::from_iter(engine.network().open_upset().cloned());
        upsets::write(&mut self.upsets, &open, engine.channels())?;
        trees::write(engine, &mut self.destination)?;
        self.predictions.map(TableWriter::finish).transpose()?;
        [self.cleaned, self.flags, self.estimates, self.episodes, self.upsets]
            .into_iter()
            .try_for_each(TableWriter::finish)?;
        Ok(self.destination.folder)
    }
}
