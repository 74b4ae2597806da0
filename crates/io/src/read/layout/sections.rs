//! Splits a file that has several headers into one table for each.

use std::ops::Range;

use indexmap::IndexMap;

use crate::read::cells::{self, Look, Page, Row, input::Input};
use crate::read::error::Result;
use crate::read::limits::HEADERS;
use crate::read::options::ReadOptions;
use crate::read::parse::names::Name;

/// Whether a row is a header: it has the name `time`, or only words, of which one plainly names a time.
pub fn is_header(row: Row, time: &str) -> bool {
    let is_time = |text: &str| text.len() > 3 && Name::new(text).is_time();
    let has_only_words = || !row.cells().any(|cell| Look::of(cell).is_value() || cell.is_time_of_day());
    row.cells().any(|cell| cell.text().trim_start_matches(['#', ' ']) == time)
        || (!row.is_comment()
            && row.used() > 2
            && has_only_words()
            && row.cells().any(|cell| is_time(&cell.text())))
}

/// For each different header, the lines of the file that go with it.
pub fn sections(input: &Input, time: &str, options: &ReadOptions) -> Result<Vec<Input>> {
    let mut by_header: IndexMap<String, Vec<Range<u64>>> = IndexMap::new();
    let (mut pages, mut page) = (cells::open(input, options, false)?.0, Page::default());
    // A table's preamble begins after the last readings of the table before.
    let (mut more, mut current, mut after_readings) = (true, None, 0);
    while more {
        options.stop.check()?;
        page.clear();
        more = pages.fill(&mut page)?;
        page.complete()?;
        for row in page.rows(0) {
            if row.looks_like_readings() {
                after_readings = if current.is_some() { row.line + 1 } else { 0 };
            } else if is_header(row, time) {
                if let Some(lines) = current.and_then(|index: usize| by_header[index].last_mut()) {
                    lines.end = after_readings;
                }
                let entry = by_header.entry(row.text());
                current = Some(entry.index());
                entry.or_default().push(after_readings..u64::MAX);
                after_readings = row.line + 1;
                HEADERS.check(by_header.len())?;
            }
        }
    }
    Ok(by_header.into_values().map(|lines| input.only(lines)).collect())
}
