//! The table of predictions.

use std::ops::Range;

use sensemble_engine::{
    Block, Channel,
    targets::{Answer, Prediction},
};
use sensemble_io::results::{Column, Kind, TableWriter, WriteError, round_within};
use sensemble_learn::Task;

use super::tables::Destination;

pub(super) struct Predictions {
    table: TableWriter,
    task: Task,
    /// Positions among the channels.
    targets: Vec<usize>,
}

impl Predictions {
    pub fn create(
        destination: &mut Destination,
        task: Task,
        targets: Vec<usize>,
    ) -> Result<Self, WriteError> {
        use Kind::{Code, Number, Text, Time};
        let fields = match task {
            Task::Regression => {
                [("prediction", Number), ("low", Number), ("high", Number), ("actual", Number)]
            }
            Task::Classification => {
                [("prediction", Text), ("confidence", Number), ("novel", Code), ("actual", Text)]
            }
        };
        let table =
            destination.table("predictions", [("time", Time), ("target", Text)].into_iter().chain(fields))?;
        Ok(Self { table, task, targets })
    }

    pub fn write(
        &mut self,
        channels: &[Channel],
        block: &Block,
        answers: &[Vec<Answer>],
    ) -> Result<(), WriteError> {
        let (task, targets) = (self.task, &self.targets);
        self.table.write(block.times.len() * targets.len(), |column: usize, rows: Range<usize>| {
            let cells = rows.map(|row| (row / targets.len(), row % targets.len()));
            let value = |(step, target): (usize, usize)| match column {
                2 => answers[target][step].value(),
                _ => block.columns[targets[target]][step],
            };
            let rounded = |(step, target): (usize, usize)| {
                let Prediction { value, low, high } = answers[target][step].number()?;
                Some(round_within([value, low, high][column - 2], (high - low) / 2.0))
            };
            let class = |(step, target): (usize, usize)| answers[target][step].class();
            match (column, task) {
                (0, _) => Column::Time(cells.map(|(step, _)| Some(block.times[step])).collect()),
                (1, _) => {
                    Column::Text(cells.map(|(_, target)| channels[targets[target]].name.clone()).collect())
                }
                (2..=4, Task::Regression) => {
                    Column::Number(cells.map(|cell| rounded(cell).unwrap_or(f64::NAN)).collect())
                }
                (_, Task::Regression) => Column::Number(cells.map(value).collect()),
                (3, _) => Column::Number(
                    cells
                        .map(|cell| {
                            class(cell).map_or(f64::NAN, |said| (1e4 * said.confidence).round() / 1e4)
                        })
                        .collect(),
                ),
                (4, _) => Column::Code(
                    cells.map(|cell| class(cell).is_some_and(|said| said.novel).into()).collect(),
                ),
                _ => Column::Text(
                    cells
                        .map(|cell| channels[targets[cell.1]].class(value(cell)).unwrap_or_default().into())
                        .collect(),
                ),
            }
        })
    }

    pub fn finish(self) -> Result<(), WriteError> {
        self.table.finish()
    }
}
