//! Decides which files continue one another and which are different sensors, and names the sources.
//!
//! Files go under the broadest names under which no two of them give different readings of one
//! channel for the same time.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;

use super::data::{Column, File, Series};
use crate::read::account::{Note, distinct};
use crate::read::layout::Axis;
use crate::read::parse::names::{dotted, make_unique};
use sensemble_pipeline::decisions::Decisions;

/// How many folders above a file may name its source.
const FOLDER_DEPTH: usize = 5;

/// Sets the source of every series.
pub fn name_sources(files: &mut [File], earlier: Option<&Decisions>) {
    let paths: Vec<String> = files.iter().map(|file| file.account.path.clone()).collect();
    let folder = |path: &str| {
        Path::new(path).parent().and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned())
    };
    let in_folder =
        |path: &str, stem: String| dotted([without_dates(&folder(path).unwrap_or_default()), stem]);
    let or_stem = |label: String, path: &str| if label.is_empty() { stem(path).into() } else { label };
    let undated = |path: &str| match without_dates(stem(path)) {
        label if label.is_empty() => in_folder(path, label),
        label => label,
    };
    let labellings: [&dyn Fn(&str) -> String; 4] = [
        &|path| or_stem(undated(path), path),
        &|path| or_stem(in_folder(path, without_dates(stem(path))), path),
        &|path| stem(path).into(),
        &|path| path.into(),
    ];
    for (level, labelling) in labellings.iter().enumerate() {
        let mut labels: Vec<String> = paths.iter().map(|path| labelling(path)).collect();
        if level + 1 == labellings.len() {
            // The tables of one file may be of different sensors too.
            make_unique(&mut labels);
        }
        // Stations name themselves, unless two files use one station's name for different readings.
        for by_station in [true, false] {
            apply(files, &labels, by_station);
            if !conflict(files) || (level + 1 == labellings.len() && !by_station) {
                return join_continuations(files, &mut labels, by_station, earlier);
            }
        }
    }
}

fn apply(files: &mut [File], labels: &[String], by_station: bool) {
    for (file, label) in files.iter_mut().zip(labels) {
        for series in &mut file.series {
            let by_itself = by_station && !series.station.is_empty();
            series.source = if by_itself { series.station.clone() } else { dotted([label, &series.station]) };
        }
    }
}

/// Files with one header that never disagree are one source, whatever they are called.
/// Failing that, those of one folder are.
fn join_continuations(
    files: &mut [File],
    labels: &mut [String],
    by_station: bool,
    earlier: Option<&Decisions>,
) {
    let mut by_header: IndexMap<String, Vec<usize>> = IndexMap::new();
    files
        .iter()
        .enumerate()
        .for_each(|(index, file)| by_header.entry(file.header.clone()).or_default().push(index));
    for (header, members) in by_header {
        let known = earlier
            .and_then(|earlier| earlier.layouts.get(&header))
            .map_or(&[][..], |layout| &layout.sources);
        let own = distinct(members.iter().map(|&index| labels[index].clone()));
        let shared = match known {
            [only] => only.clone(),
            [] if own.len() > 1 => common_beginning(&own),
            _ => own[0].clone(),
        };
        let all_one = (known.len() < 2).then(|| vec![shared.clone(); members.len()]);
        let paths: Vec<String> = members.iter().map(|&index| files[index].account.path.clone()).collect();
        let by_folder = (1..=FOLDER_DEPTH).filter_map(|depth| folders(&paths, depth, &own, known));
        let before = labels.to_vec();
        let is_settled = own == [shared.clone()] && known.len() < 2;
        for proposal in all_one.into_iter().chain(by_folder).filter(|_| !is_settled) {
            members.iter().zip(proposal).for_each(|(&index, label)| labels[index] = label);
            apply(files, labels, by_station);
            if !conflict(files) {
                break;
            }
            labels.clone_from_slice(&before);
            apply(files, labels, by_station);
        }
        if known.len() == 1 && earlier.is_some_and(|earlier| earlier.prefixed) {
            for &index in members.iter().filter(|&&index| labels[index] == shared && before[index] != shared)
            {
                let is_named = by_station && !files[index].series[0].station.is_empty();
                let note = Note::warning(format!("taken to continue {shared}, which had the same columns"));
                files[index].account.notes.extend((!is_named).then_some(note));
            }
        }
        members.iter().for_each(|&index| files[index].decisions.sources = vec![labels[index].clone()]);
    }
}

