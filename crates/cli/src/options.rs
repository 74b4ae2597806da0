//! Options from the words of a command line, for callers that run a job themselves.
//!
//! The words name no file, and the options that come back have none.

use clap::{Args, Command};
use sensemble::{CalibrateOptions, RunOptions, events::Deciding, io::read::ReadOptions};

use crate::{
    commands::{calibrate::Calibrate, events::Voting, run::Run},
    reading::Reading,
};

/// Words that the command line would refuse. Its advice for a terminal, after the first paragraph, is left out.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.to_string().trim_start_matches("error: ").split("\n\n").next().unwrap_or_default())]
pub struct UsageError(clap::Error);

/// The options of every command that reads tables.
pub fn reading(words: &[String]) -> Result<ReadOptions, UsageError> {
    parse::<Reading>(&[], words).map(Into::into)
}

/// The options of `run`.
pub fn run(words: &[String]) -> Result<RunOptions, UsageError> {
    parse::<Run>(&["-"], words).map(|run| RunOptions { files: Vec::new(), ..run.into() })
}

/// The options of `calibrate`.
pub fn calibrate(words: &[String]) -> Result<CalibrateOptions, UsageError> {
    parse::<Calibrate>(&["-"], words)
        .map(|calibrate| CalibrateOptions { files: Vec::new(), ..calibrate.into() })
}

/// The options of `events classify` that say how events are decided.
pub fn deciding(words: &[String]) -> Result<Deciding, UsageError> {
    parse::<Voting>(&[], words).map(Into::into)
}

fn parse<T: Args>(files: &[&str], words: &[String]) -> Result<T, UsageError> {
    let command = T::augment_args(Command::new("sensemble").no_binary_name(true));
    let matches = command.try_get_matches_from(files.iter().copied().chain(words.iter().map(String::as_str)));
    matches.and_then(|matches| T::from_arg_matches(&matches)).map_err(UsageError)
}
