//! A sample of a table's rows, and what it shows of each column.

use sensemble_pipeline::decisions::LayoutDecisions;

use super::header::Header;
use super::time::TimeFormat;
use crate::read::cells::{Look, Row};
use crate::read::parse::names::{Kept, Name, unnumbered};

/// The sample of a table, and all that bears on its shape.
pub struct Evidence<'a> {
    pub header: &'a Header,
    pub names: &'a [Name],
    /// Rows of readings.
    pub rows: &'a [Row<'a>],
    pub looks: &'a [Looks],
    pub time: &'a TimeFormat,
    pub other_times: &'a [usize],
    pub kept: Kept<'a>,
    /// Whether the file has other tables, from which this one's labels have to tell it apart.
    pub is_section: bool,
    pub earlier: &'a LayoutDecisions,
}

/// How many of a column's cells in the sample are numbers, and how many words.
#[derive(Clone, Copy)]
pub struct Looks {
    pub numbers: usize,
    pub words: usize,
}

impl Looks {
    pub fn of(column: usize, rows: &[Row]) -> Self {
        let mut counts = [0; 4];
        rows.iter().for_each(|row| counts[Look::of(row.get(column)) as usize] += 1);
        Self {
            numbers: counts[Look::Number as usize],
            words: counts[Look::Text as usize] + counts[Look::Stamp as usize],
        }
    }

    pub fn is_text(self) -> bool {
        self.words > self.numbers
    }
}

impl Evidence<'_> {
    pub fn is_named(&self, column: usize) -> bool {
        self.kept.names(&self.header.names[column])
    }

    pub fn is_quality_code(&self, column: usize) -> bool {
        let has_fraction = || self.first_numbers(column).flatten().any(|number| number.fract() != 0.0);
        let name = &self.names[column];
        name.is_quality_code() || self.annotates(column) || (name.suggests_quality_code() && !has_fraction())
    }

    /// Whether it is a column such as `GHI source`, which follows the column that it annotates.
    fn annotates(&self, column: usize) -> bool {
        let (name, before) = (&self.names[column], &self.names[column.saturating_sub(1)]);
        let is_note = column > 0 && name.words.len() > 1 && name.ends_with("source src cd origin method");
        is_note && before.words.starts_with(&name.words[..name.words.len() - 1])
    }

    pub fn holds_units(&self, column: usize) -> bool {
        self.looks[column].numbers == 0 && Name::new(unnumbered(&self.header.names[column])).is_unit()
    }

    /// A time, or a note on a reading, never says whose row it is.
    pub fn could_be_key(&self, column: usize) -> bool {
        let is_time = |row: &Row| row.get(column).is_time_of_day() && row.get(column).text().contains(':');
        !(self.is_named(column)
            || self.is_quality_code(column)
            || self.other_times.contains(&column)
            || self.rows.first().is_some_and(is_time))
    }

    /// Only the first rows decide, so that later ones cannot change how earlier ones are read.
    fn first_numbers(&self, column: usize) -> impl Iterator<Item = Option<f64>> {
        self.rows.iter().take(32).map(move |row| row.get(column).number())
    }

    pub fn is_whole(&self, column: usize) -> bool {
        self.looks[column].numbers > 0
            && self.first_numbers(column).all(|number| number.is_some_and(|number| number.fract() == 0.0))
    }

    pub fn counts_rows(&self, column: usize) -> bool {
        let numbers: Vec<f64> = self.first_numbers(column).flatten().collect();
        let steps = |by: f64| numbers.windows(2).filter(|pair| pair[1] - pair[0] == by).count();
        numbers.len() > 1 && steps(1.0).max(steps(-1.0)) * 10 >= (numbers.len() - 1) * 9
    }

    pub fn is_constant(&self, column: usize) -> bool {
        self.rows.windows(2).all(|pair| pair[0].get(column) == pair[1].get(column))
    }
}