/// The name of the folder `depth` levels above each file, if those would do better than the files' `own` labels.
///
/// A partitioned data set has folders such as `station=roof`, and files whose names mean nothing.
fn folders(paths: &[String], depth: usize, own: &[String], known: &[String]) -> Option<Vec<String>> {
    let folder =
        |path: &String| Some(Path::new(path).ancestors().nth(depth)?.file_name()?.to_str()?.to_owned());
    let folders: Vec<String> = paths.iter().map(folder).collect::<Option<_>>()?;
    let label =
        |folder: &String| folder.split_once('=').map_or_else(|| without_dates(folder), |pair| pair.1.into());
    let labels: Vec<String> = folders.iter().map(label).collect();
    let is_better = match known {
        [] | [_] => distinct(&labels).len() < own.len() || folders[0].contains('='),
        _ => labels.iter().any(|label| known.contains(label)),
    };
    let is_settled = own.iter().all(|label| known.contains(label));
    (is_better && !is_settled && !labels.contains(&String::new())).then_some(labels)
}

fn conflict(files: &[File]) -> bool {
    let mut parts: HashMap<(&str, &str), Vec<Part>> = HashMap::new();
    for (index, file) in files.iter().enumerate().filter(|(_, file)| file.axis != Axis::Rows) {
        for series in &file.series {
            for column in series.columns.iter().filter(|column| column.is_channel) {
                parts.entry((&series.source, &column.quantity)).or_default().push(Part {
                    file: index,
                    series,
                    column,
                });
            }
        }
    }
    parts.into_values().any(|mut parts| {
        parts.sort_by_key(|part| part.series.order.span);
        let mut furthest = &parts[0];
        parts[1..].iter().any(|part| {
            let disagrees = part.file != furthest.file && furthest.disagrees_with(part);
            furthest = std::cmp::max_by_key(furthest, part, |part| part.series.order.span.1);
            disagrees
        })
    })
}

/// One file's readings of one channel.
struct Part<'a> {
    file: usize,
    series: &'a Series,
    column: &'a Column,
}

impl Part<'_> {
    /// Exports that overlap repeat their readings, but for a last one that was still being averaged.
    fn disagrees_with(&self, later: &Self) -> bool {
        let times = &self.series.times;
        let overlap = later.series.times.partition_point(|&time| time <= self.series.order.span.1);
        let differs = |&(time, value): &(&i64, &f64)| {
            let same_time =
                times.partition_point(|other| other < time)..times.partition_point(|other| other <= time);
            !value.is_nan() && !self.column.values[same_time].iter().any(|own| own == value || own.is_nan())
        };
        let allowed = usize::from(times.len() > 1) + overlap / 100;
        let shared = later.series.times.iter().zip(&later.column.values).take(overlap);
        shared.filter(differs).nth(allowed).is_some()
    }
}

fn stem(path: &str) -> &str {
    let name = Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path);
    // A logger sets its old file aside as `roof.dat.backup` or `roof.dat.1.backup`.
    let mut name = name.trim_end_matches('~');
    while let Some((rest, last)) = name.rsplit_once('.')
        && (last == "gz"
            || (rest.contains('.') && ["backup", "bak", "old", "orig"].contains(&last))
            || (last.parse::<u8>().is_ok()
                && rest.rsplit_once('.').is_some_and(|pair| pair.1.starts_with(char::is_alphabetic))))
    {
        name = rest;
    }
    name.rsplit_once('.').filter(|(_, extension)| extension.len() <= 7).map_or(name, |pair| pair.0)
}

const JOINERS: [char; 4] = ['_', '-', ' ', '.'];

/// `roof_2024-01-31` and `roof_20240201` are both `roof`.
fn without_dates(stem: &str) -> String {
    let mut in_date = false;
    let is_name = |piece: &&str| {
        let word = piece.trim_end_matches(JOINERS);
        let digits = word.split('T').next().unwrap_or_default();
        let within = |range: std::ops::Range<usize>, most| {
            digits.get(range).is_none_or(|part| part.parse().is_ok_and(|part: u8| (1..=most).contains(&part)))
        };
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        let is_year = is_number && digits.get(..4).is_some_and(|year| ("1970".."2070").contains(&year));
        let begins_date = is_year && digits.len().is_multiple_of(2) && within(4..6, 12) && within(6..8, 31);
        in_date = begins_date || (in_date && is_number && digits.len() <= 2);
        !in_date
    };
    stem.split_inclusive(JOINERS).filter(is_name).collect::<String>().trim_end_matches(JOINERS).into()
}

/// `log` for `log_a` and `log_b`; the first label if they have nothing in common.
fn common_beginning(labels: &[String]) -> String {
    let first = &labels[0];
    let differs = |&(at, letter): &(usize, char)| {
        labels.iter().any(|label| !label.get(at..).is_some_and(|rest| rest.starts_with(letter)))
    };
    let common = &first[..first.char_indices().find(differs).map_or(first.len(), |pair| pair.0)];
    let common = common.trim_end_matches(|letter: char| !letter.is_alphabetic());
    if common.len() < 3 { first.clone() } else { common.into() }
}
