//! Finds the columns that say whose row this is: by their names, or because they tell apart rows with one stamp.

use super::evidence::Evidence;
use crate::read::parse::names::Name;
use std::collections::HashMap;

impl Evidence<'_> {
    /// `known` are taken first. `value` is the column called `value` or the like.
    pub fn keys(&self, free: &[usize], known: &[String], value: Option<usize>) -> Vec<usize> {
        let mut keys = Keys { evidence: self, columns: Vec::new(), groups: vec![0; self.rows.len()] };
        for name in known.iter().chain(&self.earlier.keys) {
            if let Some(&column) = free.iter().find(|&&column| self.header.names[column] == *name) {
                keys.add(column);
            }
        }
        let influx = self.header.names.iter().any(|name| name == "_field");
        for &column in free
            .iter()
            .filter(|&&column| ["_tags", "_measurement", "_field"].contains(&&*self.header.names[column]))
        {
            keys.add(column);
        }
        let is_free = |&column: &usize| {
            let name = &self.names[column];
            let other_part = Some(column) == value || name.is_unit() || name.is("result table status");
            !other_part && self.could_be_key(column)
        };
        let (words, numbers): (Vec<usize>, Vec<usize>) =
            free.iter().copied().filter(is_free).partition(|&column| self.looks[column].is_text());
        let whole: Vec<usize> = numbers.into_iter().filter(|&column| self.is_whole(column)).collect();
        let repeats = |column: usize| self.variety(column) * 2 <= self.rows.len();
        for &column in words.iter().filter(|&&column| self.names[column].is_quantity()) {
            keys.add_unless_implied(column, Name::is_quantity);
        }
        for &column in words.iter().chain(&whole) {
            let (name, is_text) = (&self.names[column], self.looks[column].is_text());
            let suggested =
                if name.is_id() { repeats(column) } else { is_text && (name.is_station() || influx) };
            if influx && self.is_section && !self.header.names[column].starts_with('_') {
                keys.add(column);
            } else if name.is_surely_station() || suggested {
                keys.add_unless_implied(column, |name| !name.is_quantity());
            }
        }
        keys.separate_repeated_stamps(&words, &whole);
        // Sensors with clocks of their own repeat no stamps, but a lone `value` has to be of something.
        if keys.columns.is_empty()
            && value.is_some()
            && free.iter().filter(|&&column| self.looks[column].numbers > 0).count() == 1
        {
            keys.columns.extend(words.iter().find(|&&column| {
                self.names[column].is_label() || (repeats(column) && keys.alternates(column))
            }));
        }
        keys.columns
    }

    fn variety(&self, column: usize) -> usize {
        count(&groups(self.rows.iter().map(|row| row.get(column).text())))
    }
}

/// The keys chosen so far, and the group into which they put each row of the sample.
struct Keys<'a> {
    evidence: &'a Evidence<'a>,
    columns: Vec<usize>,
    groups: Vec<usize>,
}

impl Keys<'_> {
    fn refined(&self, coarse: &[usize], column: usize) -> Vec<usize> {
        groups(coarse.iter().zip(self.evidence.rows).map(|(group, row)| (*group, row.get(column).text())))
    }

    fn add(&mut self, column: usize) {
        if !self.columns.contains(&column) {
            self.groups = self.refined(&self.groups, column);
            self.columns.push(column);
        }
    }

    /// A station's number adds nothing to its name. The first key of a kind is always taken.
    fn add_unless_implied(&mut self, column: usize, same_kind: impl Fn(&Name) -> bool) {
        let is_first = !self.columns.iter().any(|&key| same_kind(&self.evidence.names[key]));
        if is_first || count(&self.refined(&self.groups, column)) > count(&self.groups) {
            self.add(column);
        }
    }

    /// Where many stamps repeat, adds the labels that tell their rows apart, whatever they are called.
    fn separate_repeated_stamps(&mut self, words: &[usize], whole: &[usize]) {
        let Evidence { rows, time, .. } = self.evidence;
        let stamps =
            groups(rows.iter().map(|row| time.read(*row).map_or(-(row.line as i64), |stamp| stamp.local)));
        let mut crowd = vec![0; count(&stamps)];
        stamps.iter().for_each(|&stamp| crowd[stamp] += 1);
        let most_labels = crowd.into_iter().max().unwrap_or(0) * 3 / 2;
        let mut apart = groups(stamps.iter().zip(&self.groups));
        while count(&apart) * 5 < rows.len() * 4 {
            let refine = |&column: &usize| (column, self.refined(&apart, column));
            let is_label = |column: &&usize| self.evidence.variety(**column) <= most_labels;
            let by_word = words
                .iter()
                .filter(is_label)
                .map(refine)
                .filter(|pair| count(&pair.1) * 4 > count(&apart) * 5);
            // A measurement in whole numbers also differs from row to row, so a number has to explain everything.
            let several_numbers = self.evidence.looks.iter().filter(|looks| looks.numbers > 0).count() > 1;
            let by_number = whole
                .iter()
                .filter(|_| several_numbers)
                .filter(is_label)
                .map(refine)
                .filter(|pair| count(&pair.1) == rows.len());
            let Some((column, finer)) = by_word.chain(by_number).next() else { break };
            apart = finer;
            self.add(column);
        }
    }

    /// Whether a label changes from most rows to the next, as a status would not.
    fn alternates(&self, column: usize) -> bool {
        let rows = self.evidence.rows;
        rows.windows(2).filter(|pair| pair[0].get(column) != pair[1].get(column)).count() * 3 > rows.len()
    }
}

/// Numbers equal items alike, from 0 in order of appearance.
fn groups<T: Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    items
        .map(|item| {
            let next = numbers.len();
            *numbers.entry(item).or_insert(next)
        })
        .collect()
}

fn count(groups: &[usize]) -> usize {
    groups.iter().max().map_or(0, |last| last + 1)
}
