//! InfluxDB line protocol, `measurement,tag=value field=value timestamp`, as a long table.

use std::borrow::Cow;

use super::text::{Text, has_content};
use super::{Cell, Format, Opened, Page, Pages};
use crate::read::error::Result;

pub(super) fn fits(head: &str) -> bool {
    let lines = head.split(['\n', '\r']).map(str::trim).filter(|line| has_content(line));
    let verdicts: Vec<bool> = lines.take(20).map(|line| push_point(line, 0, &mut Page::default())).collect();
    verdicts.iter().filter(|&&sound| sound).count() * 2 > verdicts.len()
}

pub(super) fn open(text: Text) -> Opened {
    let format = Format { description: "InfluxDB line protocol".into(), named: true, ..Format::default() };
    (Box::new(LineProtocol { text, named: false }), format)
}

struct LineProtocol {
    text: Text,
    named: bool,
}

impl Pages for LineProtocol {
    fn fill(&mut self, page: &mut Page) -> Result<bool> {
        if !std::mem::replace(&mut self.named, true) {
            for name in ["timestamp", "_tags", "_measurement", "_field", "_value"] {
                page.push(Cell::Text(name));
            }
            page.end_row(0);
        }
        let lines = self.text.take_lines(page)?;
        page.defer_records(lines, |line, number, page| Ok(push_point(line.trim(), number, page)));
        self.text.refill()
    }
}

/// Pushes one row for each field, or nothing if the line is no point.
fn push_point(line: &str, number: u64, page: &mut Page) -> bool {
    let Some(Point { measurement, tags, fields, time }) = Point::parse(line) else { return false };
    for (field, value) in fields {
        for text in [time, &tags, &measurement, &field, &value] {
            page.push(Cell::Text(text));
        }
        page.end_row(number);
    }
    true
}

/// One line of InfluxDB line protocol.
pub struct Point<'a> {
    /// What was measured.
    pub measurement: Cow<'a, str>,
    /// Their values in the order of their keys, joined by dots.
    pub tags: String,
    /// Keys and values.
    pub fields: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    /// A whole number, or nothing.
    pub time: &'a str,
}

impl<'a> Point<'a> {
    /// Takes a line apart, unless it is no point.
    pub fn parse(mut rest: &'a str) -> Option<Self> {
        let measurement = take(&mut rest, b", ");
        let mut tags = Vec::new();
        while skip(&mut rest, ',') {
            let key = take(&mut rest, b"=, ");
            skip(&mut rest, '=').then_some(())?;
            tags.push((key, take(&mut rest, b", ")));
        }
        tags.sort();
        let mut fields = Vec::new();
        while skip(&mut rest, if fields.is_empty() { ' ' } else { ',' }) {
            rest = rest.trim_start();
            let key = take(&mut rest, b"=, ");
            skip(&mut rest, '=').then_some(())?;
            fields.push((key, field_value(&mut rest)?));
        }
        let time = rest.trim();
        let sound = !fields.is_empty() && (time.is_empty() || time.parse::<i64>().is_ok());
        let tags = tags.into_iter().map(|tag| tag.1).collect::<Vec<_>>().join(".");
        sound.then_some(Self { measurement, tags, fields, time })
    }
}

fn field_value<'a>(rest: &mut &'a str) -> Option<Cow<'a, str>> {
    if skip(rest, '"') {
        let text = take(rest, b"\"");
        return skip(rest, '"').then_some(text);
    }
    let value;
    (value, *rest) = rest.split_at(rest.find([',', ' ']).unwrap_or(rest.len()));
    match value {
        "t" | "T" | "true" | "True" | "TRUE" => Some("true".into()),
        "f" | "F" | "false" | "False" | "FALSE" => Some("false".into()),
        _ => Some(value.trim_end_matches(['i', 'u']))
            .filter(|number| number.parse::<f64>().is_ok())
            .map(Cow::from),
    }
}

fn skip(rest: &mut &str, mark: char) -> bool {
    rest.strip_prefix(mark).map(|after| *rest = after).is_some()
}

/// The text up to the first of `stops` that no backslash escapes.
fn take<'a>(rest: &mut &'a str, stops: &[u8]) -> Cow<'a, str> {
    let (bytes, mut end, mut unescaped, mut from) = (rest.as_bytes(), 0, String::new(), 0);
    while end < bytes.len() && !stops.contains(&bytes[end]) {
        if bytes[end] == b'\\'
            && bytes.get(end + 1).is_some_and(|next| stops.contains(next) || b"\\=".contains(next))
        {
            unescaped.push_str(&rest[from..end]);
            end += 1;
            from = end;
        }
        end += 1;
    }
    let last = &rest[from..end];
    *rest = &rest[end..];
    if from == 0 { last.into() } else { (unescaped + last).into() }
}
