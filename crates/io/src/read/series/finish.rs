//! Closes the reading of a file: refuses it if too much was lost, and accounts for everything else.

use sensemble_core::Kind;
use sensemble_pipeline::time::{duration_text, middle_step};

use super::builder::SeriesBuilder;
use super::data::{Column, File, stamps};
use super::extract::Extractor;
use super::moments::Moments;
use super::skipped::Skipped;
use super::values::{Tally, Values};
use super::{hourly_means, spelling};
use crate::read::account::{FileAccount, Marker, NO_READINGS, Note, SetAside, counted};
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::layout::{Axis, Plan};
use crate::read::parse::names::{Kept, dotted};

pub fn finish(extractor: Extractor, found: bool) -> Result<File> {
    let Extractor { plan, builders, markers, skipped, rows, moments, options, .. } = extractor;
    let Moments { offsets, clock_changes, unzoned, moved_midnights, .. } = moments;
    let Plan { header, time, shape, mut account, decisions, is_history, .. } = plan;
    let ends_interval = plan.ends_interval || moments.ends_interval;
    let lost = [
        (&skipped.without_time, "no time that can be read", "check that the time is written one way"),
        (&skipped.too_long, "more cells than the header", "check the separator, and quote decimal commas"),
        (&skipped.broken, "broken syntax", "export the file again"),
    ];
    for (tally, fault, fix) in lost.into_iter().filter(|lost| lost.0.count > 0) {
        if rows == 0 || tally.count > 20 + rows / 4 {
            let cause =
                format!("{} with {fault}, the first here{}", counted(tally.count, "row"), quoted(tally));
            return Err(ReadError::new(cause, fix).on_line(tally.line));
        }
        let rows = counted(tally.count, "row");
        account.notes.push(Note::warning(format!("skipped {rows} with {fault}{}", first(tally))));
    }
    if rows == 0 {
        let error =
            ReadError::new("there are no rows of readings under the header", "export it again, with data");
        return Err(error.of_kind(Refusal::NoTable));
    }
    if offsets.is_some() && unzoned.count > 0 {
        let cause = format!("`{}` has no zone, though other stamps have one", unzoned.example);
        return Err(ReadError::new(cause, "name its zone with --time-zone").on_line(unzoned.line));
    }
    let Skipped { comments, headers, summaries, too_short, remarks, .. } = &skipped;
    let harmless = [
        (comments, "comment"),
        (headers, "repeated header"),
        (summaries, "summary row"),
        (remarks, "trailing remark"),
    ];
    for (tally, what) in harmless.into_iter().filter(|pair| pair.0.count > 0) {
        account.notes.push(Note::plain(format!("skipped {}{}", counted(tally.count, what), first(tally))));
    }
    if too_short.count > 0 {
        let (rows, first) = (counted(too_short.count, "short row"), first(too_short));
        account.notes.push(Note::warning(format!("the last cells of {rows} are missing{first}")));
    }
    if moved_midnights.count > 0 {
        let (stamps, first) = (counted(moved_midnights.count, "stamp"), first(&moved_midnights));
        account
            .notes
            .push(Note::warning(format!("{stamps} at midnight read as 24:00, the end of that day{first}")));
    }
    if ends_interval {
        account.notes.push(Note::plain("each stamp is the end of the interval that its readings stand for"));
    }
    account.rows = rows;
    account.missing = markers.met.into_iter().map(|(text, count)| Marker { text, count }).collect();
    let several = builders.len() > 1;
    let mut series = Vec::new();
    for SeriesBuilder { series: mut one, readers, .. } in builders {
        for (column, reader) in one.columns.iter_mut().zip(readers) {
            let name =
                if several { dotted([&one.station, &column.quantity]) } else { column.quantity.clone() };
            let is_padding = !header.named[reader.format.column]
                || (is_history && reader.format.column != shape.values[0]);
            settle(column, reader, name, is_padding, Kept(&options.keep), &mut account);
        }
        one.ends_interval = ends_interval;
        one.sort();
        series.push(one);
    }
    let mut rewritten = spelling::mend(&mut series, &mut account.notes);
    rewritten |= is_history && hourly_means::move_to_start(&mut series, &mut account.notes);
    if !series.iter().flat_map(|series| &series.columns).any(|column| column.summary.count > 0) {
        let fix = "check the separator, or name a column that was set aside with --keep";
        return Err(ReadError::new("no column holds a sensor's readings", fix).of_kind(Refusal::NoTable));
    }
    if time.axis != Axis::Rows {
        account.step = middle_step(&stamps(&series)).map(duration_text);
    }
    if series.iter().any(|series| series.order.falls > 0) {
        account.notes.push(Note::plain("the rows were not in order of time"));
    }
    if let repeats @ 1.. = series.iter().map(|series| series.order.repeats).sum() {
        let text =
            format!("{} repeated, and the readings under one stamp are averaged", counted(repeats, "stamp"));
        let advice = "; if they are of different sensors, give --station-column";
        account.notes.push(if repeats * 5 > rows { Note::warning(text + advice) } else { Note::plain(text) });
    }
    Ok(File {
        found,
        header: header.key(),
        axis: time.axis,
        offsets,
        clock_changes: clock_changes.found,
        series,
        rewritten,
        decisions,
        account,
    })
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
    let Values { unreadable, translated, grouped, marked, censored, rejected, classes, unit, format, .. } =
        reader;
    // A column of words of which a few happen to be `no` or `open` is still a column of words.
    let is_words = column.summary.count == translated.count
        && (unreadable.count > translated.count
            || (unreadable.count > 0 && column.summary.min == column.summary.max));
    column.is_channel = (column.summary.count > 0 && !is_words) || kept.names(&column.quantity);
    if !column.is_channel {
        column.values = Vec::new();
        let reason = match () {
            () if unreadable.count > 0 => "text",
            () if censored.count > 0 => "all beyond a limit",
            () if rejected.count > 0 => "all marked bad",
            () => NO_READINGS,
        };
        account.set_aside.extend(
            (reason != NO_READINGS || !is_padding).then(|| SetAside { column: name, reason: reason.into() }),
        );
        return;
    }
    column.unit = unit.or(column.unit.take());
    if let Some(classes) = classes {
        column.kind = Kind::Classes(classes.into_iter().collect());
    }
    let lost = [(unreadable, "with no number"), (rejected, "marked bad"), (censored, "beyond a limit")];
    for (tally, why) in lost.into_iter().filter(|pair| pair.0.count > 0) {
        let cells = counted(tally.count, "cell");
        account.notes.push(Note::warning(format!("{name}: {cells} {why} read as missing{}", first(&tally))));
    }
    let words = if format.compass { "compass points read as degrees" } else { "states read as 0 and 1" };
    let converted =
        [(translated, words), (grouped, "thousands separators removed"), (marked, "footnote marks removed")];
    for (tally, what) in converted.into_iter().filter(|pair| pair.0.count > 0) {
        account.notes.push(Note::plain(format!("{name}: {what}{}", first(&tally))));
    }
}

fn quoted(tally: &Tally) -> String {
    if tally.example.is_empty() { String::new() } else { format!(": `{}`", tally.example) }
}

fn first(tally: &Tally) -> String {
    format!(" ({}line {}{})", if tally.count > 1 { "first on " } else { "" }, tally.line, quoted(tally))
}
