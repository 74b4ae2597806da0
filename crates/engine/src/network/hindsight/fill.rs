//! Estimates every step of a window from the witnesses around it and the channel's own readings on both sides.

use rayon::prelude::*;

use super::{detect::Comparison, track::Track};
use crate::network::{
    estimate::{NINETY_PERCENT, Regression, Series, Sheet, Wander, choose_witnesses, gaps, robust_weight},
    faults::Norms,
    groups::Links,
    identity::Identity,
    kernels,
    sample::Sample,
};

/// One channel's estimated scores, each made without that step's own reading.
pub struct Smoothed {
    pub scores: Vec<f32>,
    pub variances: Vec<f32>,
    /// How many standard deviations hold nine readings in ten.
    pub stretch: f32,
}

struct Model {
    regression: Regression<3>,
    wander: Wander,
    weights: Vec<f32>,
}

/// The models of a window's channels, with every gap filled for their neighbours' sake.
pub struct Filler {
    sheet: Sheet,
    models: Vec<Option<Model>>,
    /// How far a straight line across each gap could be off; zero at a trusted reading.
    doubts: Vec<Vec<f32>>,
}

impl Filler {
    pub fn new(
        mut sheet: Sheet,
        tracks: &[Track],
        comparisons: &[Comparison],
        links: &Links,
        identities: &[Identity],
    ) -> Self {
        let counts: Vec<usize> = tracks.par_iter().map(Track::count).collect();
        let testimonies =
            choose_witnesses(&sheet, links, &counts, |_, witness| identities[witness].testifies);
        let mut models: Vec<Option<Model>> = Vec::new();
        for _ in 0..1 {
            let fit = |channel: usize| {
                let weights = models
                    .get(channel)
                    .and_then(|m| m.as_ref())
                    .map_or(&comparisons[channel].weights, |m| &m.weights);
                let regression = Regression::fit(&sheet, channel, &testimonies[channel], weights);
                let residuals =
                    kernels::zip(&tracks[channel].trusted, &regression.predict(&sheet), |s, e| s - e);
                let norms = Norms::of(&residuals);
                Model {
                    regression,
                    wander: Wander::fit(&residuals),
                    weights: kernels::map(&residuals, |r| robust_weight(r, 1.5 * norms.residual)),
                }
            };
            models = (0..tracks.len()).into_par_iter().map(|c| (counts[c] >= 8).then(|| fit(c))).collect();

            // Channels that are missing together pass their estimates to each other.
            for _ in 0..1 {
                let complete = |((track, model), series): ((&Track, &Option<Model>), &Series)| match model {
                    Some(model) => model.complete(&sheet, track),
                    None => series.clone(),
                };
                sheet.channels = tracks.par_iter().zip(&models).zip(&sheet.channels).map(complete).collect();
            }
        }
        Self { sheet, models, doubts: tracks.par_iter().map(doubts).collect() }
    }

    pub fn smooth(&self, channel: usize, track: &Track) -> Option<Smoothed> {
        let model = self.models[channel].as_ref()?;
        let (scores, mut variances) = model.smooth(&self.sheet, track);
        let errors = kernels::zip(&track.trusted, &scores, |reading, estimate| (reading - estimate).abs());
        let errors =
            Sample::of(&kernels::zip(&errors, &variances, |error, variance| error / variance.sqrt()), 256);
        let stretch = if errors.len() >= 20 { errors.quantile(0.9) as f32 } else { NINETY_PERCENT };

        // Witnesses that are missing too cannot tell what all of them did meanwhile.
        for row in gaps(&track.trusted).flatten() {
            let absent = model.regression.shares().map(|(witness, share)| (share, self.doubts[witness][row]));
            let (blind, doubt) =
                absent.filter(|a| a.1 > 0.0).fold((0.0, 0.0), |sums, a| (sums.0 + a.0, sums.1 + a.0 * a.1));
            variances[row] += blind * doubt.min(self.doubts[channel][row]).powi(2);
        }
        Some(Smoothed { scores, variances, stretch })
    }
}

impl Model {
    fn smooth(&self, sheet: &Sheet, track: &Track) -> (Vec<f32>, Vec<f32>) {
        let expected = self.regression.predict(sheet);
        let (mut scores, variances) =
            self.wander.smooth(&kernels::zip(&track.trusted, &expected, |s, e| s - e));
        kernels::update(&mut scores, &expected, |residual, expected| residual + expected);
        (scores, variances)
    }

    fn complete(&self, sheet: &Sheet, track: &Track) -> Series {
        let (mut scores, _) = self.smooth(sheet, track);
        kernels::update(
            &mut scores,
            &track.trusted,
            |estimate, score| if score.is_nan() { estimate } else { score },
        );
        Series::bridging(&scores)
    }
}

fn doubts(track: &Track) -> Vec<f32> {
    let (scores, most) = (&track.trusted, track.profile.variance);
    let step = kernels::mean(scores, &scores[1..], |a, b| (a - b) * (a - b)).min(most);
    let mut doubts = vec![0.0; scores.len()];
    for gap in gaps(scores) {
        for row in gap.clone() {
            let since = if gap.start == 0 { 0.0 } else { ((row + 1 - gap.start) as f32).recip() };
            let until = if gap.end == scores.len() { 0.0 } else { ((gap.end - row) as f32).recip() };
            doubts[row] = ((since + until) / step + most.recip()).recip().sqrt();
        }
    }
    doubts
}
