//! The options that shape what is learned.

use std::{fmt, str::FromStr};

use sensemble_engine::{Clock, Settings};
use sensemble_learn::Task;
use serde::{Deserialize, Serialize};

use crate::{
    PipelineError,
    select::one_of,
    time::{duration_text, parse_duration},
};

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

    pub(crate) fn delay(&self, clock: Clock) -> Result<i64, PipelineError> {
        self.label_delay.map_or(Ok(0), |delay| delay.on(clock))
    }

    /// Refuses options that differ from the `saved` ones.
    pub fn agree_with(&self, saved: &Self, clock: Clock) -> Result<(), PipelineError> {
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
            Some((option, Some(given), saved)) => {
                Err(PipelineError::DiffersFromState { option, given, saved })
            }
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
    fn on(self, clock: Clock) -> Result<i64, PipelineError> {
        match (self, clock) {
            (Self::Rows(rows), _) => {
                i64::from(rows).checked_mul(clock.step()).ok_or(PipelineError::DelayTooLong(rows))
            }
            (Self::Micros(micros), Clock::Micros { .. }) => Ok(micros),
            (Self::Micros(_), Clock::Rows) => Err(PipelineError::DelayWithoutTime(self.to_string())),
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
