//! The rows of readings within a page, and how well each row above them would serve as their header.

use crate::read::account::distinct;
use crate::read::cells::{Cell, Look, Row};
use crate::read::parse::{names::Name, units::unbracketed};
use sensemble_core::unit::is_unit;
use std::collections::HashMap;

/// Words that prose has and no column is named.
const JOINERS: &str = "the of and for from with are is by was were on";

/// What the rows of readings have in common.
pub struct Body {
    /// The usual number of cells in a row.
    pub width: usize,
    /// The greatest, in a ragged table.
    pub reach: usize,
    /// The columns that mostly hold numbers or stamps.
    pub values: Vec<usize>,
    /// The column that has a stamp in most rows.
    pub stamps: Option<usize>,
    /// Whether the first column mostly holds words.
    is_labelled: bool,
    /// Whether spaces separate the cells.
    pub is_spaced: bool,
}

impl Body {
    pub fn of(rows: &[Row], is_spaced: bool) -> Option<Self> {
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
        let stamped = rows.iter().filter(|row| {
            row.len() > width && stamps.is_some_and(|column| Look::of(row.get(column)) == Look::Stamp)
        });
        let reach = stamped.map(|row| row.len()).max().unwrap_or(width);
        // Prose has a number here and there; a table has one in most rows, or a good share of its cells.
        let filled = rows.iter().filter(|row| row.used() > 0 && !row.is_comment()).count();
        let in_line = values.iter().map(|&column| count(column, Look::Number)).max().unwrap_or(0);
        let is_prose = stamps.is_none() && in_line * 3 < filled && values.len() * 2 < width;
        let is_labelled = count(0, Look::Text) * 2 >= with_values;
        (!values.is_empty() && !is_prose).then_some(Self {
            width,
            reach,
            values,
            stamps,
            is_labelled,
            is_spaced,
        })
    }

    fn count(&self, row: Row, wanted: impl Fn(Look) -> bool) -> usize {
        self.values.iter().filter(|&&column| wanted(Look::of(row.get(column)))).count()
    }

    pub fn holds_readings(&self, row: Row) -> bool {
        if row.is_comment() || row.len() * 2 < self.width {
            return false;
        }
        match self.stamps {
            Some(column) => Look::of(row.get(column)) == Look::Stamp,
            None => {
                let (values, words) =
                    (self.count(row, Look::is_value), self.count(row, |look| look == Look::Text));
                let is_setting = !self.is_labelled && Look::of(row.get(0)) == Look::Text;
                values > words
                    && (words == 0 || values * 2 >= self.values.len())
                    && !is_setting
                    && !Name::new(&row.get(self.values[0]).text()).mentions_time()
            }
        }
    }

    /// Whether a row under the names holds units, types or the like.
    pub fn describes(&self, row: Row) -> bool {
        let words = self.count(row, |look| look == Look::Text);
        let is_rule =
            row.used() > 0 && row.cells().all(|cell| cell.text().chars().all(|letter| letter == '-'));
        let typed = is_rule || self.values.iter().any(|&column| is_type(&row.get(column).text()));
        !row.is_comment()
            && (typed || words > self.count(row, Look::is_value) || (words > 0 && self.stamps.is_some()))
    }

