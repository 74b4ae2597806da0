//! Columns that say which readings are bad, and whose readings they speak of.

use std::collections::HashMap;

use super::evidence::Evidence;
use super::shape::Shape;
use crate::read::cells::{Cell, Row};
use crate::read::parse::names::{Name, unnumbered};

/// The words that make a name one of a quality column.
const QUALITY: &str = "quality qual qualifier qc qa qf flag flags status valid validity qartod opcquality";
/// Words that may stand beside them and name no sensor.
const FILLERS: &str = "data code detail value is opc agg aggregate";

/// A quality column.
#[derive(Clone, Copy)]
pub struct Quality {
    pub column: usize,
    scheme: Scheme,
}

/// Numbers mean something else in every network, so they count only under a standard.
#[derive(Clone, Copy, PartialEq)]
enum Scheme {
    /// `Bad`, `Bad_SensorFailure` or `Invalid`. Any other status may be that of the process.
    Status,
    /// Those, and `Fail`, `Error` or `Rejected`.
    Verdict,
    /// Those, and `false` or 0.
    Validity,
    /// Those, and OPC's codes below 64, where 192 is good.
    Opc,
    /// Those, and QARTOD's 4.
    Qartod,
}

impl Quality {
    #[inline]
    pub fn says_bad(self, row: Row<'_>) -> bool {
        let cell = row.get(self.column);
        let begins = |word: &str| matches!(cell, Cell::Text(text) if text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word)));
        let is_bad_code = match self.scheme {
            Scheme::Status | Scheme::Verdict => false,
            Scheme::Validity => begins("false") || cell.number() == Some(0.0),
            Scheme::Opc => cell.number().is_some_and(|code| code < 64.0),
            Scheme::Qartod => cell.number() == Some(4.0),
        };
        is_bad_code
            || ["bad", "invalid"].into_iter().any(begins)
            || (self.scheme != Scheme::Status && ["fail", "error", "reject"].into_iter().any(begins))
    }
}

/// The quality column of each value column that has one.
pub fn of_values(evidence: &Evidence, shape: &Shape) -> HashMap<usize, Quality> {
    let names = evidence.names;
    let qualities: Vec<Quality> = (0..names.len()).filter_map(|column| quality(evidence, column)).collect();
    let values: Vec<usize> = shape
        .values
        .iter()
        .copied()
        .filter(|&column| qualities.iter().all(|quality| quality.column != column))
        .collect();
    let written = |quality: &Quality| unnumbered(&evidence.header.names[quality.column]);
    let (general, particular): (Vec<Quality>, Vec<Quality>) =
        qualities.iter().partition(|quality| Name::new(written(quality)).has_only(&[QUALITY, FILLERS]));
    let mut found = HashMap::new();
    // A name that comes several times speaks of the column before it each time.
    let is_repeated =
        |quality: &Quality| general.iter().filter(|other| written(other) == written(quality)).count() > 1;
    // A verdict counts for more than a status, and so comes later.
    for &quality in general
        .iter()
        .filter(|quality| quality.scheme == Scheme::Status)
        .chain(general.iter().filter(|quality| quality.scheme != Scheme::Status))
    {
        if is_repeated(&quality) {
            found.extend(
                values.iter().rfind(|&&column| column < quality.column).map(|&column| (column, quality)),
            );
        } else {
            found.extend(values.iter().map(|&column| (column, quality)));
        }
    }
    for quality in particular {
        let subject: Vec<&String> = names[quality.column]
            .words
            .iter()
            .filter(|word| !Name::new(word).is(QUALITY) && !["agg", "code"].contains(&word.as_str()))
            .collect();
        // What is left of the name may be a unit, or `value`.
        let is_subject = |column: &&usize| {
            let bare =
                Name::new(evidence.header.names[**column].split(['(', '[']).next().unwrap_or_default());
            bare.words.iter().filter(|word| *word != "value").eq(subject.iter().copied())
                || names[**column].words.iter().eq(subject.iter().copied())
        };
        found.extend(values.iter().find(is_subject).map(|&column| (column, quality)));
    }
    found
}

fn quality(evidence: &Evidence, column: usize) -> Option<Quality> {
    const OPC_GOOD: f64 = 192.0;
    let name = &evidence.names[column];
    if !name.has(QUALITY) || evidence.is_named(column) {
        return None;
    }
    let codes = || evidence.rows.iter().filter_map(|row| row.get(column).number());
    let is_opc = || codes().filter(|code| *code == OPC_GOOD).count() * 2 > codes().count();
    let scheme = match () {
        () if name.has("qartod") => Scheme::Qartod,
        () if name.has("valid validity") => Scheme::Validity,
        () if name.has("quality opcquality") && is_opc() => Scheme::Opc,
        () if evidence.looks[column].numbers > evidence.looks[column].words => return None,
        () if name.has("status") => Scheme::Status,
        () => Scheme::Verdict,
    };
    Some(Quality { column, scheme })
}
