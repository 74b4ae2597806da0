//! What single predictions came from.

use sensemble_engine::{
    Engine, Outcome, Time,
    targets::{Answer, Target},
};
use sensemble_io::read::Notation;
use sensemble_learn::Explanation;
use serde::Serialize;

use super::RunError;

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
) -> Result<Vec<Request>, RunError> {
    if !texts.is_empty() && !has_targets {
        return Err(RunError::NothingToExplain);
    }
    let request = |text: &String| match notation.parse(text) {
        Some(time) => Ok(Request { time, text: text.clone() }),
        None => Err(RunError::ExplainNoTime { text: text.clone(), example: notation.text(0) }),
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
    ) -> Result<Vec<Option<Explained>>, RunError> {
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

    pub fn refusal(&self, place: &'static str, step: Time, notation: Notation) -> RunError {
        RunError::ExplainOutside { text: self.text.clone(), place, step: notation.text(step) }
    }
}
