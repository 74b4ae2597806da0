//! CSV, formatted on every core.

use std::{
    io::{self, Write},
    ops::Range,
};

use rayon::prelude::*;

use super::{
    decimal::push_number,
    table::{Cells, Column, Kind},
};
use crate::read::Notation;

/// Cells per task: few enough for the columns and their text to stay in a core's cache.
const TASK_CELLS: usize = 1 << 15;
const FEWEST_TASK_ROWS: usize = 32;
const TASKS_PER_WRITE: usize = 16;

pub(super) struct CsvWriter<W> {
    output: W,
    width: usize,
    times: Notation,
    buffers: Vec<Vec<u8>>,
}

impl<W: Write> CsvWriter<W> {
    pub(super) fn new(mut output: W, fields: &[(&str, Kind)], times: Notation) -> io::Result<Self> {
        let mut header = Vec::new();
        push_row(fields, &mut header, |(name, _), header| push_text(name, header));
        output.write_all(&header)?;
        Ok(Self { output, width: fields.len(), times, buffers: vec![Vec::new(); TASKS_PER_WRITE] })
    }

    pub(super) fn write(&mut self, rows: usize, cells: &impl Cells) -> io::Result<()> {
        let task_rows = (TASK_CELLS / self.width).max(FEWEST_TASK_ROWS);
        let tasks: Vec<_> = (0..rows).step_by(task_rows).map(|row| row..rows.min(row + task_rows)).collect();
        for tasks in tasks.chunks(TASKS_PER_WRITE) {
            let (buffers, width, times) = (&mut self.buffers[..tasks.len()], self.width, self.times);
            buffers
                .par_iter_mut()
                .zip(tasks)
                .for_each(|(text, rows)| format(rows, width, cells, times, text));
            buffers.iter().try_for_each(|text| self.output.write_all(text))?;
        }
        Ok(())
    }
}

fn format(rows: &Range<usize>, width: usize, cells: &impl Cells, times: Notation, text: &mut Vec<u8>) {
    let columns: Vec<_> = (0..width).map(|column| cells(column, rows.clone())).collect();
    let mut stamp = String::new();
    text.clear();
    for row in 0..rows.len() {
        push_row(&columns, text, |column, text| match column {
            Column::Time(values) => {
                stamp.clear();
                values[row].into_iter().for_each(|time| times.write(time, &mut stamp));
                text.extend_from_slice(stamp.as_bytes());
            }
            Column::Number(values) => push_number(values[row], text),
            Column::Code(values) => text.push(b'0' + values[row]),
            Column::Text(values) => push_text(&values[row], text),
        });
    }
}

fn push_row<T>(cells: &[T], text: &mut Vec<u8>, mut push: impl FnMut(&T, &mut Vec<u8>)) {
    for cell in cells {
        push(cell, text);
        text.push(b',');
    }
    text.pop();
    text.push(b'\n');
}

fn push_text(name: &str, text: &mut Vec<u8>) {
    let is_formula =
        name.trim_start().starts_with(['=', '+', '-', '@']) && !name.parse().is_ok_and(f64::is_finite);
    let guard = if is_formula { "'" } else { "" };
    // Spreadsheets in some languages split on semicolons or tabs too.
    if name.contains([',', '"', '\n', '\r', ';', '\t']) {
        text.extend_from_slice(format!("\"{guard}{}\"", name.replace('"', "\"\"")).as_bytes());
    } else {
        text.extend_from_slice(guard.as_bytes());
        text.extend_from_slice(name.as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(name: &str) -> String {
        let mut text = Vec::new();
        push_text(name, &mut text);
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn formulas_become_text_and_other_names_are_unchanged() {
        for name in ["PM2.5", "CO(GT)", "Außen °C", "-5", "001001", "a-b=c"] {
            assert_eq!(written(name), name);
        }
        assert_eq!(["=1+1", " @A1", "-2+3", "+inf"].map(written), ["'=1+1", "' @A1", "'-2+3", "'+inf"]);
        assert_eq!(["=F(\"x\")", "a,b", "\t=1"].map(written), [r#""'=F(""x"")""#, "\"a,b\"", "\"'\t=1\""]);
    }
}
