//! `sensemble run`.

use std::path::{Path, PathBuf};

use clap::Args;
use sensemble::{
    RunOptions, Summary,
    io::results::Format,
    learn::{REGISTRY, Task},
    run::{Delay, Learning},
};

use super::Out;
use crate::{Outcome, reading::Reading, terminal};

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
    /// Leave these channels out
    #[arg(long, value_name = "GLOB,...")]
    ignore: Vec<String>,
    /// The most that the model may use, apart from the table [default: 256MB]
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<usize>,
    /// The seed of every random choice [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    predicting: Predicting,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "Predicting")]
struct Predicting {
    /// A channel to predict. May be repeated
    #[arg(long, value_name = "CHANNEL")]
    target: Vec<String>,
    /// What kind of value the targets hold [default: classification for text, else regression]
    #[arg(long, value_name = "regression|classification", value_parser = task)]
    task: Option<Task>,
    /// Predict from these channels only
    #[arg(long, value_name = "GLOB,...")]
    inputs: Vec<String>,
    /// How late a target's true value arrives, such as 24 or 6h [default: 0]
    #[arg(long, value_name = "ROWS|DURATION", allow_hyphen_values = true)]
    label_delay: Option<Delay>,
    /// Use these learners instead of the standard committee; --help lists them
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', long_help = learners_help())]
    learners: Vec<String>,
    /// Show what the prediction at this time came from. May be repeated
    #[arg(long, value_name = "TIME")]
    explain: Vec<String>,
}

impl From<Run> for RunOptions {
    fn from(given: Run) -> Self {
        let Run { files, out: Out { out }, format, state, causal, ignore, memory, seed, predicting, reading } =
            given;
        let Predicting { target: targets, task, inputs, label_delay, learners, explain } = predicting;
        let learning = Learning { targets, task, inputs, ignore, label_delay, learners, memory, seed };
        Self { files, reading: reading.into(), learning, causal, state, explain, out, format }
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

fn learners_help() -> String {
    let learners = REGISTRY.iter().map(|learner| {
        let only = Task::ALL
            .into_iter()
            .find(|&task| !learner.serves(task))
            .map(|task| format!(" (not for {task})"));
        format!("\n{}: {}{}", learner.name, learner.summary, only.unwrap_or_default())
    });
    format!("Use these learners instead of the standard committee\n{}", String::from_iter(learners))
}

fn memory(text: &str) -> Result<usize, &'static str> {
    let bytes = text.parse::<bytesize::ByteSize>().ok().and_then(|size| size.as_u64().try_into().ok());
    bytes.ok_or("give a size such as 64MB or 2GB")
}

fn task(text: &str) -> Result<Task, &'static str> {
    Task::ALL.into_iter().find(|task| task.to_string() == text).ok_or("use regression or classification")
}
