//! How one step's proposals become an answer and an interval.

use serde::{Deserialize, Serialize};

use super::Regressor;
use super::fresh::Correction;
use super::interval::Width;
use super::lasting::Opinion;
use super::rhythm::Echo;
use crate::committee::Row;

/// The deviations either side that hold 90% of a normal distribution.
const GAUSSIAN_REACH: f32 = 1.645;

/// What the members said of one step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Verdict {
    /// The steps since the last label known.
    pub age: u64,
    pub lasting: Opinion,
    pub lasting_width: Width,
    /// Absent when labels were overdue.
    pub correction: Option<Correction>,
    pub echo: Option<Echo>,
    /// What [`super::extrapolation`] added when they were.
    pub extrapolation: f32,
    pub answer: f32,
    pub width: Width,
}

impl Regressor {
    pub(super) fn deliberate(&self, features: &mut [f32], age: u64, space: &mut Row) -> Verdict {
        let spread = self.labels.gauge.variance().sqrt().max(1.0);
        let lasting = self.lasting.propose(features, &self.labels, space);
        let lasting_width = self.lasting_interval.width(
            lasting.value,
            self.lasting.answering.trust.dissent(&lasting.answers),
            spread,
        );
        let mut verdict = Verdict {
            age,
            lasting,
            lasting_width,
            correction: None,
            echo: None,
            extrapolation: 0.0,
            answer: lasting.value,
            width: lasting_width,
        };
        match self.staleness.overdue(age) {
            None => {
                let (correction, trust) =
                    (self.fresh.propose(features, lasting.value, space), &self.fresh.tier.trust);
                verdict.echo = self.rhythm.as_ref().and_then(|rhythm| rhythm.echo(self.step));
                let echo = verdict.echo.map_or(0.0, |echo| echo.added);
                verdict.answer = self.labels.bounded(trust.combine(&correction.proposals) + echo);
                verdict.width =
                    self.fresh_interval.width(verdict.answer, trust.dissent(&correction.proposals), spread);
                verdict.correction = Some(correction);
            }
            Some(missed) => {
                let fade = self.staleness.fade(missed);
                if let Some(lines) = self.lasting.extrapolation.as_ref().filter(|lines| lines.say() > 0.0) {
                    let far = self.labels.bounded(lines.answer(features, self.labels.gauge.zero(), space));
                    verdict.extrapolation = (1.0 - fade) * lines.say() * (far - lasting.value);
                }
                verdict.answer += verdict.extrapolation + fade * self.staleness.correction;
                let fresh = self.fresh_interval.width(verdict.answer, 0.0, spread).half;
                let faded = fade * fade * fresh * fresh + (1.0 - fade * fade) * lasting_width.half.powi(2);
                let drift = self.staleness.drift(missed, spread * spread) + verdict.extrapolation.powi(2);
                verdict.width.half = (faded + GAUSSIAN_REACH.powi(2) * drift).sqrt();
            }
        }
        verdict
    }
}
