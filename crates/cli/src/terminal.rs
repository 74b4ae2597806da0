//! Progress, tables and the last word.

use std::{
    io::{self, ErrorKind, Write},
    time::Duration,
};

use comfy_table::{ContentArrangement, Table, presets};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sensemble::Progress;

const BAR_STEPS: u64 = 1000;
const NARROWEST: u16 = 40;

/// What a command gives back: text for standard output, or the reason it stopped.
pub type Outcome = Result<String, Box<dyn std::error::Error>>;

/// Shows progress on standard error, if that is a terminal, until it is dropped.
pub fn progress_bar() -> impl FnMut(Progress) {
    let bar = ProgressBar::new(BAR_STEPS).with_finish(ProgressFinish::AndClear);
    move |Progress { stage, done }| {
        if bar.is_hidden() {
            return;
        }
        let done = done.filter(|done| *done > 0.0);
        let template = done.map_or("{spinner} {msg}", |_| "{spinner} {msg} {bar:40} {percent}%, {eta} left");
        bar.set_style(ProgressStyle::with_template(template).expect("both templates are valid"));
        bar.set_message(stage);
        bar.set_position((done.unwrap_or(0.0) * BAR_STEPS as f64) as u64);
        bar.enable_steady_tick(Duration::from_millis(100));
    }
}

/// Rows in aligned columns, wrapped to the terminal's width.
pub fn table<Row: IntoIterator<Item = String>>(rows: impl IntoIterator<Item = Row>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    // The terminals of containers and CI jobs can claim a width of zero.
    if table.width().is_some_and(|width| width >= NARROWEST) {
        table.set_content_arrangement(ContentArrangement::Dynamic);
    }
    table.add_rows(rows.into_iter().map(Vec::from_iter));
    table.trim_fmt()
}

/// Prints a command's text or its error. A reader that has gone away, as `head` does, is no failure.
pub fn finish(outcome: Outcome) -> u8 {
    let printed = outcome.and_then(|text| match writeln!(io::stdout(), "{}", printable(text.trim_end())) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(format!("cannot print: {cause}").into()),
        _ => Ok(()),
    });
    let Err(error) = printed else { return 0 };
    let _ = writeln!(io::stderr(), "error: {}", printable(&error.to_string()));
    1
}

/// Names come from files, and must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}
