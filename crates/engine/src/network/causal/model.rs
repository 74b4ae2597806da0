//! What a data agent learns from the window at each refit.

use sensemble_core::kernels;
use serde::{Deserialize, Serialize};

use crate::{
    Clock, Time,
    network::{
        estimate::{DesignMatrix, Profile, Regression, Regressors, Shape, Skill, StateSpace, Variogram},
        faults::{Norms, Standing},
        groups::{Conversion, Links},
    },
};

/// With this many readings to go by, tolerances are doubled.
const YOUNG: f32 = 60.0;

/// A copy stands in for a channel if they correlate this well, and is fitted again when a score is this far off.
const COPY_CORRELATION: f64 = 0.9995;
const COPY_ERROR: f32 = 0.002;

/// One channel's window, ready for fitting.
pub struct Prepared {
    /// The trusted readings and their scores, with NaN elsewhere.
    pub readings: Vec<f64>,
    pub scores: Vec<f32>,
    pub profile: Profile,
}

/// All that one refit can draw on.
pub struct TrainingWindow<'a> {
    pub clock: Clock,
    pub times: &'a [Time],
    pub channels: &'a [Prepared],
    pub design: &'a DesignMatrix,
    pub links: &'a Links,
}

/// What an agent learned at the last refit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChannelModel {
    pub profile: Profile,
    pub regression: Regression,
    pub kalman: StateSpace,
    pub norms: Norms,
    pub standing: Standing,
    /// How much wider its tolerances must be, for the few readings that it was fitted to.
    pub youth: f32,
    /// The channels that judge it, with their correlations.
    pub peers: Vec<(u32, f32)>,
    /// The channels to follow in an outage, likewise.
    pub relatives: Vec<(u32, f32)>,
    /// Channels that it is an exact function of, which stand in when it has no reading.
    pub copies: Vec<(u32, Conversion)>,
    pub variogram: Variogram,
    /// The autocorrelation of the residuals, for the next fit.
    pub persistence: f32,
    pub skill: Skill,
}

impl ChannelModel {
    pub const UNKNOWN: Self = Self {
        profile: Profile::UNKNOWN,
        regression: Regression { terms: Vec::new(), daily: [0.0; _] },
        kalman: StateSpace::UNKNOWN,
        norms: Norms::UNKNOWN,
        standing: Standing::Alone,
        youth: 0.0,
        peers: Vec::new(),
        relatives: Vec::new(),
        copies: Vec::new(),
        variogram: Variogram::UNKNOWN,
        persistence: 0.0,
        skill: Skill::UNKNOWN,
    };

    /// The model that succeeds this one, and its residuals. `weights` has an entry per step.
    pub fn refitted(
        &self,
        channel: usize,
        training: &TrainingWindow,
        regressors: &Regressors,
        weights: &[f32],
    ) -> (Self, Vec<f32>) {
        let (Prepared { scores, profile, .. }, links) = (&training.channels[channel], training.links);
        let regression =
            Regression::fit_changes(training.design, channel, regressors, &[-1], weights, self.persistence);
        let residuals =
            kernels::zip(scores, &regression.predict(training.design), |score, expected| score - expected);
        let peers: Vec<_> = links.peers(channel).iter().map(|peer| (peer.other, peer.level)).collect();
        let judged = profile.shape == Shape::Level && !regression.terms.is_empty();
        let standing = if judged { Standing::of(links, channel, scores) } else { Standing::Alone };
        let exact = links.of(channel).iter().filter(|link| link.copy).take(3);
        let variogram = Variogram::of(&residuals);
        let model = Self {
            profile: *profile,
            kalman: StateSpace::fit(&variogram),
            norms: Norms::of(&residuals, peers.len(), standing, profile),
            skill: Skill::of(training.clock, training.times, scores, &residuals, profile),
            standing,
            youth: YOUNG / kernels::total(scores).1 as f32,
            copies: exact.filter_map(|link| self.conversion_from(channel, link.other, training)).collect(),
            variogram: Variogram::of(scores),
            persistence: variogram.persistence(),
            regression,
            peers,
            relatives: links.relatives(channel),
        };
        (model, residuals)
    }

    /// The exact conversion from a copy. It is not fitted again for as long as it holds.
    fn conversion_from(
        &self,
        channel: usize,
        copy: u32,
        training: &TrainingWindow,
    ) -> Option<(u32, Conversion)> {
        let (from, to) = (&training.channels[copy as usize].readings, &training.channels[channel]);
        let holds = |conversion: &Conversion| {
            let pairs = from.iter().zip(&to.scores).rev().take(64);
            let mut errors =
                pairs.map(|(&reading, score)| to.profile.score(conversion.apply(reading)) - score);
            errors.all(|error| error.is_nan() || error.abs() < COPY_ERROR)
        };
        let known = self.copies.iter().find(|old| old.0 == copy && holds(&old.1)).map(|old| old.1);
        let conversion = known.or_else(|| Conversion::fit(from, &to.readings, &[], 256))?;
        (conversion.correlation.abs() > COPY_CORRELATION).then_some((copy, conversion))
    }
}
