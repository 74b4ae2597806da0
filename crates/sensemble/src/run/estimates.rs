//! The audit trail: a row for each cell of the cleaned table that is not its reading.

use std::ops::Range;

use rayon::prelude::*;
use sensemble_io::results::{Column, Kind, TableWriter, WriteError};
use sensemble_pipeline::Rows;

use super::destination::Destination;

pub(super) fn create(destination: &mut Destination) -> Result<TableWriter, WriteError> {
    use Kind::{Code, Number, Text, Time};
    let names = ["time", "channel", "reading", "flag", "value", "low", "high", "method"];
    destination
        .table("estimates", names.into_iter().zip([Time, Text, Number, Code, Number, Number, Number, Text]))
}

pub(super) fn write(table: &mut TableWriter, rows: &Rows) -> Result<(), WriteError> {
    let of_channel = |channel| rows.changed(channel).map(move |row| (row, channel));
    let mut cells: Vec<_> = (0..rows.channels.len()).into_par_iter().flat_map_iter(of_channel).collect();
    cells.par_sort_unstable();
    table.write(cells.len(), |column: usize, part: Range<usize>| {
        let cells = cells[part].iter().copied();
        let number = |of: &dyn Fn(usize, usize) -> f64| {
            Column::Number(cells.clone().map(|(row, at)| of(at, row)).collect())
        };
        match column {
            0 => Column::Time(cells.map(|(row, _)| Some(rows.block.times[row])).collect()),
            1 => Column::Text(cells.map(|(_, at)| rows.channels[at].name.clone()).collect()),
            2 => number(&|at, row| rows.block.columns[at][row]),
            3 => Column::Code(cells.map(|(row, at)| rows.flags(at)[row] as u8).collect()),
            4 => number(&|at, row| rows.cleaned(at, row)),
            5 | 6 => number(&|at, row| rows.interval(at, row)[column - 5]),
            _ => Column::Text(cells.map(|(row, at)| rows.method(at, row).into()).collect()),
        }
    })
}
