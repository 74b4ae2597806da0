//! Splits delimited text as RFC 4180 says, and forgives what loggers and people do besides:
//! padding around quotes, any line end, columns of spaces, and a stray quote, which stays text.

use std::{ops::Range, sync::Arc};

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::aligned::Columns;
use super::text::Text;
use super::{Cell, Format, Opened, Page, Pages, separator};
use crate::read::error::Result;
use crate::read::limits::COLUMNS;

/// The separator that stands for any run of spaces and tabs.
pub(super) const SPACES: u8 = b' ';

/// A quote that stays open for longer than this is a stray one.
const LONGEST_QUOTE: usize = 1 << 20;

pub(super) fn open(text: Text) -> Result<Opened> {
    text.check_lines()?;
    let separator = separator::find(&text.pending);
    let (name, decimal_comma) = match separator {
        b',' => ("commas".into(), Some(false)),
        b';' => ("semicolons".into(), Some(true)),
        b'\t' => ("tabs".into(), None),
        SPACES => ("spaces".into(), None),
        other => (format!("`{}`", other as char), None),
    };
    let format = Format {
        description: format!("text separated by {name}"),
        is_spaced: separator == SPACES,
        decimal_comma,
        ..Format::default()
    };
    Ok((with(text, separator), format))
}

pub(super) fn with(text: Text, separator: u8) -> Box<dyn Pages> {
    let columns = (separator == SPACES).then(|| Columns::of(&text.pending)).flatten().map(Arc::new);
    Box::new(Delimited { text, splitter: Splitter { columns, ..Splitter::new(separator) } })
}

struct Delimited {
    text: Text,
    splitter: Splitter,
}

impl Pages for Delimited {
    fn fill(&mut self, page: &mut Page) -> Result<bool> {
        self.text.check_lines()?;
        let Text { pending, ended, line, .. } = &mut self.text;
        let count = |byte, text: &str| memchr::memchr_iter(byte, text.as_bytes()).count();
        let mut taken = if *ended { pending.len() } else { pending.rfind('\n').map_or(0, |at| at + 1) };
        // Splitting can wait for another core, unless only splitting can tell where a row ends.
        if taken > 0 && count(b'"', &pending[..taken]).is_multiple_of(2) {
            let (splitter, mut first) = (self.splitter.clone(), *line);
            page.defer(move |text, page| splitter.split(text, true, &mut first, page).map(drop));
            *line += count(b'\n', &pending[..taken]) as u64;
        } else {
            taken = self.splitter.split(pending, *ended, line, page)?;
        }
        self.text.hand_over(taken, page);
        self.text.refill()
    }
}

#[derive(Clone)]
pub(super) struct Splitter {
    separator: u8,
    columns: Option<Arc<Columns>>,
    ends_cell: [bool; 256],
}

/// What follows an opening quote.
enum Quoted {
    /// The text inside, whether it has doubled quotes, and where the cell ends.
    Cell(Range<usize>, bool, usize),
    Stray,
    Unfinished,
}

impl Splitter {
    pub fn new(separator: u8) -> Self {
        let ends = |byte| [separator, b'\n', b'\r'].contains(&byte) || (separator == SPACES && byte == b'\t');
        Self { separator, columns: None, ends_cell: std::array::from_fn(|byte| ends(byte as u8)) }
    }

    /// Pushes the whole rows of `text`, which is to become the page's source. Returns their length.
    pub fn split(&self, text: &str, ended: bool, line: &mut u64, page: &mut Page) -> Result<usize> {
        let mut taken = 0;
        while taken < text.len() {
            if self.separator != SPACES {
                taken = dispatch!(Level::new(), simd => self.simple_rows(simd, text.as_bytes(), taken, line, page));
            }
            if taken == text.len() {
                break;
            }
            let row = self.row(text, taken, ended, page);
            COLUMNS.check(page.open_cells()).map_err(|error| error.on_line(*line))?;
            let Some((end, lines)) = row else {
                page.abandon_row();
                break;
            };
            let is_uneven = |columns: &&Arc<Columns>| columns.len() != page.open_cells();
            if let Some(cells) =
                self.columns.as_ref().filter(is_uneven).and_then(|columns| columns.cells(&text[taken..end]))
            {
                page.abandon_row();
                cells.into_iter().for_each(|cell| page.push_source(taken + cell.start..taken + cell.end));
            }
            page.end_row(*line);
            (taken, *line) = (end, *line + lines);
        }
        Ok(taken)
    }

