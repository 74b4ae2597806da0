//! What members can look at: a few clues from the labels, then several traces of each input.

use sensemble_core::{simd::flush, stats::RunningMean};
use serde::{Deserialize, Serialize};

use crate::gauge::Gauge;

/// A feature made from labels or from other members' answers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Clue {
    /// The answer of the first lasting member, which sees the most inputs.
    FirstOpinion,
    /// The blend of all the members that answer.
    Blend,
    /// The lasting answer moved towards the latest labels. Fresh members learn to correct it.
    Anchor,
    /// The anchor less the last label.
    AboveLabel,
    /// The anchor less the lasting answer.
    AboveLasting,
    /// The last label less the one before.
    LabelChange,
    /// The same, one label earlier.
    EarlierLabelChange,
    /// How far the lasting answer has moved since the last label's step.
    LastingChange,
    /// The lasting answer's mean error over the last few labels.
    RecentBias,
    /// The same over a few dozen.
    OlderBias,
    /// The error of the last prediction that was labelled.
    LastError,
    /// The number of the latest label's class.
    LastClass,
    /// The first opinion less the lasting answer.
    Dissent,
}

const CLUES: usize = Clue::Dissent as usize + 1;

/// A feature made from one input. Each smoothed trace follows the one before it, so together they describe
/// the input's past with less detail the further back it lies, and can stand in for a delay.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Trace {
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

const TRACES: usize = Trace::ALL.len();
/// For each smoothed trace, the one that it follows and how fast.
const SMOOTHING: [(Trace, f32); 6] = [
    (Trace::Now, 0.4),
    (Trace::Recent, 0.25),
    (Trace::Earlier, 0.12),
    (Trace::Older, 0.03),
    (Trace::Older, 0.1),
    (Trace::Middle, 0.08),
];

impl Trace {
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
        CLUES + input * TRACES + self as usize
    }

    /// The input and trace at a place among the features, unless a clue is there.
    pub fn at(feature: usize) -> Option<(usize, Self)> {
        feature.checked_sub(CLUES).map(|place| (place / TRACES, Self::ALL[place % TRACES]))
    }
}

/// Turns rows of readings into features.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inputs(Vec<Input>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Input {
    gauge: Gauge,
    /// The last step's `Now` and smoothed traces.
    past: [f32; TRACES - 1],
    /// The mean square of its steps.
    restlessness: RunningMean,
    at_last_label: f32,
}

impl Input {
    fn traces(&self, reading: f64) -> [f32; TRACES] {
        let mut traces = [self.gauge.place(reading).unwrap_or_else(|| self.guess()); TRACES];
        for (trace, (leader, rate)) in (1..).zip(SMOOTHING) {
            traces[trace] = flush(self.past[trace] + rate * (traces[leader as usize] - self.past[trace]));
        }
        traces[Trace::Change as usize] -= self.at_last_label;
        traces
    }

    /// A missing input drifts back to its mean as fast as its readings forget each other.
    fn guess(&self) -> f32 {
        let persistence =
            (1.0 - self.restlessness.mean / (2.0 * self.gauge.variance() + 1e-12)).clamp(0.0, 0.999);
        flush(self.gauge.mean() + persistence * (self.past[0] - self.gauge.mean()))
    }
}

impl Inputs {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn widen(&mut self, inputs: usize) {
        self.0.resize_with(inputs.max(self.len()), Input::default);
    }

    pub fn gauge(&self, input: usize) -> &Gauge {
        &self.0[input].gauge
    }

    /// How many features there are. A new input's are zero for all steps before it came.
    pub fn features_len(&self) -> usize {
        Trace::Now.of(self.len())
    }

    /// The features of the next step, with the clues left at zero.
    pub fn features(&self, readings: &[f64]) -> Vec<f32> {
        let mut features = Vec::with_capacity(self.features_len());
        features.extend([0.0; CLUES]);
        for (index, input) in self.0.iter().enumerate() {
            features.extend(input.traces(readings.get(index).copied().unwrap_or(f64::NAN)));
        }
        features
    }

    /// Moves on to the step whose `readings` gave `features`, and names the inputs that it is the first to read.
    pub fn advance(&mut self, readings: &[f64], features: &[f32]) -> Vec<usize> {
        let mut arrivals = Vec::new();
        for (index, (input, traces)) in
            self.0.iter_mut().zip(features[CLUES..].as_chunks::<TRACES>().0).enumerate()
        {
            if let Some(&reading) = readings.get(index).filter(|reading| reading.is_finite()) {
                let place =
                    if input.gauge.unit().is_some() { Some(traces[0]) } else { input.gauge.place(reading) };
                if input.restlessness.count == 0.0 {
                    arrivals.push(index);
                }
                input.gauge.note(reading, place);
                input.restlessness.add((traces[0] - input.past[0]).powi(2), 1000.0);
            }
            input.past.copy_from_slice(&traces[..TRACES - 1]);
        }
        arrivals
    }

    /// The logarithm of how far the inputs move to the next step's `features`, each against its usual step.
    pub fn movement(&self, features: &[f32]) -> f32 {
        let step = |(index, input): (usize, &Input)| {
            (features[Trace::Now.of(index)] - input.past[0]).powi(2) / (input.restlessness.mean + 1e-6)
        };
        0.5 * (self.0.iter().enumerate().map(step).sum::<f32>() / self.len().max(1) as f32 + 0.01)
            .min(100.0)
            .ln()
    }

    /// Notes the `features` of the latest step that has a label.
    pub fn labelled(&mut self, features: &[f32]) {
        for (index, input) in self.0.iter_mut().enumerate() {
            input.at_last_label = features[Trace::Now.of(index)];
        }
    }

    /// Makes `features` say that `input` has always been at its mean.
    pub fn hide(&self, input: usize, features: &mut [f32]) {
        features[Trace::Now.of(input)..Trace::Change.of(input)].fill(self.gauge(input).mean());
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.0[..])
    }
}
