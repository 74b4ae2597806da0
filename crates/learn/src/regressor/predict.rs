//! How one step's proposals become an answer and an interval.

use super::Regressor;
use super::ticket::{Breakdown, Ticket};
use crate::{learner::Prediction, models::Scratch};

/// The deviations either side that hold 90% of a normal distribution.
const Z_90: f32 = 1.645;

impl Regressor {
    pub(super) fn evaluate(&self, inputs: &[f64], scratch: &mut Scratch) -> Ticket {
        let mut features = self.inputs.features(inputs);
        let breakdown = match (self.labels.latest, self.labels.scaler.unit()) {
            (Some((labelled, _)), Some(_)) => {
                Some(self.combine(&mut features, self.step - labelled, scratch))
            }
            _ => None,
        };
        Ticket { step: self.step, features, breakdown }
    }

    pub(super) fn prediction(&self, ticket: &Ticket) -> Prediction {
        match &ticket.breakdown {
            Some(breakdown) => self.labels.prediction(breakdown.answer, breakdown.width.half),
            None => self.labels.first_guess(),
        }
    }

    fn combine(&self, features: &mut [f32], age: u64, scratch: &mut Scratch) -> Breakdown {
        let spread = self.labels.scaler.variance().sqrt().max(1.0);
        let base = self.base.propose(features, &self.labels, scratch);
        let base_width = self.base_interval.width(
            base.value,
            self.base.answering.trust.disagreement(&base.answers),
            spread,
        );
        let mut breakdown = Breakdown {
            age,
            base,
            base_width,
            correction: None,
            cycle: None,
            extrapolation: 0.0,
            answer: base.value,
            width: base_width,
        };
        match self.decay.overdue(age) {
            None => {
                let (correction, trust) =
                    (self.update.propose(features, base.value, scratch), &self.update.layer.trust);
                breakdown.cycle = self.seasonal.as_ref().and_then(|seasonal| seasonal.cycle(self.step));
                let cycle = breakdown.cycle.map_or(0.0, |cycle| cycle.added);
                breakdown.answer = self.labels.bounded(trust.combine(&correction.proposals) + cycle);
                breakdown.width = self.update_interval.width(
                    breakdown.answer,
                    trust.disagreement(&correction.proposals),
                    spread,
                );
                breakdown.correction = Some(correction);
            }
            Some(missed) => {
                let fade = self.decay.fade(missed);
                if let Some(lines) = self.base.extrapolation.as_ref().filter(|lines| lines.weight() > 0.0) {
                    let far = self.labels.bounded(lines.answer(features, self.labels.scaler.zero(), scratch));
                    breakdown.extrapolation = (1.0 - fade) * lines.weight() * (far - base.value);
                }
                breakdown.answer += breakdown.extrapolation + fade * self.decay.correction;
                let update = self.update_interval.width(breakdown.answer, 0.0, spread).half;
                let faded = fade * fade * update * update + (1.0 - fade * fade) * base_width.half.powi(2);
                let drift = self.decay.drift(missed, spread * spread) + breakdown.extrapolation.powi(2);
                breakdown.width.half = (faded + Z_90.powi(2) * drift).sqrt();
            }
        }
        breakdown
    }
}
