//! Columns of fixed width, in which a cell may be blank and a name may have a space in it.

use std::ops::Range;

use super::text::has_content;

/// The lines that show where the columns are.
const SAMPLE: usize = 100;

/// The places in a line, in characters, that each column's values take.
pub(super) struct Columns(Vec<Range<usize>>);

/// A run of characters between spaces.
struct Word {
    bytes: Range<usize>,
    place: Range<usize>,
}

impl Columns {
    /// `None` unless the last lines of `head` keep their values under each other.
    pub fn of(head: &str) -> Option<Self> {
        let lines = head.rsplit(['\n', '\r']).skip(1).filter(|line| has_content(line));
        let lines = lines.take(SAMPLE).map(|line| (line, words(line)));
        let is_readings = |(line, words): &(&str, Vec<Word>)| {
            words.iter().filter(|word| !is_name(&line[word.bytes.clone()])).count() * 2 > words.len()
        };
        let rows: Vec<Vec<Word>> = lines.filter(is_readings).map(|pair| pair.1).collect();
        let is_common =
            |&width: &usize| rows.iter().filter(|row| row.len() == width).count() * 5 > rows.len();
        let width = rows.iter().map(Vec::len).filter(is_common).max()?;
        let span = |column: usize| {
            let places = rows.iter().filter(|row| row.len() == width).map(|row| row[column].place.clone());
            places.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
        };
        let spans: Vec<Range<usize>> = (0..width).filter_map(span).collect();
        spans.windows(2).all(|pair| pair[0].end < pair[1].start).then_some(Self(spans))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The bytes of each cell, by where the line's words stand. `None` if they do not keep to the columns.
    pub fn cells(&self, line: &str) -> Option<Vec<Range<usize>>> {
        // Prose has single spaces.
        if !line.trim_end().contains("  ") || line.contains(['\t', '"']) || !has_content(line) {
            return None;
        }
        let mut cells: Vec<Range<usize>> = Vec::new();
        for Word { bytes, place } in words(line) {
            let overlap =
                |span: &Range<usize>| span.end.min(place.end) as isize - span.start.max(place.start) as isize;
            let column = (0..self.len()).max_by_key(|&column| overlap(&self.0[column]))?;
            let is_taken = column < cells.len();
            match cells.last_mut() {
                Some(last) if is_taken && last.end + 1 == bytes.start && is_name(&line[last.clone()]) => {
                    last.end = bytes.end
                }
                _ if is_taken && place.start < self.0[self.len() - 1].end => return None,
                _ => {
                    cells.resize(cells.len().max(column), 0..0);
                    cells.push(bytes);
                }
            }
        }
        Some(cells)
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(char::is_alphabetic)
}

fn words(line: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    for (place, (at, letter)) in line.char_indices().enumerate().filter(|(_, (_, letter))| *letter > ' ') {
        let end = at + letter.len_utf8();
        match words.last_mut().filter(|word| word.bytes.end == at) {
            Some(word) => (word.bytes.end, word.place.end) = (end, place + 1),
            None => words.push(Word { bytes: at..end, place: place..place + 1 }),
        }
    }
    words
}
