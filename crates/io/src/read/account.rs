//! How the files were read, for people and for `inspect --json`.

use sensemble_pipeline::decisions::DateOrder;
pub(super) use sensemble_pipeline::some_of;
use serde::Serialize;

/// The reason for setting aside a column that is empty.
pub(super) const NO_READINGS: &str = "no readings";

/// Every decision that reading took.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Account {
    /// The first stamp in the files.
    pub start: String,
    /// The last.
    pub end: String,
    /// The table's step, such as `10min`; `1 row` without time.
    pub step: String,
    /// The number of steps in the table.
    pub steps: usize,
    /// How the files were joined and put on the step.
    pub notes: Vec<Note>,
    /// One per file.
    pub files: Vec<FileAccount>,
}

/// How one file was read.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FileAccount {
    /// As the user gave it.
    pub path: String,
    /// The container, such as `text separated by semicolons`.
    pub format: String,
    /// Where the header is, and whether the table is wide or long.
    pub layout: String,
    /// Where the time is, and in what form.
    pub time: String,
    /// The zone and where it was found.
    pub zone: Option<String>,
    /// Absent if no date needed one.
    pub date_order: Option<DateOrder>,
    /// The usual distance between its stamps.
    pub step: Option<String>,
    /// Rows of readings.
    pub rows: u64,
    /// Words and numbers that were taken for "no reading".
    pub missing: Vec<Marker>,
    /// Columns that are no channels.
    pub set_aside: Vec<SetAside>,
    /// Whatever else was skipped or converted.
    pub notes: Vec<Note>,
}

/// A word or number that stood for a missing reading.
#[derive(Clone, Debug, Serialize)]
pub struct Marker {
    /// As written.
    pub text: String,
    /// The cells that held it.
    pub count: u64,
}

/// A column that is no channel.
#[derive(Clone, Debug, Serialize)]
pub struct SetAside {
    /// Its name.
    pub column: String,
    /// Why.
    pub reason: String,
}

/// A sentence about the reading.
#[derive(Clone, Debug, Serialize)]
pub struct Note {
    /// What happened.
    pub text: String,
    /// Whether the user should check it, because readings were lost or something was assumed.
    pub warning: bool,
}

impl Note {
    pub(super) fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), warning: false }
    }

    pub(super) fn warning(text: impl Into<String>) -> Self {
        Self { text: text.into(), warning: true }
    }
}

impl FileAccount {
    /// The whole account, as labelled lines.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let mut facts = vec![
            ("format", self.format.clone()),
            ("layout", self.layout.clone()),
            ("rows", self.rows.to_string()),
            ("time", self.time.clone()),
        ];
        facts.extend(self.zone.clone().map(|zone| ("zone", zone)));
        facts.extend(self.date_order.map(|order| ("date order", order.to_string())));
        facts.extend(self.step.clone().map(|step| ("step", step)));
        if !self.missing.is_empty() {
            let markers = self.missing.iter().map(|marker| format!("{} ({})", marker.text, marker.count));
            facts.push(("missing", some_of(markers, 12)));
        }
        for reason in distinct(self.set_aside.iter().map(|aside| &aside.reason)) {
            let columns = self.set_aside.iter().filter(|aside| aside.reason == *reason);
            facts.push(("set aside", format!("{}: {reason}", some_of(columns.map(|c| &c.column), 20))));
        }
        let label = |note: &Note| if note.warning { "warning" } else { "note" };
        facts.extend(self.notes.iter().map(|note| (label(note), note.text.clone())));
        facts
    }
}

impl Account {
    /// The short of it, in a few lines however many files there are.
    pub fn brief(&self) -> Vec<String> {
        let files = match self.files.as_slice() {
            [file] => file.path.clone(),
            files => format!("{} files", files.len()),
        };
        let Self { start, end, step, steps, .. } = self;
        let mut lines = vec![format!("Read {files}: {steps} steps of {step}, from {start} to {end}")];
        let markers = distinct(self.files.iter().flat_map(|file| &file.missing).map(|marker| &marker.text));
        let aside = self.files.iter().flat_map(|file| &file.set_aside);
        // A column that is empty in one file is often a channel in the next.
        let aside = aside.filter(|aside| self.files.len() == 1 || aside.reason != NO_READINGS);
        let aside = distinct(aside.map(|aside| &aside.column));
        for (label, items) in [("Read as missing", markers), ("Columns set aside", aside)] {
            if !items.is_empty() {
                lines.push(format!("{label}: {}", some_of(items, 6)));
            }
        }
        lines.extend(self.notes.iter().map(|note| note.text.clone()));
        lines.extend(self.warnings_of_files());
        lines
    }

    /// Those of its lines that the user should check.
    pub fn warnings(&self) -> Vec<String> {
        let own = self.notes.iter().filter(|note| note.warning).map(|note| note.text.clone());
        own.chain(self.warnings_of_files()).collect()
    }

    fn warnings_of_files(&self) -> Vec<String> {
        const SHOWN: usize = 5;
        let mut warnings = self.files.iter().flat_map(|file| {
            file.notes.iter().filter(|note| note.warning).map(|note| format!("{}: {}", file.path, note.text))
        });
        let mut lines: Vec<String> = warnings.by_ref().take(SHOWN).collect();
        if let more @ 1.. = warnings.count() {
            lines.push(format!("{more} more warnings: `sensemble inspect` lists them"));
        }
        lines
    }
}

/// The first of each, in order.
pub(super) fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = std::collections::HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

/// `1 row`, `2 rows`.
pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
