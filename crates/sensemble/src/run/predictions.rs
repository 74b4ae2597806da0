//! The table of predictions.

use std::ops::Range;

use sensemble_io::results::{Column, Kind, TableWriter, WriteError};
use sensemble_learn::Task;
use sensemble_pipeline::{Rows, rows::PredictionRow};

use super::destination::Destination;

/// The columns after `time` and `target`.
fn prediction_fields(task: Task) -> [(&'static str, Kind); 4] {
    use Kind::{Code, Number, Text};
    match task {
        Task::Regression => [("prediction", Number), ("low", Number), ("high", Number), ("actual", Number)],
        Task::Classification => {
            [("prediction", Text), ("confidence", Number), ("novel", Code), ("actual", Text)]
        }
    }
}

pub(super) fn create(destination: &mut Destination, task: Task) -> Result<TableWriter, WriteError> {
    let keys = [("time", Kind::Time), ("target", Kind::Text)];
    destination.table("predictions", keys.into_iter().chain(prediction_fields(task)))
}

/// Part of one column. The table has a row for each target within each step.
pub(super) fn column(rows: &Rows, task: Task, column: usize, part: Range<usize>) -> Column {
    let cells = part.map(|row| (row / rows.targets.len(), row % rows.targets.len()));
    let Some(field) = column.checked_sub(2) else {
        return match column {
            0 => Column::Time(cells.map(|(step, _)| Some(rows.block.times[step])).collect()),
            _ => Column::Text(
                cells.map(|(_, target)| rows.channels[rows.targets[target]].name.clone()).collect(),
            ),
        };
    };
    let said = cells.map(|(step, target)| rows.prediction(target, step));
    let number = |said| match said {
        PredictionRow::Number { prediction, low, high, actual } => [prediction, low, high, actual][field],
        PredictionRow::Class { confidence, .. } => confidence,
    };
    let text = |said| match said {
        PredictionRow::Class { prediction, actual, .. } => {
            if field == 0 {
                prediction
            } else {
                actual
            }
        }
        PredictionRow::Number { .. } => None,
    };
    match prediction_fields(task)[field].1 {
        Kind::Text => Column::Text(said.map(|said| text(said).unwrap_or_default().into()).collect()),
        Kind::Code => Column::Code(
            said.map(|said| matches!(said, PredictionRow::Class { novel: true, .. }).into()).collect(),
        ),
        _ => Column::Number(said.map(number).collect()),
    }
}
