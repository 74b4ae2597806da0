//! What single predictions came from.

use jiff::{Timestamp, civil::DateTime};
use sensemble_engine::{
    Engine, Outcome, Time,
    targets::{Answer, Target},
};
use sensemble_io::read::Notation;
use sensemble_learn::Explanation;
use serde::Serialize;

use crate::Error;

/// One prediction, and what it came from.
#[derive(Clone, Debug, Serialize)]
pub struct Explained {
    /// Its step.
    pub time: String,
    /// Whether `--explain` named it. Otherwise it is the last of the run.
    #[serde(skip)]
    pub asked: bool,
    /// Its value, or the probability of its class.
    pub prediction: f64,
    /// Its class, in classification.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// The members, inputs and contexts behind it.
    #[serde(flatten)]
    pub parts: Explanation<String>,
}

impl Explained {
    /// The latest prediction of each target, unless it had none. `outcome` must be the engine's latest.
    pub(super) fn all(
        engine: &Engine,
        outcome: &Outcome,
        notation: Notation,
        asked: bool,
    ) -> Vec<Option<Self>> {
        let explain = |(target, predictions): (&Target, &Vec<Answer>)| {
            let last = predictions.last().filter(|last| last.value().is_finite())?;
            let prediction = last.class().map_or(last.value(), |said| said.confidence);
            Some(Self {
                time: notation.text(engine.last_time()?),
                asked,
                prediction,
                class: engine.channels()[target.channel()].class(last.value()).map(Into::into),
                parts: engine.explain(target)?,
            })
        };
        engine.targets().iter().zip(&outcome.predictions).map(explain).collect()
    }
}

/// A time given to `--explain`. It stands for the first step at or after it.
pub(super) struct Request {
    pub time: Time,
    text: String,
}

/// Parses the requests, and puts the earliest last.
pub(super) fn requests(
    texts: &[String],
    notation: Notation,
    has_targets: bool,
) -> Result<Vec<Request>, Error> {
    if !texts.is_empty() && !has_targets {
        return Err(Error::Option("--explain needs a prediction to explain. Add --target".into()));
    }
    let request = |text: &String| match parse_time(text, notation) {
        Some(time) => Ok(Request { time, text: text.clone() }),
        None => Err(Error::Option(format!(
            "--explain '{text}' is no time. Write it as in the results, such as {}",
            notation.text(0)
        ))),
    };
    let mut requests = texts.iter().map(request).collect::<Result<Vec<_>, _>>()?;
    requests.sort_by_key(|request| std::cmp::Reverse(request.time));
    Ok(requests)
}

impl Request {
    /// Explains the engine's latest step, which is the first at or after the time asked for.
    pub fn answer(
        &self,
        engine: &Engine,
        outcome: &Outcome,
        notation: Notation,
    ) -> Result<Vec<Option<Explained>>, Error> {
        let now = engine.last_time().unwrap_or(self.time);
        if now.saturating_sub(self.time) >= engine.settings().clock.step() {
            return Err(self.refusal("before the next step of this run", now, notation));
        }
        let explained = Explained::all(engine, outcome, notation, true);
        if explained.iter().all(Option::is_none) {
            return Err(self.refusal("too early: few labels had arrived by that step", now, notation));
        }
        Ok(explained)
    }

    pub fn refusal(&self, place: &str, step: Time, notation: Notation) -> Error {
        let (text, step) = (&self.text, notation.text(step));
        Error::Option(format!("--explain {text} is {place}, {step}. Give a time at which the model predicts"))
    }
}

fn parse_time(text: &str, notation: Notation) -> Option<Time> {
    let as_written = || notation.offset().to_timestamp(text.parse::<DateTime>().ok()?).ok();
    match notation {
        Notation::Rows => text.parse().ok(),
        Notation::Elapsed => {
            text.parse::<f64>().ok().filter(|s| s.is_finite()).map(|s| (s * 1e6).round() as Time)
        }
        _ => text.parse().ok().or_else(as_written).map(Timestamp::as_microsecond),
    }
}
