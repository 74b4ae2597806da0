//! Writes files to a scratch folder, and shows a table as text.

use std::{fs, path::PathBuf};

use sensemble_io::read::{Kind, ReadError, ReadOptions, Table, read};
use tempfile::TempDir;

/// What most fixtures hold.
pub const CLEAN: &str =
    "time,a,b\n2024-01-31T10:00:00,1.5,10\n2024-01-31T11:00:00,2.25,20\n2024-01-31T12:00:00,,30\n";

pub fn write(files: &[(&str, impl AsRef<[u8]>)]) -> (TempDir, Vec<PathBuf>) {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<PathBuf> = files.iter().map(|(name, _)| folder.path().join(name)).collect();
    for (path, (_, content)) in paths.iter().zip(files) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    (folder, paths)
}

pub fn try_files(files: &[(&str, impl AsRef<[u8]>)], options: &ReadOptions) -> Result<Table, ReadError> {
    let (_folder, paths) = write(files);
    read(&paths, options)
}

#[track_caller]
pub fn files(files: &[(&str, &str)]) -> Table {
    try_files(files, &ReadOptions::default()).unwrap()
}

#[track_caller]
pub fn with(content: impl AsRef<[u8]>, options: ReadOptions) -> Table {
    try_files(&[("export.csv", content)], &options).unwrap()
}

#[track_caller]
pub fn one(content: impl AsRef<[u8]>) -> Table {
    with(content, ReadOptions::default())
}

#[track_caller]
pub fn refused(content: impl AsRef<[u8]>, options: ReadOptions, words: &[&str]) {
    let message =
        try_files(&[("export.csv", content)], &options).map(|table| csv(&table)).unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

pub fn csv(table: &Table) -> String {
    let row = |(row, &time): (usize, &i64)| {
        let cells = table.channels.iter().map(|channel| match (&channel.kind, channel.values[row]) {
            (_, value) if value.is_nan() => ",".into(),
            (Kind::Classes(classes), value) => format!(",{}", classes[value as usize]),
            (_, value) => format!(",{value}"),
        });
        table.notation.text(time) + &cells.collect::<String>() + "\n"
    };
    format!("time,{}\n", names(table).join(","))
        + &table.times.iter().enumerate().map(row).collect::<String>()
}

pub fn names(table: &Table) -> Vec<&str> {
    table.channels.iter().map(|channel| channel.name.as_str()).collect()
}

pub fn units(table: &Table) -> Vec<&str> {
    table.channels.iter().map(|channel| channel.unit.as_deref().unwrap_or("")).collect()
}

/// A channel's values with spaces between, and `_` for a missing one.
pub fn column(table: &Table, at: usize) -> String {
    let texts = table.channels[at]
        .values
        .iter()
        .map(|value| if value.is_nan() { "_".into() } else { value.to_string() });
    texts.collect::<Vec<_>>().join(" ")
}

/// Checks that the account of the files has all of `words`.
#[track_caller]
pub fn tells(table: &Table, words: &[&str]) {
    let facts = table
        .account
        .files
        .iter()
        .flat_map(|file| file.facts())
        .map(|(label, fact)| format!("{label}: {fact}"));
    let account = facts.chain(table.account.brief()).collect::<Vec<_>>().join("\n");
    assert!(words.iter().all(|word| account.contains(word)), "{account}");
}

/// A file with a row a minute, in which `cells` gives what follows the time.
pub fn minutes(header: &str, rows: std::ops::Range<i64>, cells: impl Fn(i64) -> String) -> String {
    let time = |row| sensemble_io::read::Notation::Local.text(1_704_067_200_000_000 + row * 60_000_000);
    rows.fold(format!("time,{header}\n"), |text, row| text + &format!("{},{}\n", time(row), cells(row)))
}

pub fn keep(names: &[&str]) -> ReadOptions {
    ReadOptions { keep: names.iter().map(|name| name.to_string()).collect(), ..ReadOptions::default() }
}

/// `count` lines, each made from its number.
pub fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|row| line(row) + "\n").collect()
}

/// Each channel's name and number of readings.
pub fn counts(table: &Table) -> Vec<(&str, u64)> {
    table.channels.iter().map(|channel| (channel.name.as_str(), channel.raw.count)).collect()
}
