//! Reads one file from end to end.

use rayon::prelude::*;

use super::data::File;
use super::extract::Extractor;
use super::finish::finish;
use super::parsed::{PageParser, ParsedPage};
use crate::read::account::Note;
use crate::read::cells::{self, Page, Pages, input::Input};
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::layout::{Hints, Plan, sections};
use crate::read::options::ReadOptions;

/// Very wide tables have very large pages, of which only so much is read ahead.
const BATCH_BYTES: usize = 8 << 20;

/// A file that is being read, a page at a time.
pub struct Reader {
    input: Input,
    pages: Box<dyn Pages>,
    parser: PageParser,
    /// The pages to read next, and those that are made ready meanwhile.
    batches: [Vec<ParsedPage>; 2],
    first_row: usize,
    more: bool,
    pub extractor: Extractor,
}

/// Reads a file into memory: as one table, or as several if they stand side by side or under each other.
pub fn read_whole(input: &Input, options: &ReadOptions, hints: Hints) -> Result<Vec<File>> {
    let read_part = |part| read_file(input, options, &mut Hints { part, ..hints.clone() }, |_| true);
    let files = match read_part(None) {
        Err(ReadError { kind: Refusal::SideBySide { width, count }, .. }) => {
            (0..count).into_par_iter().map(|part| read_part(Some(part * width..(part + 1) * width))).collect()
        }
        Err(ReadError { kind: Refusal::NewHeader { time }, .. }) if input.lines.is_none() => {
            return read_sections(input, &time, options, &hints);
        }
        whole => vec![whole],
    };
    files.into_iter().filter_map(Result::transpose).collect()
}

/// Reads the table under each different header. A header with no rows under it does no harm.
fn read_sections(input: &Input, time: &str, options: &ReadOptions, hints: &Hints) -> Result<Vec<File>> {
    let sections = sections(input, time, options).map_err(|error| error.in_file(&input.name))?;
    let outcomes: Vec<_> =
        sections.par_iter().map(|section| read_whole(section, options, hints.clone())).collect();
    let has_table = outcomes.iter().any(Result::is_ok);
    let (mut files, mut notes) = (Vec::new(), Vec::new());
    for outcome in outcomes {
        match outcome {
            Err(error) if has_table && error.kind == Refusal::NoTable => {
                notes.push(Note::warning(format!("left out one of its tables: {}", error.cause)))
            }
            outcome => files.extend(outcome?),
        }
    }
    files.iter_mut().take(1).for_each(|file| file.account.notes.append(&mut notes));
    Ok(files)
}

/// Reads a whole file. `after_page` may thin out what has been gathered, or give up with `false`.
pub fn read_file(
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
            let (parser, mut parsed) = (PageParser::new(&plan), ParsedPage::default());
            parsed.page = page;
            parser.parse(&mut parsed);
            let (first_row, extractor) = (plan.header.body, Extractor::new(plan, options));
            let batches = [vec![parsed], Vec::new()];
            Ok(Self { input: input.clone(), pages, parser, batches, first_row, more, extractor })
        };
        open().map_err(|error: ReadError| error.in_file(&input.name))
    }

    /// Reads a few pages while the other cores parse the next. Says whether there is more.
    pub fn advance(&mut self) -> Result<bool> {
        self.extractor.options.stop.check()?;
        let Self { pages, parser, batches: [ready, next], first_row, extractor, more, .. } = self;
        let take = || ready.iter().try_for_each(|parsed| extractor.take(parsed, std::mem::take(first_row)));
        let prepare = || {
            next.resize_with(2 * rayon::current_num_threads().min(8), ParsedPage::default);
            let mut filled = 0;
            while *more
                && filled < next.len()
                && next[..filled].iter().map(|parsed| parsed.page.bytes()).sum::<usize>() < BATCH_BYTES
            {
                next[filled].page.clear();
                *more = pages.fill(&mut next[filled].page)?;
                filled += 1;
            }
            next.truncate(filled);
            let outcomes: Vec<_> = next
                .par_iter_mut()
                .map(|parsed| parsed.page.complete().map(|()| parser.parse(parsed)))
                .collect();
            outcomes.into_iter().collect::<Result<()>>()
        };
        let (taken, prepared) = rayon::join(take, prepare);
        taken.and(prepared).map_err(|error| error.in_file(&self.input.name))?;
        self.batches.swap(0, 1);
        Ok(!self.batches[0].is_empty())
    }
}
