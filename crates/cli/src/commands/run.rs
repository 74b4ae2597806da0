//! `sensemble run`.

use std::path::{Path, PathBuf};

use clap::Args;
use sensemble::{RunOptions, Summary, io::results::Format};

use super::out::Out;
use crate::{learning::LearningOptions, reading::Reading, reviewing::Reviewing, terminal, terminal::Outcome};

#[derive(Args)]
pub struct Run {
    /// Sensor exports or folders of them; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    out: Out,
    /// How to store result tables
    #[arg(long, value_name = "csv|parquet", default_value = "csv")]
    format: Format,
    /// Go on from this file if it exists, and save what was learned to it
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Judge and fill each step from that step and earlier ones only
    #[arg(long)]
    causal: bool,
    #[command(flatten)]
    learning: LearningOptions,
    /// Show what the prediction at this time came from. May be repeated
    #[arg(long, value_name = "TIME", help_heading = "Predicting")]
    explain: Vec<String>,
    #[command(flatten)]
    reviewing: Reviewing,
    #[command(flatten)]
    reading: Reading,
}

impl From<Run> for RunOptions {
    fn from(given: Run) -> Self {
        let Run { files, out: Out { out }, format, state, causal, learning, explain, reviewing, reading } =
            given;
        Self {
            files,
            reading: reading.into(),
            learning: learning.into(),
            causal,
            cleaning: reviewing.cleaning(),
            notes: reviewing.notes,
            state,
            explain,
            out,
            format,
        }
    }
}

impl Run {
    pub fn call(self) -> Outcome {
        let options = RunOptions::from(self);
        let summary = sensemble::run(&options, &mut terminal::progress_bar())?;
        Ok(findings(&summary, &options.out))
    }
}

/// What was read, what was found, and where to look next.
pub fn findings(summary: &Summary, out: &Path) -> String {
    let read = summary.notes.join("\n");
    if summary.files.is_empty() {
        return read;
    }
    let table = terminal::table(summary.findings().into_iter().map(<[String; 2]>::from));
    let (files, report) = (summary.files.join(", "), out.join("report.html"));
    format!("{read}\n\n{table}\n\nWrote {files}\nOpen {}", report.display())
}
