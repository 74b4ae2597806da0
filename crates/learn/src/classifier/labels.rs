//! A Markov chain with run-length hazards: what the labels so far say of the next, whatever the inputs.

use sensemble_core::packed;
use sensemble_core::simd::{Lanes, flush};
use serde::{Deserialize, Serialize};

use super::evidence::{LABEL_EVIDENCE, TRANSITION, log};

const TRANSITION_MEMORY: f32 = 500.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LabelHistory {
    classes: Vec<Class>,
    labels: f32,
    /// The latest step that has a label, and its class.
    latest: Option<(u64, usize)>,
    /// The class of the label before that.
    before: usize,
    /// How many labels in a row have had the latest class, as far as this can count.
    run: u8,
    /// For each length of run, how many runs have reached it and how many ended there.
    runs: Vec<[f32; 2]>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Class {
    seen: bool,
    /// Its share of the last thousand labels or so, and of the last dozen.
    shares: [f32; 2],
    /// How much likelier it was than the base answer said: at the latest label, and over more of them.
    residuals: [f32; 3],
    /// The evidence for it in the base answer at the latest label.
    expected: f32,
    /// How often each class came when this one was the latest known, and their sum.
    #[serde(with = "packed")]
    successors: Vec<f32>,
    followed: f32,
}

impl LabelHistory {
    pub fn classes(&self) -> usize {
        self.classes.len()
    }

    pub fn has_seen(&self, class: usize) -> bool {
        self.classes.get(class).is_some_and(|class| class.seen)
    }

    /// The age at `step` of the latest label, and its class.
    pub fn latest(&self, step: u64) -> (u64, usize) {
        self.latest.map_or((1, 0), |(labelled, class)| (step.saturating_sub(labelled).max(1), class))
    }

    pub fn log_prior(&self, class: usize) -> f32 {
        log(self.classes[class].shares[0])
    }

    /// `probabilities` with nothing for a class whose number was skipped, and a sum of exactly one.
    pub fn among_seen(&self, probabilities: &[f32]) -> Vec<f64> {
        let share = |(class, &share): (&Class, &f32)| if class.seen { f64::from(share) + 1e-9 } else { 0.0 };
        let mut shares: Vec<f64> = self.classes.iter().zip(probabilities).map(share).collect();
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        shares
    }

    /// Writes its evidence for each class, when the latest label has this `age` and the inputs have just `moved`
    /// so much more than usual.
    pub fn add_evidence(&self, age: u64, moved: f32, evidence: &mut [Lanes]) {
        let Some((_, last)) = self.latest else { return };
        let latest = &self.classes[last];
        for (number, (class, evidence)) in self.classes.iter().zip(&mut *evidence).enumerate() {
            let transition = latest.successors.get(number).copied().unwrap_or(0.0);
            let transition = (transition + 2.0 * class.shares[0]) / (latest.followed + 2.0);
            let [now, lately, long_run] = class.residuals;
            let terms = [
                log(transition) - log(class.shares[0]),
                class.shares[1],
                now,
                2.0 * lately,
                4.0 * long_run,
                class.expected,
            ];
            evidence.0[TRANSITION..7].copy_from_slice(&terms);
        }
        evidence[self.before].0[7] = 1.0;
        let log_hazard_ratio = if age == 1 { self.log_hazard_ratio() } else { 0.0 };
        evidence[last].0[8..=LABEL_EVIDENCE].copy_from_slice(&[2.0, moved, log_hazard_ratio]);
    }

    /// The logarithm of how much likelier a run is to end at the present length than at any.
    fn log_hazard_ratio(&self) -> f32 {
        let [reached, ended] = self.runs.get(usize::from(self.run)).copied().unwrap_or_default();
        let usual = (self.runs[0][1] + 1.0) / (self.runs[0][0] + 2.0);
        let chance = (ended + 1.0) / (reached + 1.0 / usual);
        (chance / (1.0 - chance) * (1.0 - usual) / usual).ln().clamp(-5.0, 5.0)
    }

    /// Takes in the `class` of `step`, for which the latest class known was `known` and the base answer
    /// `expected`. Says whether no later step has a label.
    pub fn learn(&mut self, step: u64, class: usize, known: usize, expected: &[f32]) -> bool {
        self.classes.resize_with(self.classes().max(class + 1), Class::default);
        self.classes[class].seen = true;
        self.classes[known].succeeded_by(class);
        if self.latest.is_some_and(|(latest, _)| latest > step) {
            return false;
        }
        self.labels = (self.labels + 1.0).min(1000.0);
        let rate = 1.0 / self.labels;
        for (number, one) in self.classes.iter_mut().enumerate() {
            let (came, expected) = (f32::from(number == class), expected.get(number).copied().unwrap_or(0.0));
            follow(&mut one.shares, came, [rate, rate.max(0.08)]);
            follow(&mut one.residuals, came - expected, [1.0, 0.2, 0.02]);
            one.expected = log(expected);
        }
        self.before = self.latest.replace((step, class)).map_or(class, |(_, before)| before);
        let run = usize::from(self.run);
        self.runs.resize(self.runs.len().max(run + 1), [0.0; 2]);
        // Length zero stands for all lengths.
        for length in [0, run] {
            let [reached, ended] = &mut self.runs[length];
            let kept = 1.0 - 1.0 / if length == 0 { 5000.0 } else { 200.0 };
            (*reached, *ended) =
                (*reached * kept + 1.0, flush(*ended * kept + f32::from(class != self.before)));
        }
        self.run = if class == self.before { self.run.saturating_add(1) } else { 1 };
        true
    }

    pub fn footprint(&self) -> usize {
        let size = |class: &Class| size_of::<Class>() + size_of_val(&class.successors[..]);
        self.classes.iter().map(size).sum::<usize>() + size_of_val(&self.runs[..])
    }
}

impl Class {
    fn succeeded_by(&mut self, class: usize) {
        self.successors.resize(self.successors.len().max(class + 1), 0.0);
        self.successors[class] += 1.0;
        self.followed += 1.0;
        if self.followed >= 2.0 * TRANSITION_MEMORY {
            self.followed /= 2.0;
            self.successors.iter_mut().for_each(|times| *times = flush(*times / 2.0));
        }
    }
}

fn follow<const N: usize>(means: &mut [f32; N], value: f32, rates: [f32; N]) {
    means.iter_mut().zip(rates).for_each(|(mean, rate)| *mean = flush(*mean + rate * (value - *mean)));
}
