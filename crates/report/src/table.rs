//! Tables that the reader can sort, filter and page through.

use sensemble_core::Time;
use serde::Serialize;

use crate::numbers;

/// Rows under a header.
#[derive(Clone, Debug, Serialize)]
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    /// A table of a header and then rows of text.
    pub fn from_text(rows: Vec<Vec<String>>) -> Self {
        let mut rows = rows.into_iter();
        Self::new(rows.next().unwrap_or_default())
            .with(rows.map(|row| row.into_iter().map(Cell::from).collect()))
    }

    /// Adds rows.
    pub fn with(mut self, rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        self.rows.extend(rows);
        self
    }
}

/// One entry of a table. Text and numbers convert with `into()`.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Cell {
    /// Shown as it is.
    Text(String),
    /// Aligned to the right. NaN is a dash.
    Number(f64),
    /// Text that sorts by a number.
    Quantity {
        /// What is shown.
        text: String,
        /// What is sorted.
        value: f64,
    },
    /// A share from zero to one, as a bar.
    Bar {
        /// The share.
        bar: f64,
    },
    /// A coloured label.
    Badge {
        /// The label.
        text: String,
        /// Its colour.
        tone: Tone,
    },
    /// A number that stands out.
    Tinted {
        /// What is shown.
        text: String,
        /// What is sorted.
        value: f64,
        /// Its colour.
        tone: Tone,
    },
    /// The name of one of the page's traces, which opens it in the explorer.
    Trace {
        /// Its position among the page's traces.
        trace: usize,
        /// The times to zoom to.
        #[serde(skip_serializing_if = "Option::is_none")]
        span: Option<(Time, Time)>,
    },
    /// A number of faults, which opens those of one trace at the desk.
    Faults {
        /// The trace.
        faults_of: usize,
        /// How many it has.
        value: u64,
    },
    /// The shares of a trace that failed, are suspect and are missing, as one bar.
    Health {
        /// The trace.
        health_of: usize,
    },
    /// A moment, as the page's axis shows it.
    Time {
        /// When.
        time: Time,
    },
}

/// The colour of a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    /// Just a fact.
    Plain,
    /// All is well.
    Good,
    /// Worth a look.
    Warning,
    /// Something is wrong.
    Bad,
}

impl Cell {
    /// A share from zero to one, as a percentage.
    pub fn percent(share: f64) -> Self {
        Self::Quantity { text: numbers::percent(share), value: numbers::rounded(share) }
    }

    /// A coloured label.
    pub fn badge(text: impl Into<String>, tone: Tone) -> Self {
        Self::Badge { text: text.into(), tone }
    }

    /// A link to the whole of a trace.
    pub fn trace(trace: usize) -> Self {
        Self::Trace { trace, span: None }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        Self::Number(numbers::rounded(value))
    }
}

impl From<u64> for Cell {
    fn from(value: u64) -> Self {
        Self::Number(value as f64)
    }
}

impl From<usize> for Cell {
    fn from(value: usize) -> Self {
        Self::Number(value as f64)
    }
}
