//! Features: a few from the labels, then a cascade of exponentially smoothed lags of each input.

use sensemble_core::{simd::flush, stats::RunningMean};
use serde::{Deserialize, Serialize};

use crate::scaler::Scaler;

/// A feature made from labels or from other members' answers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum LabelFeature {
    /// The answer of the first base member, which sees the most inputs.
    FirstProposal,
    /// The blend of all the members that answer.
    Blend,
    /// The base answer moved towards the latest labels. Correcting members learn to correct it.
    Anchor,
    /// The anchor less the last label.
    AboveLabel,
    /// The anchor less the base answer.
    AboveBase,
    /// The last label less the one before.
    LabelChange,
    /// The same, one label earlier.
    EarlierLabelChange,
    /// How far the base answer has moved since the last label's step.
    BaseChange,
    /// The base answer's mean error over the last few labels.
    RecentBias,
    /// The same over a few dozen.
    OlderBias,
    /// The error of the last prediction that was labelled.
    LastError,
    /// The number of the latest label's class.
    LastClass,
    /// The first opinion less the base answer.
    FirstAboveBase,
}

const LABEL_FEATURES: usize = LabelFeature::FirstAboveBase as usize + 1;

/// A feature made from one input. Each smoothed lag follows the one before it, so together they describe
/// the input's past with less detail the further back it lies, and can stand in for a delay.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lag {
    Now,
    /// Centred about 2 steps back.
    Recent,
    /// About 5.
    Earlier,
    /// About 12.
    Older,
    /// About 45.
    Oldest,
    /// About 21, following [`Self::Older`]. This and the next sharpen the picture of the middle past.
    Middle,
    /// About 32.
    LateMiddle,
    /// How far the input has moved since the last label's step.
    Change,
}

const LAGS: usize = Lag::ALL.len();
/// For each smoothed lag, the one that it follows and how fast.
const SMOOTHING: [(Lag, f32); 6] = [
    (Lag::Now, 0.4),
    (Lag::Recent, 0.25),
    (Lag::Earlier, 0.12),
    (Lag::Older, 0.03),
    (Lag::Older, 0.1),
    (Lag::Middle, 0.08),
];

impl Lag {
    const ALL: [Self; 8] = [
        Self::Now,
        Self::Recent,
        Self::Earlier,
        Self::Older,
        Self::Oldest,
        Self::Middle,
        Self::LateMiddle,
        Self::Change,
    ];

    /// Its place among the features.
    pub fn of(self, input: usize) -> usize {
        LABEL_FEATURES + input * LAGS + self as usize
    }

    /// The input and lag at a place among the features, unless a label feature is there.
    pub fn at(feature: usize) -> Option<(usize, Self)> {
        feature.checked_sub(LABEL_FEATURES).map(|scaled| (scaled / LAGS, Self::ALL[scaled % LAGS]))
    }
}

/// Turns rows of readings into features.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inputs(Vec<Input>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Input {
    scaler: Scaler,
    /// The last step's `Now` and smoothed lags.
    past: [f32; LAGS - 1],
    /// The mean square of its steps.
    mean_square_step: RunningMean,
    at_last_label: f32,
}

impl Input {
    fn lags(&self, reading: f64) -> [f32; LAGS] {
        let mut lags = [self.scaler.scale(reading).unwrap_or_else(|| self.impute()); LAGS];
        for (lag, (source, rate)) in (1..).zip(SMOOTHING) {
            lags[lag] = flush(self.past[lag] + rate * (lags[source as usize] - self.past[lag]));
        }
        lags[Lag::Change as usize] -= self.at_last_label;
        lags
    }

    /// A missing input drifts back to its mean as fast as its readings forget each other.
    fn impute(&self) -> f32 {
        let persistence =
            (1.0 - self.mean_square_step.mean / (2.0 * self.scaler.variance() + 1e-12)).clamp(0.0, 0.999);
        flush(self.scaler.mean() + persistence * (self.past[0] - self.scaler.mean()))
    }
}

impl Inputs {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn widen(&mut self, inputs: usize) {
        self.0.resize_with(inputs.max(self.len()), Input::default);
    }

    pub fn scaler(&self, input: usize) -> &Scaler {
        &self.0[input].scaler
    }

    /// How many features there are. A new input's are zero for all steps before it came.
    pub fn features_len(&self) -> usize {
        Lag::Now.of(self.len())
    }

    /// The features of the next step, with the label features left at zero.
    pub fn features(&self, readings: &[f64]) -> Vec<f32> {
        let mut features = Vec::with_capacity(self.features_len());
        features.extend([0.0; LABEL_FEATURES]);
        for (index, input) in self.0.iter().enumerate() {
            features.extend(input.lags(readings.get(index).copied().unwrap_or(f64::NAN)));
        }
        features
    }

    /// Moves on to the step whose `readings` gave `features`, and names the inputs that it is the first to read.
    pub fn advance(&mut self, readings: &[f64], features: &[f32]) -> Vec<usize> {
        let mut new_inputs = Vec::new();
        for (index, (input, lags)) in
            self.0.iter_mut().zip(features[LABEL_FEATURES..].as_chunks::<LAGS>().0).enumerate()
        {
            if let Some(&reading) = readings.get(index).filter(|reading| reading.is_finite()) {
                let scaled =
                    if input.scaler.unit().is_some() { Some(lags[0]) } else { input.scaler.scale(reading) };
                if input.mean_square_step.count == 0.0 {
                    new_inputs.push(index);
                }
                input.scaler.add(reading, scaled);
                input.mean_square_step.add((lags[0] - input.past[0]).powi(2), 1000.0);
            }
            input.past.copy_from_slice(&lags[..LAGS - 1]);
        }
        new_inputs
    }

    /// The logarithm of how far the inputs move to the next step's `features`, each against its usual step.
    pub fn movement(&self, features: &[f32]) -> f32 {
        let step = |(index, input): (usize, &Input)| {
            (features[Lag::Now.of(index)] - input.past[0]).powi(2) / (input.mean_square_step.mean + 1e-6)
        };
        0.5 * (self.0.iter().enumerate().map(step).sum::<f32>() / self.len().max(1) as f32 + 0.01)
            .min(100.0)
            .ln()
    }

    /// Notes the `features` of the latest step that has a label.
    pub fn labelled(&mut self, features: &[f32]) {
        for (index, input) in self.0.iter_mut().enumerate() {
            input.at_last_label = features[Lag::Now.of(index)];
        }
    }

    /// Whether `features` are as many as these inputs gave at some time.
    pub fn could_give(&self, features: &[f32]) -> bool {
        (LABEL_FEATURES..=self.features_len()).contains(&features.len())
    }

    /// The readings that gave `features`, as nearly as scaling allows. A missing one comes back as it was imputed.
    pub fn readings(&self, features: &[f32]) -> Vec<f64> {
        let reading = |(index, input): (usize, &Input)| {
            features.get(Lag::Now.of(index)).map_or(f64::NAN, |&scaled| input.scaler.unscale(scaled))
        };
        self.0.iter().enumerate().map(reading).collect()
    }

    /// Makes `features` say that `input` has always been at its mean.
    pub fn hide(&self, input: usize, features: &mut [f32]) {
        features[Lag::Now.of(input)..Lag::Change.of(input)].fill(self.scaler(input).mean());
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.0[..])
    }
}
