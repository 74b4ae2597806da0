//! JSON Lines: one object a row. Nested keys become columns such as `air.temperature`.

use std::fmt::{self, Write};

use indexmap::IndexSet;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::text::{Text, has_content};
use super::{Cell, Format, Opened, Page, Pages};
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::input::Input;
use crate::read::limits::COLUMNS;

pub(super) fn fits(head: &str) -> bool {
    let mut first = head
        .lines()
        .filter(|line| has_content(line))
        .flat_map(str::chars)
        .filter(|letter| !letter.is_whitespace());
    matches!((first.next(), first.next()), (Some('{'), Some('"')) | (Some('['), Some('{')))
}

/// Reads the file once for its keys, since one may first appear on the last line.
pub(super) fn open(input: &Input, text: Text) -> Result<Opened> {
    let mut survey = Json { text, keys: IndexSet::new(), surveying: true, named: true };
    let (mut page, mut rows, mut broken) = (Page::default(), 0, 0);
    let mut more = true;
    while more {
        page.clear();
        more = survey.fill(&mut page)?;
        (rows, broken) = (rows + page.len(), broken + page.broken.len());
    }
    if rows <= broken {
        let cause = "this JSON does not have one object on each line";
        let fix = "write it as JSON Lines, for instance with jq -c '.[]'";
        return Err(ReadError::new(cause, fix).of_kind(Refusal::NoTable));
    }
    let pages = Json { text: Text::open(input)?, keys: survey.keys, surveying: false, named: false };
    Ok((Box::new(pages), Format { description: "JSON Lines".into(), named: true, decimal_comma: None }))
}

struct Json {
    text: Text,
    keys: IndexSet<String>,
    surveying: bool,
    /// Whether the header has been given.
    named: bool,
}

impl Pages for Json {
    fn fill(&mut self, page: &mut Page) -> Result<bool> {
        if !std::mem::replace(&mut self.named, true) {
            self.keys.iter().for_each(|key| page.push(Cell::Text(key)));
            page.end_row(0);
        }
        let (keys, surveying, mut path) = (&mut self.keys, self.surveying, String::new());
        self.text.take_lines(page, |line, number, page| {
            // An array with one object on each line will do as well.
            let line = line.trim_start_matches('[').trim_end_matches([',', ']']);
            if line.is_empty() {
                return Ok(true);
            }
            let mut place = |line: &str| {
                page.abandon_row();
                page.pad(if surveying { 0 } else { keys.len() });
                flatten(line, &mut path, |key, leaf| match keys.get_index_of(key) {
                    Some(column) if !surveying => {
                        push(leaf, page);
                        page.place(column);
                    }
                    None if surveying => _ = keys.insert(key.into()),
                    _ => {}
                })
            };
            let sound = line.starts_with('{') && (place(line) || place(&nulled(line)));
            COLUMNS.check(keys.len()).map_err(|error| error.on_line(number))?;
            if sound {
                page.end_row(number);
            }
            Ok(sound)
        })
    }
}

fn push(leaf: Leaf, page: &mut Page) {
    match leaf {
        Leaf::Number(number) => page.push(Cell::Number(number)),
        Leaf::Integer(integer) => page.push_integer(integer),
        Leaf::Text(text) => page.push(Cell::Text(text)),
        Leaf::Null => page.push(Cell::EMPTY),
    }
}

/// A JSON value that holds no other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaf<'a> {
    /// A number with a fraction or an exponent.
    Number(f64),
    /// A whole number, with all its digits.
    Integer(i128),
    /// A string, `true` or `false`.
    Text(&'a str),
    /// `null`.
    Null,
}

/// Gives `take` each leaf with its keys joined by dots, and says whether `json` was sound. `path` is scratch.
pub fn flatten(json: &str, path: &mut String, take: impl FnMut(&str, Leaf)) -> bool {
    path.clear();
    let mut json = serde_json::Deserializer::from_str(json);
    (&mut Flatten { path, take }).deserialize(&mut json).and_then(|()| json.end()).is_ok()
}

/// `json` with `null` for the numbers that Python writes and JSON does not have.
pub fn nulled(json: &str) -> String {
    ["NaN", "-Infinity", "Infinity"].iter().fold(json.to_owned(), |json, word| json.replace(word, "null"))
}

struct Flatten<'a, F> {
    path: &'a mut String,
    take: F,
}

impl<F: FnMut(&str, Leaf)> Flatten<'_, F> {
    fn leaf<E>(&mut self, leaf: Leaf) -> Result<(), E> {
        (self.take)(self.path.strip_prefix('.').unwrap_or_default(), leaf);
        Ok(())
    }
}

impl<'de, F: FnMut(&str, Leaf)> DeserializeSeed<'de> for &mut Flatten<'_, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

/// A key, borrowed from the line unless it has escapes.
#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] std::borrow::Cow<'a, str>);

impl<'de, F: FnMut(&str, Leaf)> Visitor<'de> for &mut Flatten<'_, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let parent = self.path.len();
        while let Some(Key(key)) = map.next_key()? {
            self.path.extend([".", &key]);
            map.next_value_seed(&mut *self)?;
            self.path.truncate(parent);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let parent = self.path.len();
        for index in 0.. {
            let _ = write!(self.path, ".{index}");
            let item = items.next_element_seed(&mut *self)?;
            self.path.truncate(parent);
            if item.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn visit_f64<E>(self, number: f64) -> Result<(), E> {
        self.leaf(Leaf::Number(number))
    }

    fn visit_i64<E>(self, integer: i64) -> Result<(), E> {
        self.leaf(Leaf::Integer(integer.into()))
    }

    fn visit_u64<E>(self, integer: u64) -> Result<(), E> {
        self.leaf(Leaf::Integer(integer.into()))
    }

    fn visit_bool<E>(self, truth: bool) -> Result<(), E> {
        self.leaf(Leaf::Text(if truth { "true" } else { "false" }))
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.leaf(Leaf::Text(text))
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.leaf(Leaf::Null)
    }
}
