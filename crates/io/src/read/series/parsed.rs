//! The work on a page that needs nothing from the pages before it, and so runs on every core:
//! its stamps, its plain numbers, and which of its rows have the same labels.

use std::hash::{BuildHasher, Hash, Hasher};

use fearless_simd::{Level, dispatch};
use foldhash::HashMap;

use crate::read::cells::{Page, Row};
use crate::read::layout::{Axis, Plan, Quality, TimeFormat};
use crate::read::parse::time::stamp::Stamp;

/// Stands in for a cell that is neither a plain number nor empty, or is marked bad. No plain number is infinite.
pub const UNREAD: f64 = f64::INFINITY;

/// A page, and what could be made of it alone.
#[derive(Default)]
pub struct ParsedPage {
    pub page: Page,
    /// For each row; none for a comment.
    pub stamps: Vec<Option<Stamp>>,
    /// For each row, a number that only rows with the same labels share.
    pub labels: Vec<u32>,
    /// One value column after another.
    numbers: Vec<f64>,
}

impl ParsedPage {
    /// The numbers in the plan's `index`th value column.
    #[inline]
    pub fn column(&self, index: usize) -> &[f64] {
        &self.numbers[index * self.page.len()..][..self.page.len()]
    }
}

/// The part of the plan that parsing a page needs.
pub struct PageParser {
    time: TimeFormat,
    labels: Vec<usize>,
    /// Each value column, with its decimal mark.
    values: Vec<(usize, u8)>,
    /// The value columns that have a quality column, by their place among the values.
    qualities: Vec<(usize, Quality)>,
}

impl PageParser {
    pub fn new(Plan { time, shape, values, .. }: &Plan) -> Self {
        Self {
            time: time.clone(),
            qualities: values
                .iter()
                .enumerate()
                .filter_map(|(at, format)| Some((at, format.quality?)))
                .collect(),
            labels: [&shape.stations, &shape.quantities, shape.unit.as_slice(), &shape.watched].concat(),
            values: values
                .iter()
                .map(|values| (values.column, if values.decimal_comma == Some(true) { b',' } else { b'.' }))
                .collect(),
        }
    }

    pub fn parse(&self, ParsedPage { page, stamps, labels, numbers }: &mut ParsedPage) {
        self.read_stamps(page, stamps);
        self.number_labels(page, labels);
        numbers.resize(self.values.len() * page.len(), 0.0);
        // For the processor's bit instructions.
        dispatch!(Level::new(), _ => for (&(column, mark), numbers) in self.values.iter().zip(numbers.chunks_mut(page.len().max(1))) {
            if let Some(given) = page.numbers(column) {
                numbers.iter_mut().zip(given).for_each(|(number, &given)| *number = if given.is_infinite() { UNREAD } else { given });
            } else {
                for (number, row) in numbers.iter_mut().zip(page.rows(0)) {
                    *number = row.plain(column, mark).unwrap_or(UNREAD);
                }
            }
        });
        for &(at, quality) in &self.qualities {
            let cells = numbers[at * page.len()..].iter_mut().zip(page.rows(0));
            cells.filter(|(_, row)| quality.says_bad(*row)).for_each(|(number, _)| *number = UNREAD);
        }
    }

    fn read_stamps(&self, page: &Page, stamps: &mut Vec<Option<Stamp>>) {
        stamps.clear();
        stamps.resize(page.len(), None);
        if self.time.axis == Axis::Rows {
            return;
        }
        // A long table has each stamp on several rows running, and only there is it worth looking.
        let (columns, mut before) = (self.time.columns(), None);
        for (at, row) in page.rows(0).enumerate().filter(|(_, row)| !row.is_comment()) {
            match before {
                Some((other, first)) if row.agrees_with(other, &columns) => stamps[at] = stamps[first],
                _ => {
                    stamps[at] = self.time.read(row);
                    before = (!self.labels.is_empty()).then_some((row, at));
                }
            }
        }
    }

    /// Sensors take turns in a fixed order, or come one after another, so the labels that followed
    /// last time are tried before any hashing.
    fn number_labels(&self, page: &Page, numbers: &mut Vec<u32>) {
        numbers.clear();
        if self.labels.is_empty() {
            return numbers.resize(page.len(), 0);
        }
        let mut by_hash: HashMap<u64, usize> = HashMap::default();
        // For each number: its first row, and the number that last followed it.
        let mut known: Vec<(Row, usize)> = Vec::new();
        let mut last = 0;
        numbers.extend(page.rows(0).map(|row| {
            let guess = known.get(last).map(|known| known.1);
            if let Some(guess) = guess.filter(|&guess| row.agrees_with(known[guess].0, &self.labels)) {
                last = guess;
                return last as u32;
            }
            let mut hasher = by_hash.hasher().build_hasher();
            self.labels.iter().for_each(|&column| row.get(column).text().hash(&mut hasher));
            let number = by_hash.entry(hasher.finish()).or_insert(known.len());
            if known.get(*number).is_none_or(|known| !row.agrees_with(known.0, &self.labels)) {
                *number = known.len();
                known.push((row, *number));
            }
            (known[last].1, last) = (*number, *number);
            last as u32
        }));
    }
}
