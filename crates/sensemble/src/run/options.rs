//! What the caller can ask of a run.

use std::{fmt, path::PathBuf, str::FromStr};

use sensemble_engine::{Clock, Settings};
use sensemble_io::{
    read::{ReadOptions, duration_text},
    results::Format,
};
use sensemble_learn::Task;
use serde::{Deserialize, Serialize};

use super::select::one_of;
use crate::Error;

/// Everything that `sensemble run` takes.
#[derive(Clone, Debug)]
pub struct RunOptions {
    /// Files or folders to read.
    pub files: Vec<PathBuf>,
    /// How to read them.
    pub reading: ReadOptions,
    /// What to learn from them.
    pub learning: Learning,
    /// Judge and fill each step from that step and earlier ones only.
    pub causal: bool,
    /// A file to go on from, if it exists, and to save to.
    pub state: Option<PathBuf>,
    /// Times whose predictions to explain, written as in the results. The last step always is.
    pub explain: Vec<String>,
    /// The folder for results.
    pub out: PathBuf,
    /// How to store result tables.
    pub format: Format,
}

impl RunOptions {
    /// The defaults, for these files and this results folder.
    pub fn new(files: impl IntoIterator<Item = impl Into<PathBuf>>, out: impl Into<PathBuf>) -> Self {
        Self {
            files: files.into_iter().map(Into::into).collect(),
            reading: ReadOptions::default(),
            learning: Learning::default(),
            causal: false,
            state: None,
            explain: Vec::new(),
            out: out.into(),
            format: Format::default(),
        }
    }
}

/// The options that shape what is learned. One left empty takes the state's value, or else its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Learning {
    /// The channels to predict, each by its name or by words that no other's has.
    pub targets: Vec<String>,
    /// Whether they are numbers or classes. By default they are classes if they hold text.
    pub task: Option<Task>,
    /// Names or globs of the channels to predict from. By default, all.
    pub inputs: Vec<String>,
    /// Names or globs of channels to leave out of the run.
    pub ignore: Vec<String>,
    /// How long after its step a label arrives.
    pub label_delay: Option<Delay>,
    /// Names from [`sensemble_learn::REGISTRY`]. By default, the standard committee.
    pub learners: Vec<String>,
    /// The most bytes that the model may use.
    pub memory: Option<usize>,
    /// The seed of every random choice.
    pub seed: Option<u64>,
}

impl Learning {
    /// The memory budget, in bytes.
    pub fn memory(&self) -> usize {
        self.memory.unwrap_or(Settings::MEMORY)
    }

    pub(super) fn delay(&self, clock: Clock) -> Result<i64, Error> {
        self.label_delay.map_or(Ok(0), |delay| delay.on(clock))
    }

    /// Refuses options that differ from the `saved` ones.
    pub fn agree_with(&self, saved: &Self, clock: Clock) -> Result<(), Error> {
        let list = |names: &[String]| {
            let mut names: Vec<_> = names.iter().flat_map(|names| names.split(',')).map(str::trim).collect();
            names.sort_unstable();
            names.dedup();
            Some(names.join(",")).filter(|list| !list.is_empty())
        };
        let names: Vec<&str> = saved.targets.iter().map(String::as_str).collect();
        let in_full =
            |name: &String| one_of("--target", name, &names).ok().flatten().unwrap_or(name).to_owned();
        let targets = self.targets.iter().map(in_full).collect();
        let lists = [
            ("--target", &targets, &saved.targets),
            ("--inputs", &self.inputs, &saved.inputs),
            ("--ignore", &self.ignore, &saved.ignore),
            ("--learners", &self.learners, &saved.learners),
        ];
        let mut pairs = lists.map(|(option, given, saved)| (option, list(given), list(saved))).to_vec();
        pairs.push((
            "--task",
            self.task.map(|task| task.to_string()),
            Some(saved.task.unwrap_or_default().to_string()),
        ));
        let bytes = |bytes: usize| format!("{}MB", bytes as f64 / 1e6);
        pairs.push(("--memory", self.memory.map(bytes), Some(bytes(saved.memory()))));
        pairs.push((
            "--seed",
            self.seed.map(|seed| seed.to_string()),
            Some(saved.seed.unwrap_or(0).to_string()),
        ));
        if self.delay(clock)? != saved.delay(clock)? {
            let text = |learning: &Self| learning.label_delay.map(|delay| delay.to_string());
            pairs.push(("--label-delay", text(self), text(saved)));
        }
        match pairs.into_iter().find(|(_, given, saved)| given.is_some() && given != saved) {
            Some((option, Some(given), saved)) => Err(Error::Option(format!(
                "{option} is {given}, but the state was learned with {}. \
                 Leave {option} out to go on with the state, or name a new file with --state",
                saved.map_or(format!("no {option}"), |saved| format!("{option} {saved}")),
            ))),
            _ => Ok(()),
        }
    }
}

/// A wait, written as a number of rows (`24`) or a duration (`6h`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Delay {
    /// Steps of the table.
    Rows(u32),
    /// Microseconds.
    Micros(i64),
}

impl Delay {
    fn on(self, clock: Clock) -> Result<i64, Error> {
        match (self, clock) {
            (Self::Rows(rows), _) => i64::from(rows).checked_mul(clock.step()).ok_or_else(|| {
                Error::Option(format!("--label-delay {self} is longer than any record. Give fewer rows"))
            }),
            (Self::Micros(micros), Clock::Micros { .. }) => Ok(micros),
            (Self::Micros(_), Clock::Rows) => Err(Error::Option(format!(
                "--label-delay {self} is a duration, but the table has no time column. Give a number of rows"
            ))),
        }
    }
}

impl FromStr for Delay {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let delay = text.parse().ok().map(Self::Rows).or_else(|| parse_duration(text).map(Self::Micros));
        delay.ok_or("give a number of rows such as 24, or a duration such as 90min, 6h or 2d")
    }
}

impl fmt::Display for Delay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Rows(rows) => write!(f, "{rows}"),
            Self::Micros(micros) => f.write_str(&duration_text(micros)),
        }
    }
}

/// The microseconds in a duration such as `10min` or `1d 12h`, unless it is negative.
pub fn parse_duration(text: &str) -> Option<i64> {
    let duration =
        text.parse::<jiff::Span>().ok()?.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
    i64::try_from(duration.as_micros()).ok().filter(|micros| *micros >= 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOURLY: Clock = Clock::Micros { step: 3_600_000_000 };

    #[test]
    fn the_same_options_agree_however_they_are_written() {
        let options = |inputs: &[&str], delay: &str| Learning {
            inputs: inputs.iter().map(|glob| glob.to_string()).collect(),
            label_delay: delay.parse().ok(),
            ..Learning::default()
        };
        let saved = options(&["a*,b"], "1d");
        let defaults = Learning { seed: Some(0), memory: Some(Settings::MEMORY), ..Learning::default() };
        for given in [options(&["b", "a*"], "24"), options(&[], ""), defaults] {
            given.agree_with(&saved, HOURLY).unwrap();
        }
        let refusal = options(&[], "23").agree_with(&saved, HOURLY).unwrap_err().to_string();
        assert!(refusal.starts_with("--label-delay is 23, but the state was learned with --label-delay 1d"));
    }
}
