//! A name as lower-case words, to look up in lists.

use alloc::{string::String, vec::Vec};

/// The words of a name: `WindDir_avg` is `wind`, `dir`, `avg`. A list is words with spaces between them.
#[derive(Clone, Debug)]
pub struct Words {
    /// In the name's order.
    pub words: Vec<String>,
    /// The same with nothing between them.
    pub joined: String,
}

impl Words {
    /// Splits at anything but letters and digits, and before a capital that follows a small letter.
    pub fn new(name: &str) -> Self {
        let mut spaced = String::new();
        let mut after_lower = false;
        for letter in name.chars() {
            if letter.is_uppercase() && after_lower {
                spaced.push(' ');
            }
            after_lower = letter.is_lowercase();
            spaced.extend(if letter.is_alphanumeric() { letter } else { ' ' }.to_lowercase());
        }
        let words: Vec<String> = spaced.split_whitespace().map(String::from).collect();
        Self { joined: words.concat(), words }
    }

    /// Whether the whole name is one of the words in `list`, however it is spaced.
    pub fn is(&self, list: &str) -> bool {
        listed(list, &self.joined)
    }

    /// Whether any of its words is in `list`.
    pub fn has(&self, list: &str) -> bool {
        self.words.iter().any(|word| listed(list, word))
    }

    /// The same for what comes before a word's first digit, as `dir` does in `dir78m`.
    pub fn has_stem(&self, list: &str) -> bool {
        self.words
            .iter()
            .filter_map(|word| word.split(char::is_numeric).next())
            .any(|stem| listed(list, stem))
    }

    /// Whether anything in `list` occurs in it, also within a word or across two.
    pub fn contains(&self, list: &str) -> bool {
        list.split(' ').any(|part| self.joined.contains(part))
    }

    /// Whether its last word is in `list`.
    pub fn ends_with(&self, list: &str) -> bool {
        self.words.last().is_some_and(|word| listed(list, word))
    }

    /// Whether it has no word outside `lists`.
    pub fn has_only(&self, lists: &[&str]) -> bool {
        !self.words.is_empty() && self.words.iter().all(|word| lists.iter().any(|list| listed(list, word)))
    }
}

pub(crate) fn listed(list: &str, word: &str) -> bool {
    !word.is_empty() && list.contains(word) && list.split(' ').any(|listed| listed == word)
}
