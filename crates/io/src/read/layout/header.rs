//! Finds the table within a page: where its rows begin, which row names the columns, and their units.
//!
//! The body is found first, as rows that agree on where the numbers and stamps are. The header is
//! then the row above it that does most to tell its columns apart.

use super::body::{Body, texts};
use crate::read::account::distinct;
use crate::read::cells::{Cell, Look, Page, Row};
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::parse::{
    names::{Name, make_unique},
    units::unbracketed,
    words,
};
use sensemble_core::unit::{is_unit, unit_in};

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
    /// The lines between the names and the body.
    pub descriptions: Vec<u64>,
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

impl Header {
    /// `named` says that the container put the names in the first row.
    pub fn find(page: &Page, named: bool) -> Result<Self> {
        let skipped = if named {
            0
        } else {
            page.rows(0).take_while(|row| row.is_comment() || row.used() == 0).count()
        };
        let rows: Vec<Row> = page.rows(0).take(skipped).chain(sample(page, skipped)).collect();
        if named {
            let names = rows.first().map(|row| texts(*row)).unwrap_or_default();
            return Ok(Self::new(names, Vec::new(), None, 1));
        }
        let Some(body) = Body::of(&rows) else {
            let (cause, fix) = match rows.iter().filter(|row| row.used() > 0).count() {
                0 => ("the file is empty", "export it again"),
                1 => ("there are no rows of readings under the header", "export it again, with data"),
                _ => ("there is no table of numbers here", "check that this is the sensor export"),
            };
            return Err(ReadError::new(cause, fix).of_kind(Refusal::NoTable));
        };
        let start = body.start(&rows);
        let above = (0..start).rev().filter(|&index| rows[index].used() > 0).take(12);
        let scored =
            above.map(|index| (index, body.score_as_header(rows[index]))).filter(|pair| pair.1 > 0.0);
        let best = scored.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|pair| pair.0);
        let best =
            best.map(|at| if at > 0 && body.names_units(rows[at - 1], rows[at]) { at - 1 } else { at });
        let Some(at) = best.or_else(|| counts_columns(rows[start]).then_some(start)) else {
            let mut header = Self::new(vec![String::new(); body.reach], Vec::new(), None, start);
            header.preamble = lines(&rows[..start]);
            return Ok(header);
        };
        // A logger that restarts writes its header again, and the table began with the first.
        let at = (0..at).find(|&index| rows[index].cells().eq(rows[at].cells())).unwrap_or(at);
        let start = (at + 1..start).find(|&index| body.holds_readings(rows[index])).unwrap_or(start);
        let described = (at + 1..start).rfind(|&index| body.describes(rows[index])).unwrap_or(at);
        let below: Vec<Row> = rows[at + 1..=described].iter().copied().filter(|row| row.used() > 0).collect();
        let mut names = body.names(rows[at], &rows[start..]);
        let unit_count = |row: &&Row| row.cells().filter(|cell| is_unit(unbracketed(&cell.text()))).count();
        let unit_row = below.iter().rev().max_by_key(unit_count).filter(|row| unit_count(row) > 0);
        let mut units = unit_row.map(|row| texts(*row)).unwrap_or_default();
        for (column, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
            let from_below = below.iter().map(|row| row.get(column).text()).find(|text| !text.is_empty());
            *name = from_below.unwrap_or_default().into();
            units.get_mut(column).map(String::clear);
        }
        // Names that repeat are told apart by the row of groups above them, or by the row below.
        if let Some(groups) = at.checked_sub(1).map(|above| rows[above]).filter(|row| !row.is_comment()) {
            qualify(&mut names, groups, |group, name| format!("{group}.{name}"));
        }
        if let Some(&parts) = below.first() {
            qualify(&mut names, parts, |part, name| format!("{name}.{part}"));
        }
        let mut header = Self::new(names, units, Some(rows[at].line), described + 1);
        header.preamble = lines(&rows[..at]);
        header.descriptions = below.iter().map(|row| row.line).collect();
        Ok(header)
    }

    fn new(mut names: Vec<String>, units: Vec<String>, line: Option<u64>, body: usize) -> Self {
        let named: Vec<bool> = names.iter().map(|name| !name.is_empty()).collect();
        let unit = |(column, name): (usize, &String)| {
            let given =
                units.get(column).map(|unit| unbracketed(unit)).filter(|unit| !words::is_marker(unit));
            given.or_else(|| unit_in(name)).map(String::from)
        };
        let units = names.iter().enumerate().map(unit).collect();
        for (column, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
            *name = format!("column{}", column + 1);
        }
        make_unique(&mut names);
        let least_width = named.iter().rposition(|&named| named).map_or(names.len(), |last| last + 1);
        Self { names, least_width, named, units, line, preamble: Vec::new(), descriptions: Vec::new(), body }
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

fn lines(rows: &[Row]) -> Vec<String> {
    rows.iter().map(|row| row.text()).filter(|line| !line.is_empty()).collect()
}

/// Whether a row is `0,1,2` or `1,2,label`, as pandas names columns that have no names.
fn counts_columns(row: Row) -> bool {
    let numbers: Vec<Cell> = row.cells().filter(|cell| Look::of(*cell) == Look::Number).collect();
    let counts_from =
        |first: usize| numbers.iter().zip(first..).all(|(cell, column)| cell.text() == column.to_string());
    let has_name = row.cells().any(|cell| Look::of(cell) == Look::Text);
    numbers.len() > 2 && (counts_from(0) || (has_name && counts_from(1)))
}

/// Joins each name with the label of its column in `labels`, if only that makes the names differ.
/// An empty label goes on from the left, as a merged cell does.
fn qualify(names: &mut Vec<String>, labels: Row, join: impl Fn(&str, &str) -> String) {
    let repeats = |names: &[String]| {
        let given = names.iter().filter(|name| !name.is_empty());
        given.clone().count() > distinct(given).len()
    };
    let mut label = String::new();
    let qualified = names.iter().enumerate().map(|(column, name)| {
        if !labels.get(column).is_empty() {
            label = labels.get(column).text().into();
        }
        if label.is_empty() || name.is_empty() || Name::new(name).is_time() {
            name.clone()
        } else {
            join(&label, name)
        }
    });
    let qualified: Vec<String> = qualified.collect();
    if repeats(names) && !repeats(&qualified) {
        *names = qualified;
    }
}
