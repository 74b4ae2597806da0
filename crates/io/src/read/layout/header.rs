//! Finds the table within a page: where its rows begin, which row names the columns, and their units.
//!
//! The body is found first, as rows that agree on where the numbers and stamps are. The header is
//! then the row above it that does most to tell its columns apart.

use super::body::{Body, texts};
use super::naming::{complete, declared, row_of_names, row_of_units};
use super::preamble;
use super::sections::is_header;
use crate::read::cells::{Cell, Format, Page, Row};
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::parse::{
    names::make_unique,
    units::{in_brackets, unbracketed},
    words,
};
use sensemble_core::unit::unit_in;

/// The top of a table.
pub struct Header {
    /// Unique. A column without a name is `column3` or the like.
    pub names: Vec<String>,
    /// Whether the file named each column.
    pub named: Vec<bool>,
    pub units: Vec<Option<String>>,
    /// A row with fewer cells has been cut short.
    pub least_width: usize,
    /// The line of the names, if there is one.
    pub line: Option<u64>,
    /// The lines above the names.
    pub preamble: Vec<String>,
    /// The lines between the names and the body, with their text.
    pub descriptions: Vec<(u64, String)>,
    /// The body's first row within the page.
    pub body: usize,
}

/// As many rows from `first` on as are needed to judge a layout.
pub fn sample(page: &Page, first: usize) -> Vec<Row<'_>> {
    let mut cells = 0;
    let within_budget = |(index, row): &(usize, Row<'_>)| {
        cells += row.len();
        *index < 64 || (*index < 256 && cells < 2000)
    };
    page.rows(first).enumerate().take_while(within_budget).map(|pair| pair.1).collect()
}

/// The rows at the top of a page that need not be looked at: comments, and most of a very long preamble.
fn lead_in(page: &Page) -> usize {
    /// So many rows of readings together are a table, and so many lines above them may be its header.
    const RUN: usize = 16;
    const LONG_PREAMBLE: usize = 100;
    let comments = page.rows(0).take_while(|row| row.is_comment() || row.used() == 0).count();
    let mut run = 0;
    let in_table = page.rows(comments).position(|row| {
        run = if row.looks_like_readings() { run + 1 } else { 0 };
        run == RUN
    });
    let preamble = in_table.map_or(0, |last| last + 1 - RUN);
    let is_wordy =
        || page.rows(comments).take(preamble).filter(|row| row.looks_like_readings()).count() * 4 < preamble;
    comments + if preamble > LONG_PREAMBLE && is_wordy() { preamble - RUN } else { 0 }
}

/// Whether some rows are a header with the name `time` and its first readings. Two columns may be `key,value` lines.
fn begins_table(rows: &[Row], time: Cell) -> bool {
    let is_under = |row: &Row| row.looks_like_readings() && row.len() == rows[0].len() && row.len() > 2;
    is_header(rows[0], &time.text()) && !rows[0].looks_like_readings() && rows[1..].iter().all(is_under)
}

