//! What single predictions came from.

use jiff::{Timestamp, civil::DateTime};
use sensemble_engine::{
    Clock, Engine, Outcome, Time,
    targets::{Prediction, Target},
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
    /// Its value.
    pub prediction: f64,
    /// The members, inputs and contexts behind it.
    #[serde(flatten)]
    pub parts: Explanation<String>,
}

impl Explained {
    /// The latest prediction of each target, unless it had none. `outcome` must be the engine's latest.
    pub(super) fn all(engine: &Engine, outcome: &Outcome, notation: Notation) -> Vec<Option<Self>> {
        let explain = |(target, predictions): (&Target, &Vec<Prediction>)| {
            let prediction = predictions.last().map(|last| last.value).filter(|value| value.is_finite())?;
            Some(Self {
                time: notation.text(engine.last_time()?),
                prediction,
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
    /// Refuses a request that is no nearer to the table than the step at `now`.
    pub fn check(&self, now: Time, clock: Clock, notation: Notation) -> Result<(), Error> {
        let is_near = now.saturating_sub(self.time) < clock.step();
        if is_near { Ok(()) } else { Err(self.refusal("before the next step of this run", now, notation)) }
    }

    pub fn refusal(&self, place: &str, step: Time, notation: Notation) -> Error {
        let (text, step) = (&self.text, notation.text(step));
        Error::Option(format!("--explain {text} is {place}, {step}. Give a time that has a prediction"))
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
