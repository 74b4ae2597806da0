//! From a cell to a value, keeping count of all that was not a plain number.

use indexmap::{IndexMap, IndexSet};

use super::data::Censored;
use crate::read::cells::{Cell, Look, Row};
use crate::read::error::{ReadError, Result};
use crate::read::layout::ValueFormat;
use crate::read::limits::CLASSES;
use crate::read::options::ReadOptions;
use crate::read::parse::{
    number::{self, Annotated, Mark},
    units, words,
};

/// How many cells were of some kind, and the first of them.
#[derive(Clone, Default)]
pub struct Tally {
    pub count: u64,
    pub line: u64,
    pub example: String,
}

impl Tally {
    pub fn add(&mut self, line: u64, example: impl FnOnce() -> String) {
        if self.count == 0 {
            (self.line, self.example) = (line, shortened(&example()));
        }
        self.count += 1;
    }
}

/// Short enough for a message.
pub fn shortened(text: &str) -> String {
    let kept = text.chars().take(40).map(|letter| if letter.is_control() { ' ' } else { letter });
    kept.chain(text.chars().nth(40).map(|_| '…')).collect()
}

/// The words and numbers that mean "no reading" in one file, and how often each was met.
#[derive(Default)]
pub struct Markers {
    words: Vec<String>,
    pub numbers: Vec<f64>,
    pub met: IndexMap<String, u64, foldhash::fast::RandomState>,
}

impl Markers {
    /// `declared` are those that the file itself names.
    pub fn new(options: &ReadOptions, declared: &[f64]) -> Self {
        let value = |text: &String| {
            number::written(text, options.decimal_comma.unwrap_or(false)).map(|number| number.value)
        };
        Self {
            words: options.missing.clone(),
            numbers: options.missing.iter().filter_map(value).chain(declared.iter().copied()).collect(),
            met: IndexMap::default(),
        }
    }

    pub fn count(&mut self, text: &str) {
        const MOST: usize = 64;
        if let Some(count) = self.met.get_mut(text) {
            *count += 1;
        } else {
            *self.met.entry(if self.met.len() < MOST { text } else { "others" }.into()).or_default() += 1;
        }
    }

    pub fn count_number(&mut self, number: f64) {
        self.count(&if number == 0.0 || (1e-6..1e15).contains(&number.abs()) {
            number.to_string()
        } else {
            format!("{number:e}")
        });
    }

    fn take(&mut self, text: &str, is_known: impl Fn(&str) -> bool) -> bool {
        let is_marker = self.words.iter().any(|word| word.eq_ignore_ascii_case(text)) || is_known(text);
        if is_marker {
            self.count(text);
        }
        is_marker
    }
}

/// Reads one column of one series.
#[derive(Clone, Default)]
pub struct Values {
    pub format: ValueFormat,
    pub classes: Option<IndexSet<String>>,
    /// The unit of the first cell that had one.
    pub unit: Option<String>,
    /// Words that were read as numbers, such as `on` or `NNW`.
    pub translated: Tally,
    pub unreadable: Tally,
    /// Numbers such as `1,234` that were read as thousands.
    pub grouped: Tally,
    /// Numbers with a footnote mark.
    pub marked: Tally,
    /// Numbers such as `<0.5`.
    pub censored: Tally,
    /// Readings that their quality column calls bad.
    pub rejected: Tally,
}

impl Values {
    pub fn new(format: ValueFormat) -> Self {
        Self { classes: format.is_classes.then(IndexSet::new), format, ..Self::default() }
    }

    /// Whether even plain numbers have to go through [`Self::read`], since they may be classes.
    #[inline]
    pub fn reads_all(&self) -> bool {
        self.classes.is_some() || self.format.may_be_classes
    }

