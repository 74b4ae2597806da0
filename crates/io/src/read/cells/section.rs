//! Some of a file's lines, as if they were a file of their own.

use std::{ops::Range, sync::Arc};

use super::{Page, Pages};
use crate::read::error::Result;

/// The rows that are enough to judge a layout by.
const PAGE_ROWS: usize = 512;

/// `lines` are in order.
pub(super) fn of(whole: Box<dyn Pages>, lines: Arc<[Range<u64>]>) -> Box<dyn Pages> {
    Box::new(Section { whole, lines, buffer: Page::default() })
}

struct Section {
    whole: Box<dyn Pages>,
    lines: Arc<[Range<u64>]>,
    buffer: Page,
}

impl Pages for Section {
    fn fill(&mut self, page: &mut Page) -> Result<bool> {
        let mut more = true;
        while more && page.len() < PAGE_ROWS {
            self.buffer.clear();
            more = self.whole.fill(&mut self.buffer)?;
            self.buffer.complete()?;
            for row in self.buffer.rows(0) {
                let Some(lines) = self.lines.get(self.lines.partition_point(|lines| lines.end <= row.line))
                else {
                    return Ok(false);
                };
                if lines.contains(&row.line) {
                    row.cells().for_each(|cell| page.push(cell));
                    page.end_row(row.line);
                }
            }
        }
        Ok(more)
    }
}
