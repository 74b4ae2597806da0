//! Finds the table within a page: where its rows begin, which row names the columns, and their units.
//!
//! The body is found first, as rows that agree on where the numbers and stamps are. The header is
//! then the row above it that does most to tell its columns apart.

use std::collections::{HashMap, HashSet};

use super::account::distinct;
use super::cells::{Cell, Page, Row};
use super::error::{ReadError, Refusal, Result};
use super::look::Look;
use super::names::Name;
use super::{number, time, units};

/// The top of a table.
pub(super) struct Header {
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
pub(super) fn sample(page: &Page, first: usize) -> Vec<Row<'_>> {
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
            let mut header = Self::new(vec![String::new(); body.width], Vec::new(), None, start);
            header.preamble = lines(&rows[..start]);
            return Ok(header);
        };
        // A logger that restarts writes its header again, and the table began with the first.
        let at = (0..at).find(|&index| rows[index].cells().eq(rows[at].cells())).unwrap_or(at);
        let start = (at + 1..start).find(|&index| body.holds_readings(rows[index])).unwrap_or(start);
        let described = (at + 1..start).rfind(|&index| body.describes(rows[index])).unwrap_or(at);
        let below: Vec<Row> = rows[at + 1..=described].iter().copied().filter(|row| row.used() > 0).collect();
        let mut names = body.names(rows[at], &rows[start..]);
        let unit_count =
            |row: &&Row| row.cells().filter(|cell| units::is_unit(unbracketed(&cell.text()))).count();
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
                units.get(column).map(|unit| unbracketed(unit)).filter(|unit| !number::is_marker(unit));
            given.map(String::from).or_else(|| units::in_name(name))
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

/// Numbers the second and later bearers of a name.
pub(super) fn make_unique(names: &mut [String]) {
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let mut bearers: HashMap<String, usize> = HashMap::new();
    for name in names {
        let count = bearers.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            while !taken.insert(format!("{name} ({count})")) {
                *count += 1;
            }
            *name = format!("{name} ({count})");
        }
    }
}

/// What the rows of readings have in common.
struct Body {
    width: usize,
    /// The columns that mostly hold numbers or stamps.
    values: Vec<usize>,
    /// The column that has a stamp in most rows.
    stamps: Option<usize>,
}

impl Body {
    fn of(rows: &[Row]) -> Option<Self> {
        let (mut counts, mut widths) = (Vec::<[usize; 4]>::new(), HashMap::<usize, usize>::new());
        let mut with_values = 0;
        for row in rows.iter().filter(|row| !row.is_comment()) {
            let looks: Vec<Look> = row.cells().map(Look::of).collect();
            // Lines of words alone say nothing about the body.
            if looks.iter().any(|look| look.is_value()) {
                counts.resize(counts.len().max(looks.len()), [0; 4]);
                counts.iter_mut().zip(looks).for_each(|(count, look)| count[look as usize] += 1);
                *widths.entry(row.len()).or_default() += row.len().min(2);
                with_values += 1;
            }
        }
        let width = widths.into_iter().max_by_key(|&(width, rows)| (rows, width))?.0;
        let count = |column: usize, look: Look| counts[column][look as usize];
        let most =
            counts.iter().map(|count| count[Look::Number as usize] + count[Look::Stamp as usize]).max()?;
        let is_valued = |&column: &usize| {
            let values = count(column, Look::Number) + count(column, Look::Stamp);
            values * 8 >= most && values >= count(column, Look::Text)
        };
        let values: Vec<usize> = (0..width).filter(is_valued).collect();
        let stamps = values.iter().copied().rev().max_by_key(|&column| count(column, Look::Stamp));
        let stamps = stamps.filter(|&column| count(column, Look::Stamp) * 2 >= with_values);
        // Prose has a number here and there; a table has one in most rows, or a good share of its cells.
        let filled = rows.iter().filter(|row| row.used() > 0 && !row.is_comment()).count();
        let in_line = values.iter().map(|&column| count(column, Look::Number)).max().unwrap_or(0);
        let is_prose = stamps.is_none() && in_line * 3 < filled && values.len() * 2 < width;
        (!values.is_empty() && !is_prose).then_some(Self { width, values, stamps })
    }

    fn count(&self, row: Row, wanted: impl Fn(Look) -> bool) -> usize {
        self.values.iter().filter(|&&column| wanted(Look::of(row.get(column)))).count()
    }

    fn holds_readings(&self, row: Row) -> bool {
        if row.is_comment() || row.len() * 2 < self.width {
            return false;
        }
        match self.stamps {
            Some(column) => Look::of(row.get(column)) == Look::Stamp,
            None => {
                let (values, words) =
                    (self.count(row, Look::is_value), self.count(row, |look| look == Look::Text));
                values > words && !Name::new(&row.get(self.values[0]).text()).mentions_time()
            }
        }
    }

    /// Whether a row under the names holds units, types or the like.
    fn describes(&self, row: Row) -> bool {
        let words = self.count(row, |look| look == Look::Text);
        let is_rule =
            row.used() > 0 && row.cells().all(|cell| cell.text().chars().all(|letter| letter == '-'));
        let typed = is_rule || self.values.iter().any(|&column| is_type(&row.get(column).text()));
        !row.is_comment()
            && (typed || words > self.count(row, Look::is_value) || (words > 0 && self.stamps.is_some()))
    }