    /// The value of the row's cell; NaN if it has none. A censored cell has none, and is told to `censor`.
    pub fn read(
        &mut self,
        row: Row<'_>,
        markers: &mut Markers,
        censor: impl FnOnce(Censored),
    ) -> Result<f64> {
        let (cell, line) = (row.get(self.format.column), row.line);
        if let Some(quality) =
            self.format.quality.filter(|quality| Look::of(cell) == Look::Number && quality.says_bad(row))
        {
            self.rejected.add(line, || row.get(quality.column).text().into());
            return Ok(f64::NAN);
        }
        let text = cell.text();
        let text = text.trim();
        if let Some(classes) = &mut self.classes {
            // `bad`, `none` and `unknown` are fair names for a class.
            let is_absent = |text: &str| {
                ["na", "nan", "null", "n/a", "#n/a", "unavailable"]
                    .iter()
                    .any(|word| word.eq_ignore_ascii_case(text))
            };
            if text.is_empty() || markers.take(text, is_absent) {
                return Ok(f64::NAN);
            }
            // A column of whole numbers gains a `.0` in many programs once a cell is empty.
            let text = text.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(text);
            let index = classes.get_index_of(text).unwrap_or_else(|| classes.insert_full(text.into()).0);
            return CLASSES.check(classes.len()).map(|()| index as f64);
        }
        if let Some(degrees) = self.format.compass.then(|| words::compass(text)).flatten() {
            self.translated.add(line, || text.into());
            return Ok(degrees);
        }
        if self.unreadable.count > 0 && text == self.unreadable.example {
            self.unreadable.count += 1;
            return Ok(f64::NAN);
        }
        if text.is_empty() || markers.take(text, words::is_marker) {
            return Ok(f64::NAN);
        }
        if let Some(value) = self.number(cell, text, line)? {
            self.format.may_be_classes = false;
            return Ok(value);
        }
        let Annotated { side, number } = Annotated::of(text);
        let number =
            number::before_letter_mark(number).filter(|_| !self.format.may_be_classes).unwrap_or(number);
        if number.len() < text.len()
            && let Some(value) = self.number(cell, number.trim(), line)?
        {
            self.format.may_be_classes = false;
            if side.is_eq() {
                self.marked.add(line, || text.into());
                return Ok(value);
            }
            self.censored.add(line, || text.into());
            censor(if side.is_lt() { Censored::Below(value) } else { Censored::Above(value) });
            return Ok(f64::NAN);
        }
        if self.format.may_be_classes {
            self.classes = Some(IndexSet::new());
            return self.read(row, markers, censor);
        }
        let state = words::switch(text);
        if state.is_some() { &mut self.translated } else { &mut self.unreadable }.add(line, || text.into());
        Ok(state.unwrap_or(f64::NAN))
    }

    fn number(&mut self, cell: Cell<'_>, text: &str, line: u64) -> Result<Option<f64>> {
        if let Cell::Number(number) = cell {
            return Ok(Some(number).filter(|number| number.is_finite()));
        }
        let guess = self.format.likely_comma.filter(|_| text.contains(','));
        let decimal_comma = self.format.decimal_comma.or(guess);
        let Some(written) = number::written(text, decimal_comma.unwrap_or(false)) else { return Ok(None) };
        match (written.mark, decimal_comma) {
            (Mark::Either(b','), None) => {
                let cause = format!("`{text}` may have a decimal comma or a thousands separator");
                return Err(ReadError::new(cause, "give --decimal comma or --decimal point"));
            }
            (Mark::Either(mark), Some(comma)) if comma != (mark == b',') => {
                self.grouped.add(line, || text.into())
            }
            (Mark::Comma | Mark::Point, _) => {
                _ = self.format.decimal_comma.get_or_insert(written.mark == Mark::Comma)
            }
            _ => {}
        }
        if written.unit.is_empty() {
            return Ok(Some(written.value));
        }
        let unit = self.unit.get_or_insert_with(|| written.unit.into());
        let factor = if written.unit == unit { Some(1.0) } else { units::factor(written.unit, unit) };
        Ok(factor.map(|factor| written.value * factor).filter(|value| value.is_finite()))
    }
}
