//! A JSON value as its leaves, each under the keys that lead to it.

use std::fmt::{self, Write};

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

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
            self.path.push('.');
            self.path.push_str(&key);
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