    /// Pushes rows from `from` on, finding their marks 64 bytes at a time, and stops before one that
    /// needs care: a separator within quotes, a lone carriage return, or the end of the text.
    #[inline(always)]
    fn simple_rows<S: Simd>(
        &self,
        simd: S,
        bytes: &[u8],
        from: usize,
        line: &mut u64,
        page: &mut Page,
    ) -> usize {
        let (mut row_start, mut start) = (from, from);
        'blocks: for (block, chunk) in (from..).step_by(64).zip(bytes[from..].as_chunks::<64>().0) {
            let chunk = u8x64::from_slice(simd, chunk);
            let separators = chunk.simd_eq(self.separator).to_bitmask();
            let (feeds, returns) = (chunk.simd_eq(b'\n').to_bitmask(), chunk.simd_eq(b'\r').to_bitmask());
            let next_is_feed = u64::from(bytes.get(block + 64) == Some(&b'\n'));
            if returns & !(feeds >> 1 | next_is_feed << 63) != 0 {
                break;
            }
            let mut marks = separators | feeds;
            while marks != 0 {
                let (end, ends_row) =
                    (block + marks.trailing_zeros() as usize, feeds & marks & marks.wrapping_neg() != 0);
                marks &= marks - 1;
                if bytes[start] > b'"' && bytes[end.saturating_sub(1)] > b'"' {
                    page.push_source(start..end);
                } else if let Some(cell) = unwrapped(bytes, start..end) {
                    page.push_source(cell);
                } else {
                    break 'blocks;
                }
                start = end + 1;
                if ends_row {
                    if page.open_cells() > COLUMNS.most {
                        break 'blocks;
                    }
                    page.end_row(*line);
                    (row_start, *line) = (start, *line + 1);
                }
            }
        }
        page.abandon_row();
        row_start
    }

    /// Where the row that begins at `at` ends and how many lines it has, unless it needs more text.
    fn row(&self, text: &str, mut at: usize, ended: bool, page: &mut Page) -> Option<(usize, u64)> {
        let (bytes, mut lines) = (text.as_bytes(), 1);
        loop {
            at = self.skip_padding(bytes, at);
            let quoted =
                if bytes.get(at) == Some(&b'"') { self.quoted(bytes, at + 1, ended) } else { Quoted::Stray };
            match quoted {
                Quoted::Unfinished => return None,
                Quoted::Cell(inside, doubled, end) => {
                    lines += bytes[inside.clone()].iter().filter(|&&byte| byte == b'\n').count() as u64;
                    if doubled {
                        page.push(Cell::Text(&text[inside].replace("\"\"", "\"")));
                    } else {
                        page.push_source(trimmed(bytes, inside));
                    }
                    at = end;
                }
                Quoted::Stray => {
                    let length = bytes[at..].iter().position(|&byte| self.ends_cell[byte as usize]);
                    let end = length.map_or(bytes.len(), |length| at + length);
                    if end > at || self.separator != SPACES {
                        page.push_source(trimmed(bytes, at..end));
                    }
                    at = end;
                }
            }
            match bytes[at..] {
                [] | [b'\r'] => return ended.then_some((bytes.len(), lines)),
                [b'\r', b'\n', ..] => return Some((at + 2, lines)),
                [b'\r' | b'\n', ..] => return Some((at + 1, lines)),
                _ => at += 1,
            }
        }
    }

    #[inline]
    fn skip_padding(&self, bytes: &[u8], mut at: usize) -> usize {
        while bytes.get(at).is_some_and(|&byte| byte == b' ' || (byte == b'\t' && self.separator != b'\t')) {
            at += 1;
        }
        at
    }

    fn quoted(&self, bytes: &[u8], start: usize, ended: bool) -> Quoted {
        let (mut at, mut doubled) = (start, false);
        let reach = bytes.len().min(start + LONGEST_QUOTE);
        while let Some(found) = bytes.get(at..reach).and_then(|rest| memchr::memchr(b'"', rest)) {
            at += found + 1;
            if bytes.get(at) == Some(&b'"') {
                (at, doubled) = (at + 1, true);
                continue;
            }
            let end = if self.separator == SPACES { at } else { self.skip_padding(bytes, at) };
            let closes = bytes.get(end).is_none_or(|&byte| self.ends_cell[byte as usize]);
            return if closes { Quoted::Cell(start..at - 1, doubled, end) } else { Quoted::Stray };
        }
        if ended || reach < bytes.len() { Quoted::Stray } else { Quoted::Unfinished }
    }
}

/// A cell without its padding and quotes, unless its quotes are not a plain pair.
#[inline]
fn unwrapped(bytes: &[u8], cell: Range<usize>) -> Option<Range<usize>> {
    let cell = trimmed(bytes, cell);
    match &bytes[cell.clone()] {
        [b'"', inside @ .., b'"'] if inside.iter().all(|&byte| byte != b'"') => {
            Some(trimmed(bytes, cell.start + 1..cell.end - 1))
        }
        [b'"', ..] => None,
        _ => Some(cell),
    }
}

/// Without spaces at either end, nor the zero bytes that a logger leaves when its power fails.
#[inline]
fn trimmed(bytes: &[u8], Range { mut start, mut end }: Range<usize>) -> Range<usize> {
    while start < end && bytes[start] <= b' ' {
        start += 1;
    }
    while start < end && bytes[end - 1] <= b' ' {
        end -= 1;
    }
    start..end
}