impl Header {
    pub fn find(page: &Page, format: &Format) -> Result<Self> {
        if format.named {
            let names = page.rows(0).next().map(texts).unwrap_or_default();
            let units =
                names.iter().map(|name| format.units.get(name).cloned().unwrap_or_default()).collect();
            return Ok(Self::new(names, units, &[], 1));
        }
        let skipped = lead_in(page);
        let rows: Vec<Row> = page.rows(0).take(skipped).chain(sample(page, skipped)).collect();
        let Some(body) = Body::of(&rows[skipped..], format.is_spaced) else {
            let (cause, fix) = match rows.iter().filter(|row| row.used() > 0).count() {
                0 => ("the file is empty", "export it again"),
                1 => ("there are no rows of readings under the header", "export it again, with data"),
                _ => ("there is no table of numbers here", "check that this is the sensor export"),
            };
            return Err(ReadError::new(cause, fix).of_kind(Refusal::NoTable));
        };
        let start = skipped + body.start(&rows[skipped..]);
        let Some(at) = row_of_names(&body, &rows, start) else {
            let (names, units) = declared(&body, &rows[..start], rows[start])
                .into_iter()
                .map(|column| (column.name, column.unit.unwrap_or_default()))
                .unzip();
            return Ok(Self::new(names, units, &rows[..start], start));
        };
        // A logger that restarts writes its header again, and the table began with the first.
        let at = (0..at).find(|&index| rows[index].cells().eq(rows[at].cells())).unwrap_or(at);
        if let Some(time) = body.stamps.map(|column| rows[at].get(column)).filter(|name| !name.is_empty())
            && rows[..at].windows(3).any(|run| begins_table(run, time))
        {
            return Err(ReadError::new_header(&time.text(), rows[at].line));
        }
        let start = (at + 1..start).find(|&index| body.holds_readings(rows[index])).unwrap_or(start);
        let described = (at + 1..start).rfind(|&index| body.describes(rows[index])).unwrap_or(at);
        let below: Vec<Row> = rows[at + 1..=described].iter().copied().filter(|row| row.used() > 0).collect();
        let mut names = body.names(rows[at], &rows[start..]);
        let mut units = row_of_units(&body, &rows[..at], rows.get(at + 1..start).unwrap_or_default(), &below);
        for (column, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
            let from_below = below.iter().map(|row| row.get(column).text()).find(|text| !text.is_empty());
            *name = from_below.unwrap_or_default().into();
            units.get_mut(column).map(String::clear);
        }
        let top = at - complete(&mut names, &body, &rows[..at], below.first().copied());
        let mut header = Self::new(names, units, &rows[..top], described + 1);
        header.least_width = header.least_width.min(body.width);
        header.line = Some(rows[at].line);
        header.descriptions = below.iter().map(|row| (row.line, row.text())).collect();
        Ok(header)
    }

    fn new(mut names: Vec<String>, units: Vec<String>, above: &[Row], body: usize) -> Self {
        let preamble: Vec<String> =
            above.iter().map(|row| row.text()).filter(|line| !line.is_empty()).collect();
        let named: Vec<bool> = names.iter().map(|name| !name.is_empty()).collect();
        let unit = |(column, name): (usize, &String)| {
            let given =
                units.get(column).map(|unit| unbracketed(unit)).filter(|unit| !words::is_marker(unit));
            let in_legend = || preamble::unit_in_legend(&preamble, name).filter(|_| !name.is_empty());
            given.or_else(|| unit_in(name)).or_else(|| in_brackets(name)).or_else(in_legend).map(String::from)
        };
        let units = names.iter().enumerate().map(unit).collect();
        for (column, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
            *name = format!("column{}", column + 1);
        }
        make_unique(&mut names);
        let least_width = named.iter().rposition(|&named| named).map_or(names.len(), |last| last + 1);
        Self { names, least_width, named, units, line: None, preamble, descriptions: Vec::new(), body }
    }

    /// Whether a row is one of the header's again.
    pub fn is_repeated_in(&self, row: Row) -> bool {
        let mut names = self.names.iter().zip(&self.named).enumerate().filter(|(_, (_, named))| **named);
        let is_around = |text| {
            self.descriptions.iter().map(|line| &line.1).chain(&self.preamble).any(|line| *line == text)
        };
        self.line.is_some()
            && row.used() > 0
            && (names.all(|(column, (name, _))| row.get(column).text() == *name) || is_around(row.text()))
    }

    /// Whether the header says that readings sum up the interval before their stamp: in a sentence, or in a
    /// logger's row that tells how each column was processed.
    pub fn marks_interval_end(&self) -> bool {
        let is_processing = |line: &str| line.split(' ').any(|word| ["Avg", "Tot", "WVc"].contains(&word));
        // That row comes under the units.
        self.descriptions.iter().skip(1).any(|line| is_processing(&line.1))
            || self.preamble.iter().any(|line| preamble::marks_interval_end(line))
    }

    /// The same for files with the same columns, in any order.
    pub fn key(&self) -> String {
        let has_names = self.named.contains(&true);
        let names = self.names.iter().zip(&self.named).filter(|(_, named)| **named || !has_names);
        let mut names: Vec<&str> = names.map(|pair| pair.0.as_str()).collect();
        names.sort_unstable();
        names.join("\t")
    }
}
