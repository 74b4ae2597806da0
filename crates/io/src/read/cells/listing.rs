//! Reads a short list with known column names, such as a catalog, whose cells are all kept as text.

use super::input::Input;
use super::text::{Text, has_content};
use super::{Page, Pages, delimited};
use crate::read::error::{ReadError, Result};
use crate::read::limits::LISTED;
use crate::read::options::ReadOptions;
use crate::read::parse::names::Name;

/// Lines that a title may take.
const PREAMBLE: usize = 64;

/// The rows under a header.
pub(in crate::read) struct Listing {
    names: Vec<Name>,
    /// Each row's line and cells.
    pub rows: Vec<(u64, Vec<String>)>,
}

impl Listing {
    /// The header is the first row with one of the names in `key`. There is no list if no row has one.
    pub fn read(input: &Input, key: &str) -> Result<Option<Self>> {
        // A list may hold no numbers to tell its separator by, but only the right one uncovers the key.
        for separator in *b",;\t|" {
            let Ok(text) = Text::open(input) else { break };
            if let Some(listing) =
                Self::of(delimited::with(text, separator), key)?.filter(|l| l.names.len() > 1)
            {
                return Ok(Some(listing));
            }
        }
        Self::of(super::open(input, &ReadOptions::default(), true)?.0, key)
    }

    fn of(mut pages: Box<dyn Pages>, key: &str) -> Result<Option<Self>> {
        let (mut rows, mut more) = (Vec::<(u64, Vec<String>)>::new(), true);
        while more {
            let mut page = Page::default();
            more = pages.fill(&mut page)?;
            page.complete()?;
            let used = page.rows(0).filter(|row| row.used() > 0);
            rows.extend(
                used.map(|row| (row.line, row.cells().take(row.used()).map(|c| c.text().into()).collect())),
            );
            LISTED.check(rows.len())?;
        }
        let has_key = |row: &(u64, Vec<String>)| row.1.iter().any(|cell| bare(cell).is(key));
        let Some(at) = rows.iter().take(PREAMBLE).position(has_key) else { return Ok(None) };
        let header = rows.drain(..=at).next_back().unwrap_or_default().1;
        // A label may begin with `#`, but then the row has other cells too.
        rows.retain(|(_, cells)| *cells != header && (cells.len() > 1 || has_content(&cells[0])));
        if let Some((line, cells)) = rows.iter().find(|row| row.1.len() > header.len()) {
            let cause = format!("{} cells under a header of {}", cells.len(), header.len());
            return Err(
                ReadError::new(cause, "put quotes around text that holds the separator").on_line(*line)
            );
        }
        rows.iter_mut().for_each(|row| row.1.resize(header.len(), String::new()));
        Ok(Some(Self { names: header.iter().map(|name| bare(name)).collect(), rows }))
    }

    /// The column with the earliest of these names, in any case and with any unit.
    pub fn column(&self, names: &str) -> Option<usize> {
        names.split(' ').find_map(|wanted| self.names.iter().position(|name| name.is(wanted)))
    }
}

/// A name without the unit in brackets after it.
fn bare(name: &str) -> Name {
    Name::new(name.split(['(', '[']).next().unwrap_or(name))
}
