//! Reads one file from end to end.

use rayon::prelude::*;

use super::cells::{self, Page, Pages};
use super::digest::{Digest, Digester};
use super::error::{ReadError, Refusal, Result};
use super::extract::Extractor;
use super::finish::finish;
use super::input::Input;
use super::plan::{Hints, Plan};
use super::series::Series;
use super::time::Axis;
use super::{FileAccount, ReadOptions};
use sensemble_pipeline::decisions::LayoutDecisions;

/// Very wide tables have very large pages, of which only so much is read ahead.
const BATCH_BYTES: usize = 8 << 20;

/// The readings of one file.
pub(super) struct File {
    /// Whether it was found in a folder rather than named.
    pub found: bool,
    /// The same for files with the same columns.
    pub header: String,
    pub axis: Axis,
    /// The least and greatest offset from UTC, if it has a zone.
    pub offsets: Option<(i32, i32)>,
    pub series: Vec<Series>,
    /// Whether some series were joined after they had been read.
    pub respelled: bool,
    pub decisions: LayoutDecisions,
    pub account: FileAccount,
}

/// A file that is being read, a page at a time.
pub(super) struct Reader {
    input: Input,
    pages: Box<dyn Pages>,
    digester: Digester,
    /// The pages to read next, and those that are made ready meanwhile.
    batches: [Vec<Digest>; 2],
    first_row: usize,
    more: bool,
    pub extractor: Extractor,
}

/// Reads a file into memory: as one table, or as several if they stand side by side.
pub(super) fn read_whole(input: &Input, options: &ReadOptions, hints: Hints) -> Result<Vec<File>> {
    let read_part = |part| read(input, options, &mut Hints { part, ..hints.clone() }, |_| true);
    let files = match read_part(None) {
        Err(ReadError { kind: Refusal::SideBySide { width, count }, .. }) => {
            (0..count).into_par_iter().map(|part| read_part(Some(part * width..(part + 1) * width))).collect()
        }
        whole => vec![whole],
    };
    files.into_iter().filter_map(Result::transpose).collect()
}

/// Reads a whole file. `after_page` may thin out what has been gathered, or give up with `false`.
pub(super) fn read(
    input: &Input,
    options: &ReadOptions,
    hints: &mut Hints,
    mut after_page: impl FnMut(&mut Extractor) -> bool,
) -> Result<Option<File>> {
    let mut attempt = |hints: &Hints| {
        let mut reader = Reader::open(input, options, hints)?;
        loop {
            let more = reader.advance()?;
            if !after_page(&mut reader.extractor) {
                return Ok(None);
            }
            if !more {
                return finish(reader.extractor, input.found)
                    .map(Some)
                    .map_err(|error| error.in_file(&input.name));
            }
        }
    };
    loop {
        match attempt(hints) {
            Err(ReadError { kind: Refusal::LateKey { column }, .. }) => hints.keys.push(column),
            Err(ReadError { kind: Refusal::LateColumn, .. }) if !hints.survey => hints.survey = true,
            outcome => return outcome,
        }
    }
}

impl Reader {
    pub fn open(input: &Input, options: &ReadOptions, hints: &Hints) -> Result<Self> {
        let open = || {
            let ((mut pages, format), mut page) =
                (cells::open(input, options, hints.survey)?, Page::default());
            let more = pages.fill(&mut page)?;
            page.complete()?;
            let plan = Plan::new(input, format, &page, options, hints)?;
            let (digester, mut digest) = (Digester::new(&plan), Digest::default());
            digest.page = page;
            digester.digest(&mut digest);
            let (first_row, extractor) = (plan.header.body, Extractor::new(plan, options));
            Ok(Self {
                input: input.clone(),
                pages,
                digester,
                batches: [vec![digest], Vec::new()],
                first_row,
                more,
                extractor,
            })
        };
        open().map_err(|error: ReadError| error.in_file(&input.name))
    }

    /// Reads a few pages while the other cores digest the next. Says whether there is more.
    pub fn advance(&mut self) -> Result<bool> {
        self.extractor.options.stop.check()?;
        let Self { pages, digester, batches: [ready, next], first_row, extractor, more, .. } = self;
        let take = || ready.iter().try_for_each(|digest| extractor.take(digest, std::mem::take(first_row)));
        let prepare = || {
            next.resize_with(2 * rayon::current_num_threads().min(8), Digest::default);
            let mut filled = 0;
            while *more
                && filled < next.len()
                && next[..filled].iter().map(|digest| digest.page.bytes()).sum::<usize>() < BATCH_BYTES
            {
                next[filled].page.clear();
                *more = pages.fill(&mut next[filled].page)?;
                filled += 1;
            }
            next.truncate(filled);
            let outcomes: Vec<_> = next
                .par_iter_mut()
                .map(|digest| digest.page.complete().map(|()| digester.digest(digest)))
                .collect();
            outcomes.into_iter().collect::<Result<()>>()
        };
        let (taken, prepared) = rayon::join(take, prepare);
        taken.and(prepared).map_err(|error| error.in_file(&self.input.name))?;
        self.batches.swap(0, 1);
        Ok(!self.batches[0].is_empty())
    }
}