    /// The first row of readings: a preamble may have a line like one, but not three in a row.
    fn start(&self, rows: &[Row]) -> usize {
        let filled: Vec<usize> =
            (0..rows.len()).filter(|&at| rows[at].used() > 0 && !rows[at].is_comment()).collect();
        let run = |length| {
            filled.windows(length).position(|run| run.iter().all(|&at| self.holds_readings(rows[at])))
        };
        let sure = run(3).or_else(|| run(2)).or_else(|| run(1)).unwrap_or(0);
        let is_heading = |&at: &usize| self.describes(rows[at]) || self.score_as_header(rows[at]) > 0.0;
        let earlier =
            filled[..sure].iter().rev().take_while(|&at| self.holds_readings(rows[*at]) || !is_heading(at));
        let earliest = earlier.filter(|&&at| self.holds_readings(rows[at])).last();
        *earliest.unwrap_or(&filled[sure])
    }

    /// How well a row would name the columns; not above zero if it cannot be the header.
    fn score_as_header(&self, row: Row) -> f64 {
        let names =
            distinct(row.cells().take(self.width + 1).map(Cell::text).filter(|name| !name.is_empty()));
        let worth = |name: &str| match Look::of(Cell::Text(name)) {
            _ if is_type(name) => 0.0,
            Look::Text if Name::new(name).is_time() => 1.75,
            Look::Text if !units::is_unit(unbracketed(name)) && !name.ends_with(':') => 1.0,
            Look::Text | Look::Number => 0.5,
            Look::Missing => 0.25,
            Look::Stamp => -1.0,
        };
        let (words, values) = (self.count(row, |look| look == Look::Text), self.count(row, Look::is_value));
        let leads_with_word = Look::of(row.get(self.values[0])) == Look::Text;
        let is_wordy = words > values
            || (leads_with_word
                && (self.stamps.is_some() || Name::new(&row.get(self.values[0]).text()).mentions_time()));
        let is_label_row = self.stamps.is_some_and(|column| row.get(column).is_empty()) && values > 0;
        let filled = row.cells().filter(|cell| !cell.is_empty()).count();
        let fits = filled * 2 >= self.values.len() && row.len() + 1 >= self.width.min(self.values.len() + 1);
        let aligned = !row.is_comment() || row.len().abs_diff(self.width) <= 1;
        if !((is_wordy || is_label_row) && fits && aligned) {
            return 0.0;
        }
        let score = names.iter().map(|name| worth(name)).sum::<f64>()
            - row.used().saturating_sub(self.width + 1) as f64;
        let remark = row.is_comment() && row.get(0) != Cell::Text("#");
        if remark { score * 0.6 } else { score }
    }

    /// Whether `lower` only names the time and gives the units of the names in `upper`.
    fn names_units(&self, upper: Row, lower: Row) -> bool {
        self.values.iter().all(|&column| {
            let is_time = Some(column) == self.stamps;
            upper.get(column).is_empty() == is_time
                && (is_time || units::is_unit(unbracketed(&lower.get(column).text())))
        })
    }

    /// The names in a header row, lined up with the body's columns.
    fn names(&self, header: Row, body: &[Row]) -> Vec<String> {
        let mut names = texts(header);
        if header.is_comment() && (names[0] != "#" || names.len() > self.width) {
            names[0] = names[0].trim_start_matches('#').trim().into();
            if names[0].is_empty() && names.len() > self.width {
                names.remove(0);
            }
        }
        let body: Vec<Row> = body.iter().copied().filter(|row| row.len() == self.width).take(32).collect();
        if names.len() + 1 == self.width && body.iter().all(|row| row.used() == self.width) {
            let time_named = Name::new(&names[0]).mentions_time();
            if self.stamps == Some(0) && body.iter().all(|row| time::is_time_of_day(row.get(1))) {
                names.insert(1, String::new());
            } else if self.stamps == Some(1) || !time_named {
                // R leaves its row names without a heading.
                names.insert(0, String::new());
            }
        }
        names.resize(names.len().max(self.width), String::new());
        names
    }
}

fn texts(row: Row) -> Vec<String> {
    row.cells().map(|cell| cell.text().split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn lines(rows: &[Row]) -> Vec<String> {
    rows.iter().map(|row| row.text()).filter(|line| !line.is_empty()).collect()
}

fn unbracketed(unit: &str) -> &str {
    unit.strip_prefix(['(', '[']).and_then(|inner| inner.strip_suffix([')', ']'])).unwrap_or(unit)
}

/// A type as USGS RDB (`14n`) or a database writes it.
fn is_type(text: &str) -> bool {
    let width = text.strip_suffix(['s', 'n', 'd']).is_some_and(|width| width.parse::<u8>().is_ok());
    width
        || matches!(text, "string" | "double" | "long" | "float" | "int" | "boolean")
        || text.starts_with("dateTime:")
}

/// Whether a row is `0,1,2`, as pandas names columns that have no names.
fn counts_columns(row: Row) -> bool {
    let cells = row.cells().skip(usize::from(row.get(0).is_empty()));
    cells.len() > 2 && cells.zip(0..).all(|(cell, column)| cell.text() == column.to_string())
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
