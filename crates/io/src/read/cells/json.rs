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
            let mut flatten = |line: &str| {
                page.abandon_row();
                page.pad(if surveying { 0 } else { keys.len() });
                path.clear();
                let mut json = serde_json::Deserializer::from_str(line);
                let mut flatten = Flatten { path: &mut path, keys, page: (!surveying).then_some(page) };
                flatten.deserialize(&mut json).and_then(|()| json.end()).is_ok()
            };
            // Python writes numbers that JSON does not have.
            let nulled = || {
                ["NaN", "-Infinity", "Infinity"]
                    .iter()
                    .fold(line.to_owned(), |line, word| line.replace(word, "null"))
            };
            let sound = line.starts_with('{') && (flatten(line) || flatten(&nulled()));
            COLUMNS.check(keys.len()).map_err(|error| error.on_line(number))?;
            if sound {
                page.end_row(number);
            }
            Ok(sound)
        })
    }
}

/// Puts each leaf of a value in its key's column or, with no page, only notes the key.
struct Flatten<'a> {
    path: &'a mut String,
    keys: &'a mut IndexSet<String>,
    page: Option<&'a mut Page>,
}

impl Flatten<'_> {
    fn leaf<E>(&mut self, push: impl FnOnce(&mut Page)) -> Result<(), E> {
        let key = self.path.strip_prefix('.').unwrap_or_default();
        match (self.keys.get_index_of(key), &mut self.page) {
            (Some(column), Some(page)) => {
                push(page);
                page.place(column);
            }
            (None, None) => _ = self.keys.insert(key.into()),
            _ => {}
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Flatten<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

/// A key, borrowed from the line unless it has escapes.
#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] std::borrow::Cow<'a, str>);

impl<'de> Visitor<'de> for &mut Flatten<'_> {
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
        self.leaf(|page| page.push(Cell::Number(number)))
    }

    fn visit_i64<E>(self, integer: i64) -> Result<(), E> {
        self.leaf(|page| page.push_integer(integer.into()))
    }

    fn visit_u64<E>(self, integer: u64) -> Result<(), E> {
        self.leaf(|page| page.push_integer(integer.into()))
    }

    fn visit_bool<E>(self, truth: bool) -> Result<(), E> {
        self.leaf(|page| page.push(Cell::Text(if truth { "true" } else { "false" })))
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.leaf(|page| page.push(Cell::Text(text)))
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.leaf(|page| page.push(Cell::EMPTY))
    }
}
