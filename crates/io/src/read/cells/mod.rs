//! From bytes to a grid of cells. Every container gives the same [`Page`]s, and no later stage
//! knows which it was.

mod aligned;
mod delimited;
mod frame;
pub(super) mod input;
pub(super) mod json;
pub(super) mod line_protocol;
mod listing;
mod look;
mod netcdf;
mod page;
mod parquet;
mod row;
mod section;
mod separator;
mod text;
mod typed;
mod workbook;

use input::Input;
pub(super) use listing::Listing;
pub(super) use look::Look;
pub(super) use page::{Cell, Page};
pub(super) use row::Row;
use typed::Typed;

use super::error::{ReadError, Result};
use super::options::ReadOptions;
use crate::results::Units;

/// A file's rows, a page at a time.
pub(super) trait Pages: Send {
    /// Adds the next rows to an empty page, which [`Page::complete`] then makes readable,
    /// and says whether more may follow.
    /// The first page is long enough to judge the layout from.
    fn fill(&mut self, page: &mut Page) -> Result<bool>;
}

/// What a container says of itself.
#[derive(Default)]
pub(super) struct Format {
    pub description: String,
    /// Whether the first row is known to be the header.
    pub named: bool,
    /// Whether spaces separate its cells, so that any line of prose falls into cells too.
    pub is_spaced: bool,
    /// What its separator suggests that `1,234` means.
    pub decimal_comma: Option<bool>,
    /// By the names in a header that is known.
    pub units: Units,
}

pub(super) type Opened = (Box<dyn Pages>, Format);

/// Tells the container by its content, since extensions lie.
///
/// `survey` asks one that has no header to look for its columns in the whole file, and not on the first page.
pub(super) fn open(input: &Input, options: &ReadOptions, survey: bool) -> Result<Opened> {
    let (pages, format) = open_whole(input, options, survey)?;
    Ok((if let Some(lines) = &input.lines { section::of(pages, lines.clone()) } else { pages }, format))
}

fn open_whole(input: &Input, options: &ReadOptions, survey: bool) -> Result<Opened> {
    if let Some(table) = &input.frame {
        return frame::open(table);
    }
    match input.magic()?.as_slice() {
        b"PAR1" => return guarded("Parquet", || parquet::open(input)),
        input::ZIP | b"\xd0\xcf\x11\xe0" => {
            return guarded("a workbook", || workbook::open(input, options));
        }
        _ => netcdf::refuse(input)?,
    }
    let text = text::Text::open(input)?;
    let remark = text.remark();
    let (pages, mut format) = if json::fits(&text.pending) {
        json::open(input, text, survey, &options.stop)?
    } else if line_protocol::fits(&text.pending) {
        line_protocol::open(text)
    } else {
        delimited::open(text)?
    };
    format.description.push_str(&remark);
    Ok((pages, format))
}

/// How many rows of this width make a page.
fn rows_per_page(width: usize) -> usize {
    (65_536 / width.max(1)).clamp(64, 8192)
}

/// Runs a library that may panic on a damaged file, as `parquet` does, and refuses the file instead.
fn guarded<T>(what: &str, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    crate::guard::caught(decode).unwrap_or_else(|_| Err(ReadError::damaged(what, "its content is damaged")))
}
