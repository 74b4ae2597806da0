//! Why a row gave no readings.

use sensemble_pipeline::decisions::DateOrder;

use super::values::{Tally, shortened};
use crate::read::cells::{Look, Row};
use crate::read::error::{ReadError, Result};
use crate::read::layout::{Axis, Plan, is_header};
use crate::read::parse::names::Name;

/// The rows that gave no readings, by cause.
#[derive(Default)]
pub struct Skipped {
    pub comments: Tally,
    pub headers: Tally,
    pub summaries: Tally,
    pub without_time: Tally,
    pub too_long: Tally,
    pub broken: Tally,
    /// These are read, with their last cells missing.
    pub too_short: Tally,
    /// These are read, without the words after their last cell.
    pub remarks: Tally,
}

impl Skipped {
    /// Counts a row that has no time, or refuses it if it shows that the plan does not fit the file.
    #[cold]
    pub fn add(&mut self, plan: &Plan, row: Row<'_>) -> Result<()> {
        let columns = &plan.columns;
        if row.used() == 0
            || (columns.len() < plan.header.names.len()
                && columns.clone().all(|column| row.get(column).is_empty()))
        {
            return Ok(());
        }
        let time = &plan.time;
        let tally = if row.is_comment() {
            &mut self.comments
        } else if plan.header.is_repeated_in(row) {
            &mut self.headers
        } else if is_summary(plan, row) {
            &mut self.summaries
        } else if let Some(other) = DateOrder::ALL
            .into_iter()
            .take(2)
            .find(|&order| time.axis != Axis::Rows && time.read_as(row, order).is_some())
        {
            let cause = format!("`{}` is no date in the order {}", shortened(&time.text(row)), time.order);
            return Err(ReadError::new(
                cause,
                format!("give --date-order {other}, or mend the rows that are in another order"),
            ));
        } else if let Some(name) = time.columns().first().map(|&column| &plan.header.names[column])
            && is_header(row, name)
        {
            return Err(ReadError::new_header(name, row.line));
        } else {
            &mut self.without_time
        };
        tally.add(row.line, || row.text());
        Ok(())
    }
}

pub fn is_summary(plan: &Plan, row: Row<'_>) -> bool {
    const SUMMARIES: &str =
        "total totals sum mean average avg min max minimum maximum count median std stdev eof end";
    let is_label_column = plan.values.first().is_some_and(|reader| reader.column == 0 && reader.is_classes);
    !is_label_column && Look::of(row.get(0)) == Look::Text && Name::new(&row.get(0).text()).has(SUMMARIES)
}
