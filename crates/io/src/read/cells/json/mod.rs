//! JSON with an object for each row: on a line of its own, or in an array.
//! Nested keys become columns such as `air.temperature`.

mod flatten;

use std::sync::Arc;

pub use flatten::{Leaf, flatten, nulled};
use indexmap::IndexSet;

use super::text::{Record, Text, has_content};
use super::{Cell, Format, Opened, Page, Pages};
use crate::Stop;
use crate::read::cells::input::Input;
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::limits::COLUMNS;

type Keys = IndexSet<String, foldhash::fast::RandomState>;

pub(super) fn fits(head: &str) -> bool {
    let mut first = content(head).flat_map(str::chars).filter(|letter| !letter.is_whitespace());
    matches!((first.next(), first.next()), (Some('{'), Some('"')) | (Some('['), Some('{')))
}

fn content(head: &str) -> impl Iterator<Item = &str> {
    head.split(['\n', '\r']).filter(|line| has_content(line)).map(str::trim)
}

/// The columns are the keys on the first page or, if one has turned up later, those of the `whole` file.
pub(super) fn open(input: &Input, mut text: Text, whole: bool, stop: &Stop) -> Result<Opened> {
    let spread = content(&text.pending).next().is_some_and(|first| first == "{" || first.starts_with('['));
    let (mut keys, mut page, mut path) = (Keys::default(), Page::default(), String::new());
    let (mut rows, mut sound, mut more) = (0, 0, true);
    while more && (whole || rows == 0) {
        stop.check()?;
        page.clear();
        let records = take(&mut text, spread, &mut page)?;
        for (range, line) in &records {
            let mut note = |json: &str| {
                flatten(json, &mut path, |key, _| _ = keys.contains(key) || keys.insert(key.into()))
            };
            sound += usize::from(object(&page.source[range.clone()], &mut note));
            COLUMNS.check(keys.len()).map_err(|error| error.on_line(*line))?;
        }
        (rows, more) = (rows + records.len(), text.refill()?);
    }
    let holds_list = || keys.iter().any(|key| key.split('.').skip(1).any(|part| part.parse::<u64>().is_ok()));
    if sound * 2 <= rows || (rows == 1 && !more && holds_list()) {
        let cause = "this JSON does not have an object for each row";
        let fix = "take out the list of rows, for instance with jq .data, or save it with orient='records' in pandas";
        return Err(ReadError::new(cause, fix).of_kind(Refusal::NoTable));
    }
    let pages = Json { text: Text::open(input)?, spread, keys: keys.into(), named: false };
    let description = if spread { "JSON" } else { "JSON Lines" }.into();
    Ok((Box::new(pages), Format { description, named: true, ..Format::default() }))
}

struct Json {
    text: Text,
    /// Whether objects and lines need not go together.
    spread: bool,
    keys: Arc<Keys>,
    /// Whether the header has been given.
    named: bool,
}

impl Pages for Json {
    fn fill(&mut self, page: &mut Page) -> Result<bool> {
        if !std::mem::replace(&mut self.named, true) {
            self.keys.iter().for_each(|key| page.push(Cell::Text(key)));
            page.end_row(0);
        }
        let (records, keys, mut path) =
            (take(&mut self.text, self.spread, page)?, self.keys.clone(), String::new());
        page.defer_records(records, move |record, line, page| {
            let mut is_new = false;
            let sound = object(record, |json| {
                page.abandon_row();
                page.pad(keys.len());
                // Keys mostly come in one order, so the next is tried before any hashing.
                let mut next = 0;
                flatten(json, &mut path, |key, leaf| {
                    let guess = keys.get_index(next).filter(|guess| *guess == key).map(|_| next);
                    let Some(column) = guess.or_else(|| keys.get_index_of(key)) else { return is_new = true };
                    page.place(column, cell(leaf, &mut String::new()));
                    next = column + 1;
                })
            });
            if sound && is_new {
                let error = ReadError::new("it changed while it was read", "read it again").on_line(line);
                return Err(error.of_kind(Refusal::LateColumn));
            }
            if sound {
                page.end_row(line);
            }
            Ok(sound)
        });
        self.text.refill()
    }
}

/// Whether `parse` can read a record as an object, as it stands or without the numbers that JSON does not have.
fn object(record: &str, mut parse: impl FnMut(&str) -> bool) -> bool {
    let record = record.trim().trim_end_matches(',');
    record.starts_with('{') && (parse(record) || parse(&nulled(record)))
}

fn take(text: &mut Text, spread: bool, page: &mut Page) -> Result<Vec<Record>> {
    if spread { text.take_records(page, outermost_objects) } else { text.take_lines(page) }
}

/// Finds them by their braces alone, so that a fault within one spares the others.
fn outermost_objects(text: &str, ended: bool, line: &mut u64) -> (Vec<Record>, usize) {
    let (mut records, mut depth, mut quoted, mut escaped) = (Vec::new(), 0, false, false);
    let mut open = (0, *line);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' => (*line, quoted) = (*line + 1, false),
            _ if std::mem::take(&mut escaped) => {}
            b'\\' => escaped = quoted,
            b'"' => quoted = !quoted,
            b'{' if !quoted => {
                open = if depth == 0 { (at, *line) } else { open };
                depth += 1;
            }
            b'}' if !quoted && depth > 0 => {
                depth -= 1;
                records.extend((depth == 0).then_some((open.0..at + 1, open.1)));
            }
            _ => {}
        }
    }
    if depth > 0 && !ended {
        *line = open.1;
        return (records, open.0);
    }
    records.extend((depth > 0).then_some((open.0..text.len(), open.1)));
    (records, text.len())
}

#[inline]
fn cell<'a>(leaf: Leaf<'a>, digits: &'a mut String) -> Cell<'a> {
    match leaf {
        Leaf::Number(number) => Cell::Number(number),
        Leaf::Integer(integer) => Cell::integer(integer, digits),
        Leaf::Text(text) => Cell::Text(text),
        Leaf::Null => Cell::EMPTY,
    }
}
