//! The table of fused series. Its columns are known only at the end, so its rows wait on disk.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::{self, Read, Seek, Write},
    ops::Range,
};

use sensemble_engine::{Channel, Time};
use sensemble_io::results::{Column, Kind, WriteError, units_of};
use sensemble_pipeline::Rows;

use super::destination::Destination;

pub(super) struct FusedSpool {
    file: File,
    /// Each block's length, and the first member of each of its series.
    blocks: Vec<(usize, Vec<usize>)>,
}

impl FusedSpool {
    pub fn new(file: File) -> Self {
        Self { file, blocks: Vec::new() }
    }

    pub fn push(&mut self, rows: &Rows) -> io::Result<()> {
        let (times, checked) = (rows.block.times, &rows.outcome.checked);
        self.file.write_all(bytemuck::cast_slice(times))?;
        for series in 0..checked.fused.len() {
            let rounded = (0..times.len()).map(|row| rows.fused(series, row));
            self.file.write_all(bytemuck::cast_slice(&rounded.collect::<Vec<_>>()))?;
        }
        self.blocks.push((times.len(), checked.fused.iter().map(|fused| fused.members[0]).collect()));
        Ok(())
    }

    /// Writes a column per series, named after the member whose unit it is in. With no series there is no file.
    pub fn write(mut self, destination: &mut Destination, channels: &[Channel]) -> Result<(), WriteError> {
        let firsts: BTreeSet<usize> = self.blocks.iter().flat_map(|(_, firsts)| firsts).copied().collect();
        let firsts = Vec::from_iter(firsts);
        if firsts.is_empty() {
            return Ok(());
        }
        let mut table = destination
            .wide("fused", firsts.iter().map(|&first| (&channels[first].name, Kind::Number)))?
            .with_column_units(&units_of(firsts.iter().map(|&first| &channels[first])));
        let path = destination.folder.path();
        self.file.rewind().map_err(WriteError::at(path))?;
        for (rows, present) in &self.blocks {
            let times: Vec<Time> = read(&mut self.file, *rows).map_err(WriteError::at(path))?;
            let series = present.iter().map(|first| Ok((first, read(&mut self.file, *rows)?)));
            let series: BTreeMap<_, Vec<f64>> =
                series.collect::<io::Result<_>>().map_err(WriteError::at(path))?;
            table.write(*rows, |column: usize, rows: Range<usize>| match column.checked_sub(1) {
                None => Column::of_times(&times[rows]),
                Some(column) => Column::Number(match series.get(&firsts[column]) {
                    Some(values) => values[rows].to_vec(),
                    None => vec![f64::NAN; rows.len()],
                }),
            })?;
        }
        table.finish()
    }
}

fn read<T: bytemuck::Pod>(file: &mut File, count: usize) -> io::Result<Vec<T>> {
    let mut values = vec![T::zeroed(); count];
    file.read_exact(bytemuck::cast_slice_mut(&mut values))?;
    Ok(values)
}
