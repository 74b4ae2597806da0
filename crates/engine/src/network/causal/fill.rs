//! Live fills: the regression and the last reading, each trusted by how it has lately done out of sample.

use sensemble_core::stats::RunningMean;
use serde::{Deserialize, Serialize};

use super::{
    Agent,
    model::ChannelModel,
    step::{LARGEST_GUESS, Slot},
};
use crate::{
    Time,
    network::estimate::{Absence, KalmanState, blend, multiplier_for},
};

/// Both estimates are tried across this many steps at a time.
const HORIZON: u32 = 24;
/// The trials that are remembered, and how many the model's own variance is worth beside them.
const TRIALS: f32 = 8.0;
const PRIOR_TRIALS: f32 = 2.0;
/// The mean size of a standard normal variable.
const NORMAL_SIZE: f32 = 0.8;
/// An error counts for no more than so many standard deviations, and their mean for no less than so many.
const WORST: f32 = 8.0;
const BEST: f32 = 0.4;
/// Beyond this score, a witness is far outside the range that the regression knows.
const KNOWN: f32 = 6.0;

/// Rolling-origin validation. A relation between slow channels looks far better in its window than after it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Backtest {
    /// The score and the forecast of the residual at the origin, and the steps since.
    origin: Option<[f32; 2]>,
    age: u32,
    /// The errors of the regression and of the held reading, in the standard deviations that were expected.
    errors: [RunningMean; 2],
}

impl Backtest {
    /// Drops the trial in progress, as the scores have changed their meaning.
    pub fn interrupt(&mut self) {
        self.origin = None;
    }

    /// The factors for both variances, `steps` after the last reading.
    fn inflation(&self, steps: u32) -> [f32; 2] {
        let share = (steps as f32 / HORIZON as f32).min(1.0).sqrt();
        self.errors.map(|RunningMean { mean, count }| {
            let size = (mean * count + PRIOR_TRIALS * NORMAL_SIZE) / (count + PRIOR_TRIALS);
            (size.max(BEST) / NORMAL_SIZE).powf(2.0 * share)
        })
    }

    /// Notes a sound reading after this `silence`: its score, and the residual that the filter's `state` has taken in.
    #[inline(always)]
    pub fn observe(&mut self, model: &ChannelModel, state: &KalmanState, silence: u32, seen: [f32; 2]) {
        self.age = self.age.saturating_add(silence).saturating_add(1);
        if self.age >= HORIZON {
            self.end_trial(model, state, seen);
        }
    }

    #[cold]
    fn end_trial(&mut self, model: &ChannelModel, state: &KalmanState, [score, residual]: [f32; 2]) {
        let (Self { origin, age, errors }, ChannelModel { kalman, variogram, .. }) = (self, model);
        let (forecast, variance) = kalman.forecast_after(state, HORIZON);
        if let Some([held, drift]) = origin.filter(|_| *age <= 2 * HORIZON) {
            let sizes =
                [(residual - drift) / variance.sqrt(), (score - held) / variogram.held(*age as usize).sqrt()];
            for (error, size) in errors.iter_mut().zip(sizes) {
                error.add(size.abs().min(WORST), TRIALS);
            }
        }
        (*origin, *age) = (Some([score, forecast]), 0);
    }
}

impl Agent {
    /// The score of a step without a usable reading, and its interval's half-width: NaN where there is no skill.
    pub(super) fn fill(&mut self, slots: &[Slot], channel: usize, time: Time) -> (f32, f32) {
        let ChannelModel { regression, profile, variogram, kalman, relatives, skill, .. } = &self.model;
        let Slot { expected, unknown, .. } = slots[channel];
        let (mut absent, mut all, mut beyond) = (0.0, 1e-9, 0.0);
        for (witness, factor) in regression.witnesses() {
            let slot = &slots[witness];
            (absent, all) = (absent + f32::from(slot.absent) * factor.abs(), all + factor.abs());
            // Only a close relative can be followed that far.
            let excess = slot.shown.abs() - KNOWN;
            if excess > 0.0 && relatives.iter().all(|relative| relative.0 as usize != witness) {
                beyond += excess * factor.abs();
            }
        }
        let blind = absent / all;
        let growth =
            variogram.held(1).min(profile.variance) * (1.0 - self.outage_variance / profile.variance);
        self.outage_variance =
            (self.outage_variance + blind * blind * growth).min(blind * blind * unknown * profile.variance);
        self.silence = self.silence.saturating_add(1);

        let (drift, variance) = kalman.forecast(&self.state);
        let limit = if blind > 0.5 { self.score.abs().max(LARGEST_GUESS) } else { f32::MAX };
        let inflation = self.backtest.inflation(self.silence);
        let regressed =
            ((expected + drift).max(-limit).min(limit), variance * inflation[0] + beyond * beyond);
        let held = (self.last_sound, variogram.held(self.silence as usize) * inflation[1]);
        // Without witnesses the regression is no worse than holding on, so their absence does not count against it.
        let (score, variance) = blend(regressed, held);
        let variance = (variance + self.outage_variance).min(held.1.max(variance));

        let absence = Absence { time, distance: self.silence as usize, blind, unknown };
        // In unusually lively times the channel's mean is a worse guess too.
        let is_allowed = skill.allows(absence, score, variance / inflation[1].max(1.0), profile);
        let multiplier = multiplier_for(variance, self.multiplier, kalman.one_step_variance());
        let half_width = if is_allowed { multiplier * variance.sqrt() } else { f32::NAN };
        skill.rest(absence, score, variance).unwrap_or((score, half_width))
    }
}
