//! Reads one file from end to end, and accounts for everything in it.

use rayon::prelude::*;

use super::account::{Marker, Note, SetAside, counted};
use super::cells::{self, Page, Pages};
use super::digest::{Digest, Digester};
use super::error::{ReadError, Refusal, Result};
use super::extract::Extractor;
use super::growing::Growing;
use super::input::Input;
use super::names::{Kept, dotted};
use super::options::LayoutDecisions;
use super::plan::{Hints, Plan};
use super::series::{Column, Series};
use super::time::Axis;
use super::values::{Tally, Values};
use super::{FileAccount, Kind, ReadOptions, duration_text, grid, spelling};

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
                return reader.finish().map(Some).map_err(|error| error.in_file(&input.name));
            }
        }
    };
    loop {
        match attempt(hints) {
            Err(ReadError { kind: Refusal::LateKey { column }, .. }) => hints.keys.push(column),
            outcome => return outcome,
        }
    }
}

impl Reader {
    pub fn open(input: &Input, options: &ReadOptions, hints: &Hints) -> Result<Self> {
        let open = || {
            let ((mut pages, format), mut page) = (cells::open(input, options)?, Page::default());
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
        let Self { pages, digester, batches: [ready, next], first_row, extractor, more, .. } = self;
        let take = || ready.iter().try_for_each(|digest| extractor.take(digest, std::mem::take(first_row)));
        let prepare = || {
            next.resize_with(2 * rayon::current_num_threads().min(8), Digest::default);
            let mut filled = 0;
            while *more && filled < next.len() {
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

    fn finish(self) -> Result<File> {
        let Extractor { plan, growing, markers, skipped, rows, offsets, unzoned, options, .. } =
            self.extractor;
        let Plan { header, time, mut account, decisions, .. } = plan;
        let lost = [
            (
                &skipped.without_time,
                "no time that can be read",
                "check that the time is written one way throughout",
            ),
            (
                &skipped.too_long,
                "more cells than the header",
                "check the separator, and that decimal commas are quoted",
            ),
            (&skipped.broken, "broken syntax", "export the file again"),
        ];
        for (tally, fault, fix) in lost.into_iter().filter(|lost| lost.0.count > 0) {
            if rows == 0 || tally.count > 20 + rows / 4 {
                let cause =
                    format!("{} with {fault}, the first here{}", counted(tally.count, "row"), quoted(tally));
                return Err(ReadError::new(cause, fix).on_line(tally.line));
            }
            account.notes.push(Note::warning(format!(
                "skipped {} with {fault}{}",
                counted(tally.count, "row"),
                first(tally)
            )));
        }
        if rows == 0 {
            let error = ReadError::new(
                "there are no rows of readings under the header",
                "export it again, with data",
            );
            return Err(error.of_kind(Refusal::NoTable));
        }
        if offsets.is_some() && unzoned.count > 0 {
            let cause = format!("`{}` has no zone, though other stamps have one", unzoned.example);
            return Err(ReadError::new(cause, "name its zone with --time-zone").on_line(unzoned.line));
        }
        for (tally, what) in [
            (&skipped.comments, "comment"),
            (&skipped.headers, "repeated header"),
            (&skipped.summaries, "summary row"),
        ] {
            account.notes.extend(
                (tally.count > 0)
                    .then(|| Note::plain(format!("skipped {}{}", counted(tally.count, what), first(tally)))),
            );
        }
        if skipped.too_short.count > 0 {
            let short = &skipped.too_short;
            account.notes.push(Note::warning(format!(
                "the last cells of {} are missing{}",
                counted(short.count, "short row"),
                first(short)
            )));
        }
        account.rows = rows;
        account.missing = markers.met.into_iter().map(|(text, count)| Marker { text, count }).collect();
        let several = growing.len() > 1;
        let mut series = Vec::new();
        for Growing { series: mut one, readers, .. } in growing {
            for (column, reader) in one.columns.iter_mut().zip(readers) {
                let name =
                    if several { dotted([&one.station, &column.quantity]) } else { column.quantity.clone() };
                let is_padding = !header.named[reader.column];
                settle(column, reader, name, is_padding, Kept(&options.keep), &mut account);
            }
            one.sort();
            series.push(one);
        }
        let respelled = spelling::mend(&mut series, &mut account.notes);
        if !series.iter().flat_map(|series| &series.columns).any(|column| column.summary.count > 0) {
            let fix = "check the separator, or name a column that was set aside with --keep";
            return Err(ReadError::new("no column holds a sensor's readings", fix).of_kind(Refusal::NoTable));
        }
        if time.axis != Axis::Rows {
            account.step = grid::middle_step(&series).map(duration_text);
        }
        if series.iter().any(|series| series.course.falls > 0) {
            account.notes.push(Note::plain("the rows were not in order of time"));
        }
        if let repeats @ 1.. = series.iter().map(|series| series.course.repeats).sum() {
            let text = format!(
                "{} repeated, and the readings under one stamp are averaged",
                counted(repeats, "stamp")
            );
            let advice = "; if they are of different sensors, give --station-column";
            account.notes.push(if repeats * 5 > rows {
                Note::warning(text + advice)
            } else {
                Note::plain(text)
            });
        }
        Ok(File {
            found: self.input.found,
            header: header.key(),
            axis: time.axis,
            offsets,
            series,
            respelled,
            decisions,
            account,
        })
    }
}

/// Decides whether a column becomes a channel, and tells what was done to its cells.
fn settle(
    column: &mut Column,
    reader: Values,
    name: String,
    is_padding: bool,
    kept: Kept,
    account: &mut FileAccount,
) {
    let Values { unreadable, translated, grouped, classes, unit, compass, .. } = reader;
    // A column of words of which a few happen to be `no` or `open` is still a column of words.
    let is_words = column.summary.count == translated.count && unreadable.count > translated.count;
    column.is_channel = (column.summary.count > 0 && !is_words) || kept.names(&column.quantity);
    if !column.is_channel {
        column.values = Vec::new();
        let reason = if unreadable.count > 0 { "text" } else { "no readings" };
        account.set_aside.extend(
            (unreadable.count > 0 || !is_padding).then(|| SetAside { column: name, reason: reason.into() }),
        );
        return;
    }
    column.unit =
        unit.or(column.unit.take()).or_else(|| (column.kind == Kind::Direction).then(|| "°".into()));
    if let Some(classes) = classes {
        column.kind = Kind::Classes(classes.into_iter().collect());
    }
    if unreadable.count > 0 {
        let cells = counted(unreadable.count, "cell");
        account.notes.push(Note::warning(format!(
            "{name}: {cells} with no number read as missing{}",
            first(&unreadable)
        )));
    }
    if translated.count > 0 {
        let what = if compass { "compass points read as degrees" } else { "states read as 0 and 1" };
        account.notes.push(Note::plain(format!("{name}: {what}{}", first(&translated))));
    }
    if grouped.count > 0 {
        account.notes.push(Note::plain(format!("{name}: thousands separators removed{}", first(&grouped))));
    }
}

fn quoted(tally: &Tally) -> String {
    if tally.example.is_empty() { String::new() } else { format!(": `{}`", tally.example) }
}

fn first(tally: &Tally) -> String {
    format!(" ({}line {}{})", if tally.count > 1 { "first on " } else { "" }, tally.line, quoted(tally))
}