    /// The first row of readings: a preamble may have a line like one, but not three in a row.
    pub fn start(&self, rows: &[Row]) -> usize {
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
    pub fn score_as_header(&self, row: Row) -> f64 {
        let names =
            distinct(row.cells().take(self.reach + 1).map(Cell::text).filter(|name| !name.is_empty()));
        let worth = |name: &str| match Look::of(Cell::Text(name)) {
            _ if is_type(name) => 0.0,
            // `TS` is as often the unit under `TIMESTAMP`.
            Look::Text if name != "TS" && Name::new(name).is_time() => 1.75,
            Look::Text if !is_unit(unbracketed(name)) && !name.ends_with(':') => 1.0,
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
        if !((is_wordy || is_label_row) && fits && aligned) || self.is_remark(row) {
            return 0.0;
        }
        // Names may well outnumber the cells of rows that leave their last ones out.
        let surplus =
            if row.is_comment() || values > 0 { row.used().saturating_sub(self.reach + 1) } else { 0 };
        let score = names.iter().map(|name| worth(name)).sum::<f64>() - surplus as f64;
        let remark = row.is_comment() && row.get(0) != Cell::Text("#");
        if remark { score * 0.6 } else { score }
    }

    /// Whether a row is prose or describes the station, though it has words where names would be.
    fn is_remark(&self, row: Row) -> bool {
        let is_number = |cell: &Cell| Look::of(*cell).is_value();
        let over_time = row.get(self.stamps.unwrap_or(0));
        let names_time = over_time.is_empty()
            || row
                .cells()
                .take(self.stamps.map_or(usize::MAX, |column| column + 2))
                .any(|cell| Name::new(&cell.text()).mentions_time());
        let words = row.cells().filter(|cell| Look::of(*cell) == Look::Text).count();
        let has_fraction = row.cells().filter(is_number).any(|cell| cell.text().contains(['.', ',']));
        let has_values = if row.is_comment() {
            row.cells().any(|cell| is_number(&cell))
        } else {
            has_fraction && words > 1
        };
        let is_prose = || {
            let text = row.text();
            let joiners = row.cells().filter(|cell| JOINERS.split(' ').any(|word| cell.text() == word));
            let is_title = text.starts_with('[') && text.find(']') == Some(text.len() - 1) && row.len() > 1;
            let has_key = row.cells().take(row.len() - 1).any(|cell| cell.text().ends_with([':', '=']));
            let cells = self.header_cells(row).len() - usize::from(row.get(0) == Cell::Text("#"));
            is_title || has_key || joiners.count() > 0 || cells > self.reach + 1
        };
        let is_note = row.is_comment()
            && row.cells().any(|cell| Look::of(cell) == Look::Stamp || cell.text().ends_with(':'));
        let units = row.cells().filter(|cell| is_unit(&cell.text())).count();
        let is_units = row.is_comment() && units * 2 > row.len() && distinct(texts(row)).len() < row.len();
        is_note || is_units || (has_values && !names_time) || (self.is_spaced && is_prose())
    }

    /// Whether a row is a setting such as `Range = 120 mS/cm`, which no header stands above.
    pub fn is_setting(&self, row: Row) -> bool {
        self.is_spaced && !row.is_comment() && row.text().contains(" =")
    }

    /// A row's texts. Between spaces, a unit in brackets goes with the name before it.
    fn header_cells(&self, row: Row) -> Vec<String> {
        let mut cells = texts(row);
        if self.is_spaced && cells.len() > self.width {
            cells.dedup_by(|unit, name| {
                let is_unit = unit.starts_with(['(', '[']) && !name.ends_with([')', ']']);
                if is_unit {
                    *name = format!("{name} {unit}");
                }
                is_unit
            });
        }
        cells
    }

    /// Whether `lower` only names the time and gives the units of the names in `upper`.
    pub fn names_units(&self, upper: Row, lower: Row) -> bool {
        upper.used() > 0
            && self.values.iter().all(|&column| {
                let is_time = Some(column) == self.stamps;
                upper.get(column).is_empty() == is_time
                    && (is_time || is_unit(unbracketed(&lower.get(column).text())))
            })
    }

    /// The names in a header row, lined up with the body's columns.
    pub fn names(&self, header: Row, body: &[Row]) -> Vec<String> {
        let mut names = self.header_cells(header);
        if header.is_comment() && (names[0] != "#" || names.len() > self.width) {
            names[0] = names[0].trim_start_matches('#').trim().into();
            if names[0].is_empty() && names.len() > self.width {
                names.remove(0);
            }
        }
        let body: Vec<Row> = body.iter().copied().filter(|row| row.len() == self.width).take(32).collect();
        if names.len() + 1 == self.width && body.iter().all(|row| row.used() == self.width) {
            let time_named = Name::new(&names[0]).mentions_time();
            if self.stamps == Some(0) && body.iter().all(|row| row.get(1).is_time_of_day()) {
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

/// A type as USGS RDB (`14n`) or a database writes it.
pub fn is_type(text: &str) -> bool {
    let width = text.strip_suffix(['s', 'n', 'd']).is_some_and(|width| width.parse::<u8>().is_ok());
    width
        || matches!(text, "string" | "double" | "long" | "float" | "int" | "boolean")
        || text.starts_with("dateTime:")
}

pub fn texts(row: Row) -> Vec<String> {
    row.cells().map(|cell| cell.text().split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}
